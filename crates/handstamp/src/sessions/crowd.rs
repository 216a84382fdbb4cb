//! Kicking many users at once.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::{StreamExt, stream};
use tokio::time::Instant;

use super::Sessions;
use crate::account::kick::Kick;
use crate::error::{Error, Result, StoreError};
use crate::limits::{self, USERS_PER_KICK};
use crate::store::Scanned;
use crate::text::AccountId;

const AT_ONCE: usize = 256;
/// An account that moves once during a walk is met by that walk or by the next.
const MAX_WALKS: usize = 3;

/// What a kick of many users came to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[must_use = "some kicks may have failed"]
pub struct Kicked {
    /// How many sessions ended.
    pub ended: usize,
    /// The users who had no session.
    pub without_session: Vec<String>,
    /// The users who may still have sessions, and why. Kick them again.
    pub failed: Vec<(String, Error)>,
}

impl Sessions {
    /// Kicks up to 10,000 users. If any id is invalid, nobody is kicked.
    pub async fn kick_users(
        &self,
        ids: impl IntoIterator<Item = impl ToString>,
        message: Option<&str>,
    ) -> Result<Kicked> {
        let ids = ids.into_iter().take(USERS_PER_KICK + 1).map(|id| id.to_string());
        let mut ids: Vec<String> = ids.collect();
        if ids.len() > USERS_PER_KICK {
            return Err(Error::TooLarge(format!(
                "a batch kick takes at most {USERS_PER_KICK} users"
            )));
        }
        ids.iter().try_for_each(|id| limits::user_id(id))?;
        ids.sort_unstable();
        ids.dedup();
        let accounts = ids.iter().map(AccountId::of).collect();
        let outcomes = self.kick_each(accounts, &with_message(message)?).await;
        let mut kicked = Kicked::default();
        for (id, outcome) in ids.into_iter().zip(outcomes) {
            match outcome {
                Ok(0) => kicked.without_session.push(id),
                Ok(ended) => kicked.ended += ended,
                Err(error) => kicked.failed.push((id, error)),
            }
        }
        Ok(kicked)
    }

    /// Ends every session of every user, and gives how many. Guests stay. After an error, call
    /// it again.
    pub async fn kick_everyone(&self, message: Option<&str>) -> Result<usize> {
        let (kick, store) = (&with_message(message)?, &self.inner.store);
        let (mut ended, mut failure) = (0, None);
        for _ in 0..MAX_WALKS {
            let before = store.placement(self.deadline()).await?;
            let mut cursor = None;
            loop {
                let Scanned { accounts, next } = self.scan(cursor.as_deref()).await?;
                let deadline = self.deadline();
                let outcomes = self.kick_each(accounts, kick).await;
                let stalled = Instant::now() >= deadline && !outcomes.iter().any(was_taken);
                // One account's failure must not spare all that come after it.
                for outcome in outcomes {
                    match outcome {
                        Ok(count) => ended += count,
                        Err(error) if stalled => return Err(error),
                        Err(error) => failure = Some(error),
                    }
                }
                cursor = next;
                if cursor.is_none() {
                    break;
                }
            }
            if before.is_some() && before == store.placement(self.deadline()).await? {
                break;
            }
        }
        failure.map_or(Ok(ended), Err)
    }

    /// The outcomes, in order. Once the store has taken no kick for a whole deadline, the rest
    /// fail untried, or a long list would wait for one deadline after another.
    async fn kick_each(&self, accounts: Vec<AccountId>, kick: &Kick) -> Vec<Result<usize>> {
        let mut outcomes = vec![Err(StoreError::TIMEOUT.into()); accounts.len()];
        let given_up = AtomicBool::new(false);
        // Those under way are heard out: on Cluster, one may only be waiting to log its events.
        let wanted = accounts.into_iter().enumerate().take_while(|_| !given_up.load(Relaxed));
        let mut kicks = stream::iter(wanted)
            .map(|(at, id)| async move { (at, self.kick_account(id, kick.clone()).await) })
            .buffer_unordered(AT_ONCE);
        let mut give_up_at = self.deadline();
        while let Some((at, outcome)) = kicks.next().await {
            outcomes[at] = outcome;
            if was_taken(&outcomes[at]) {
                give_up_at = self.deadline();
            } else if Instant::now() >= give_up_at {
                given_up.store(true, Relaxed);
            }
        }
        outcomes
    }

    pub(super) async fn scan(&self, cursor: Option<&str>) -> Result<Scanned> {
        self.inner.store.scan(cursor, self.deadline()).await
    }
}

fn was_taken(kick: &Result<usize>) -> bool {
    !matches!(kick, Err(Error::Unavailable(_)))
}

fn with_message(message: Option<&str>) -> Result<Kick> {
    let kick = message.map_or_else(Kick::all, |message| Kick::all().message(message));
    kick.validate().map(|()| kick)
}
