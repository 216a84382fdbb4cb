//! Looking at the store as an operator does. Nothing here changes a session.

use std::collections::BTreeSet;

use futures_util::{StreamExt, stream};

use super::Sessions;
use super::check::answer;
use super::write::Target;
use crate::account::info::SessionInfo;
use crate::account::overview::AccountInfo;
use crate::account::status::{self, SettingsInUse};
use crate::account::{Fields, trial};
use crate::error::{Result, StoreError};
use crate::reason::NoSession;
use crate::store::{Key, Scope, StoreReport, Survey};
use crate::text::Digest;
use crate::token::Token;

const SAMPLE: usize = 1000;
const AT_ONCE: usize = 128;

/// About a thousand of the store's accounts. From [`Sessions::sample_store`].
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
    /// What [`check`](Self::check) would answer, with no effect at all: no renewal, no metric,
    /// and a token that reads as `stolen` does not end its session.
    pub async fn peek(&self, token: &Token) -> Result<Result<SessionInfo, NoSession>> {
        answer(self.fetch_unleased(token, self.deadline()).await)
    }

    /// The state of each Redis primary. Fails only if none answers.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> handstamp::Result<()> {
    /// # let sessions = handstamp::Sessions::open("shop", "memory:").await?;
    /// for primary in sessions.inspect_store().await?.primaries {
    ///     println!("{} has evicted {} keys", primary.address, primary.evictions);
    /// }
    /// # Ok(()) }
    /// ```
    pub async fn inspect_store(&self) -> Result<StoreReport> {
        self.inner.store.inspect(self.deadline()).await
    }

    /// The commands that handstamp uses and Redis denies it, named as in an ACL.
    pub async fn denied_commands(&self) -> Result<BTreeSet<&'static str>> {
        self.inner.store.denied_commands(self.deadline()).await
    }

    /// Writes a record as a login would, and reads it back. The record is no account, causes no
    /// event, and expires within seconds.
    pub async fn try_store(&self) -> Result<()> {
        let mark = Digest::random()?;
        let key = Key::Attempts(mark);
        let target = Target::record(key).guessing(Some(Fields::absent()));
        self.apply(target, move |_, cx| Ok(trial::write(mark, cx))).await?;
        if trial::holds(&self.read(key, Scope::Heads, self.deadline()).await?, mark) {
            return Ok(());
        }
        Err(StoreError::new("a record that was just written is gone").into())
    }

    /// Reads a sample of the accounts, in a time that does not grow with their number.
    pub async fn sample_store(&self) -> Result<StoreSample> {
        let Survey { accounts, lasting, other_apps, is_whole } =
            self.inner.store.survey(SAMPLE, self.deadline()).await?;
        let reads = stream::iter(accounts).map(async |id| (id, self.read_account(id).await));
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

    /// Each distinct set of cookie and limit settings that an instance on this Redis has used
    /// within the last minute. Instances that agree share one entry.
    pub async fn settings_in_use(&self) -> Result<Vec<SettingsInUse>> {
        let deadline = self.deadline();
        let fields = self.read(Key::Status, Scope::Heads, deadline).await?;
        Ok(status::settings_in_use(&fields, self.clock(deadline).await?))
    }
}
