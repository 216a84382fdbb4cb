//! Looking at the store as an operator does. Nothing here changes a session.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use futures_util::{StreamExt, stream};
use jiff::Timestamp;

use super::Sessions;
use super::check::answer;
use super::events::page_size;
use super::write::Target;
use crate::account::event::Event;
use crate::account::info::SessionInfo;
use crate::account::overview::AccountInfo;
use crate::account::status::{self, Census, SettingsInUse};
use crate::account::{Fields, trial};
use crate::error::{Result, StoreError};
use crate::reason::NoSession;
use crate::store::{Key, Scanned, Scope, StoreReport, Survey};
use crate::text::Digest;
use crate::token::Token;

const SAMPLE: usize = 1000;
const AT_ONCE: usize = 128;

/// An operator's view of the sessions and their store. From [`Sessions::inspect`].
///
/// No call changes a session or counts as activity.
#[derive(Clone, Copy, Debug)]
pub struct Inspector<'a>(&'a Sessions);

/// One step of a walk over all accounts. From [`Inspector::accounts`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AccountPage {
    /// Users and guests, in no order. A step may find none, and an account may come twice.
    pub accounts: Vec<AccountInfo>,
    /// Where to go on, or `None` at the end.
    pub next: Option<String>,
}

/// About a thousand of the store's accounts. From [`Inspector::sample`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoreSample {
    /// This app's users and guests.
    pub accounts: Vec<AccountInfo>,
    /// Those whose record never expires. `None` if Redis denies `PTTL`.
    pub without_ttl: Option<Vec<AccountInfo>>,
    /// The names of the other apps whose accounts it met.
    pub other_apps: BTreeSet<String>,
    /// Whether the sample is all that there is.
    pub is_whole: bool,
}

impl Sessions {
    /// What operators' tools ask: who is online, all accounts, the state of Redis.
    pub fn inspect(&self) -> Inspector<'_> {
        Inspector(self)
    }
}

impl<'a> Inspector<'a> {
    /// What [`Sessions::check`] would answer, with no effect at all: no renewal, no metric, and a
    /// token that reads as `stolen` does not end its session.
    pub async fn peek(self, token: &Token) -> Result<Result<SessionInfo, NoSession>> {
        answer(self.0.fetch_unleased(token).await)
    }

    /// What the last sweep on any instance counted, if there was one within the hour.
    pub async fn census(self) -> Result<Option<Census>> {
        Ok(status::census(&self.heads(Key::Status).await?))
    }

    /// One step of a walk over all accounts, from `None` or from an earlier step's `next`.
    pub async fn accounts(self, cursor: Option<&str>) -> Result<AccountPage> {
        let Scanned { accounts, next } = self.0.scan(cursor).await?;
        let read = try_join_all(accounts.into_iter().map(|id| self.0.read_account(id))).await?;
        Ok(AccountPage { accounts: read.into_iter().map(|(account, _)| account).collect(), next })
    }

    /// Reads a sample of the accounts, in a time that does not grow with their number.
    pub async fn sample(self) -> Result<StoreSample> {
        let Survey { accounts, lasting, other_apps, is_whole } =
            self.0.inner.store.survey(SAMPLE, self.0.deadline()).await?;
        let reads = stream::iter(accounts).map(async |id| (id, self.0.read_account(id).await));
        let mut reads = reads.buffered(AT_ONCE);
        let (mut accounts, mut without_ttl) = (Vec::new(), Vec::new());
        while let Some((id, read)) = reads.next().await {
            let (account, lapsed) = read?;
            // An account whose ban has lapsed gets its expiry back when it is next tidied.
            if !lapsed && lasting.as_ref().is_some_and(|lasting| lasting.contains(&id)) {
                without_ttl.push(account.clone());
            }
            accounts.push(account);
        }
        let without_ttl = lasting.map(|_| without_ttl);
        Ok(StoreSample { accounts, without_ttl, other_apps, is_whole })
    }

    /// Up to `limit` (1 to 1,000) events, newest first and each with its cursor: the latest, or
    /// those before the event with the cursor `before`.
    pub async fn earlier_events(
        self,
        before: Option<&str>,
        limit: usize,
    ) -> Result<Vec<(String, Event)>> {
        self.0.inner.store.earlier_events(before, page_size(limit)?, self.0.deadline()).await
    }

    /// Each distinct set of cookie and limit settings that an instance on this Redis has used
    /// within the last minute. Instances that agree share one entry.
    pub async fn settings_in_use(self) -> Result<Vec<SettingsInUse>> {
        let fields = self.heads(Key::Status).await?;
        Ok(status::settings_in_use(&fields, self.0.clock(self.0.deadline()).await?))
    }

    /// The time on the store's clock, which is the one that sessions go by.
    pub async fn now(self) -> Result<Timestamp> {
        self.0.now().await
    }

    /// The store's URL, with `***` for each password.
    pub fn store_url(self) -> &'a str {
        &self.0.inner.shown_url
    }

    /// The state of each Redis primary. Fails only if none answers.
    pub async fn store(self) -> Result<StoreReport> {
        self.0.inner.store.inspect(self.0.deadline()).await
    }

    /// The commands that handstamp uses and Redis denies it, named as in an ACL.
    pub async fn denied_commands(self) -> Result<BTreeSet<&'static str>> {
        self.0.inner.store.denied_commands(self.0.deadline()).await
    }

    /// Writes a record as a login would, and reads it back. The record is no account, causes no
    /// event, and expires within seconds.
    pub async fn probe_write(self) -> Result<()> {
        let mark = Digest::random()?;
        let key = Key::Attempts(mark);
        let target = Target::record(key).guessing(Some(Fields::absent()));
        self.0.apply(target, move |_, cx| Ok(trial::write(mark, cx))).await?;
        if trial::holds(&self.heads(key).await?, mark) {
            return Ok(());
        }
        Err(StoreError::new("a record that was just written is gone").into())
    }

    async fn heads(self, key: Key) -> Result<Fields> {
        self.0.read(key, Scope::Heads, self.0.deadline()).await
    }
}
