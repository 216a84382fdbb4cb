//! The sweeper: gives expired sessions their event, clears lapsed bans, and counts who is online.
//!
//! No promise depends on it. Checks see deadlines by themselves, and records expire by themselves.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::task::AbortOnDropHandle;

use super::Sessions;
use super::write::Target;
use crate::account::overview::{AccountInfo, tidy};
use crate::account::status::{self, Census, TURN};
use crate::error::Result;
use crate::store::{Key, Scanned};
use crate::telemetry;
use crate::text::AccountId;
use crate::time::duration;

/// Gets through 100,000 accounts in 25 s.
const PER_ACCOUNT: Duration = Duration::from_micros(250);
/// For steps that meet only other programs' keys.
const PER_STEP: Duration = Duration::from_millis(10);
/// Reads that start together. Few, since checks wait behind them.
const GROUP: usize = 16;
const BETWEEN_SWEEPS: Duration = Duration::from_secs(2);

/// Sweeps in the background until it is dropped. From [`Sessions::start_sweeper`].
#[derive(Debug)]
#[must_use = "the sweeper stops when this is dropped"]
pub struct Sweeper {
    _task: AbortOnDropHandle<()>,
}

impl Sessions {
    /// Starts sweeping, at a pace that leaves the store to its other work. Every instance may
    /// call this: they agree on one that sweeps, and another takes over if it goes.
    pub fn start_sweeper(&self) -> Sweeper {
        let sessions = self.clone();
        let task = tokio::spawn(async move {
            loop {
                if let Err(error) = sessions.sweep_in_turn().await {
                    tracing::debug!(%error, "the sweep stopped early");
                }
                sleep(BETWEEN_SWEEPS).await;
            }
        });
        Sweeper { _task: AbortOnDropHandle::new(task) }
    }

    /// Sweeps once, now and at full speed: for a scheduled job or a test.
    pub async fn sweep(&self) -> Result<Census> {
        let (mut census, mut cursor) = (Census::default(), None);
        while let (_, Some(next)) =
            self.sweep_step(cursor.as_deref(), Duration::ZERO, &mut census).await?
        {
            cursor = Some(next);
        }
        self.publish(census).await
    }

    async fn sweep_in_turn(&self) -> Result<()> {
        let (mut census, mut cursor, mut claim_at) = (Census::default(), None, Instant::now());
        loop {
            let began = Instant::now();
            if began >= claim_at {
                let handle = self.inner.handle;
                let claim = move |fields, cx: &_| Ok(status::claim_turn(&fields, handle, cx));
                if !self.apply(Target::record(Key::Status), claim).await? {
                    return Ok(());
                }
                claim_at = began + duration(TURN / 3);
            }
            let (met, next) = self.sweep_step(cursor.as_deref(), PER_ACCOUNT, &mut census).await?;
            cursor = next;
            if cursor.is_none() {
                return self.publish(census).await.map(drop);
            }
            sleep_until(began + PER_STEP.max(PER_ACCOUNT * met)).await;
        }
    }

    /// Gives how many accounts it met, and where to go on.
    async fn sweep_step(
        &self,
        cursor: Option<&str>,
        each: Duration,
        census: &mut Census,
    ) -> Result<(u32, Option<String>)> {
        let Scanned { accounts, next } = self.scan(cursor).await?;
        // Groups start on time however slow the ones before them are.
        let began = Instant::now();
        let groups = accounts.chunks(GROUP).enumerate().map(|(number, group)| async move {
            sleep_until(began + each * (number * GROUP) as u32).await;
            join_all(group.iter().map(|account| self.sweep_account(*account))).await
        });
        // An account that cannot be read, such as one of a newer format, must not end every sweep.
        join_all(groups).await.iter().flatten().flatten().for_each(|account| census.count(account));
        Ok((accounts.len() as u32, next))
    }

    async fn sweep_account(&self, id: AccountId) -> Result<AccountInfo> {
        let (account, untidy) = self.read_account(id).await?;
        if untidy {
            self.apply(Target::account(id), tidy).await?;
        }
        Ok(account)
    }

    async fn publish(&self, census: Census) -> Result<Census> {
        let census = Census { at: self.now().await?, ..census };
        let published = census.clone();
        self.apply(Target::record(Key::Status), move |_, cx| Ok(status::publish(&published, cx)))
            .await?;
        telemetry::gauge_census(self.app(), &census);
        Ok(census)
    }
}
