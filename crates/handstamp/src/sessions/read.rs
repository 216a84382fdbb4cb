//! Calls to the store, timed, and the clock and dice that rules are given.

use tokio::time::Instant;

use super::Sessions;
use crate::account::overview::{AccountInfo, overview};
use crate::account::{Context, Fields};
use crate::error::{Result, StoreError};
use crate::store::{Key, Scope};
use crate::text::{AccountId, Version};
use crate::time::Millis;

impl Sessions {
    pub(super) fn read(
        &self,
        key: Key,
        scope: Scope,
        deadline: Instant,
    ) -> impl Future<Output = Result<Fields>> {
        timed(self.inner.store.read(key, scope, deadline))
    }

    /// The account, and whether it has expiries to announce.
    pub(super) async fn read_account(&self, account: AccountId) -> Result<(AccountInfo, bool)> {
        let deadline = self.deadline();
        let fields = self.read(Key::Account(account), Scope::Heads, deadline).await?;
        overview(&fields, &self.context(deadline).await?)
    }

    pub(super) async fn clock(&self, deadline: Instant) -> Result<Millis> {
        if let Some(now) = self.inner.store.now() {
            return Ok(now);
        }
        // Any answer from the store tells its time.
        self.read(Key::Status, Scope::Heads, deadline).await?;
        Ok(self.inner.store.now().ok_or(StoreError::TIMEOUT)?)
    }

    pub(super) async fn context(&self, deadline: Instant) -> Result<Context> {
        Ok(self.context_at(self.clock(deadline).await?))
    }

    pub(super) fn context_at(&self, now: Millis) -> Context {
        let mut dice = self.inner.dice.lock();
        let version = Version::spell(dice.u64(..).to_le_bytes());
        Context { now, version, dice: dice.f64(), actor: self.actor.clone() }
    }
}

pub(super) async fn timed<T>(call: impl Future<Output = Result<T>>) -> Result<T> {
    let began = Instant::now();
    let outcome = call.await;
    metrics::histogram!("handstamp_store_seconds").record(began.elapsed());
    if outcome.is_err() {
        metrics::counter!("handstamp_store_errors_total").increment(1);
    }
    outcome
}
