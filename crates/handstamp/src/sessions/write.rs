//! The one loop behind every write: read, decide, commit, and again if someone came between.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use super::Sessions;
use super::read::timed;
use crate::account::event::EventKind;
use crate::account::{Context, Decision, Field, Fields, Plan};
use crate::error::{Error, Result, StoreError};
use crate::store::{Commit, Committed, Inbox, Key, Lane, Receipt, Scope};
use crate::text::{AccountId, SessionId};
use crate::token::Token;

/// Which record a rule is about, and what it needs of it.
pub(super) struct Target {
    key: Key,
    lane: Lane,
    /// This session's head and data.
    session: Option<SessionId>,
    /// All heads.
    heads: bool,
    /// What the record probably holds. If so, the write needs no read.
    guess: Option<Fields>,
}

impl Target {
    pub(super) fn record(key: Key) -> Self {
        Self { key, lane: Lane::Account, session: None, heads: true, guess: None }
    }

    pub(super) fn account(account: AccountId) -> Self {
        Self::record(Key::Account(account))
    }

    /// For a rule that changes only this session.
    pub(super) fn session(token: &Token) -> Self {
        Self { lane: Lane::Session, ..Self::ending(token) }
    }

    /// For a rule that ends this session, which may be all that the account holds.
    pub(super) fn ending(token: &Token) -> Self {
        Self { heads: false, ..Self::account(token.account).with_session(token.session) }
    }

    pub(super) fn with_session(self, session: SessionId) -> Self {
        Self { session: Some(session), ..self }
    }

    pub(super) fn guessing(self, guess: Option<Fields>) -> Self {
        Self { guess, ..self }
    }
}

type Rule<T> = Box<dyn Fn(Fields, &Context) -> Result<Decision<T>> + Send + Sync>;

impl Sessions {
    /// Runs in a task of its own, so that recall and events follow a commit even if the caller
    /// is dropped.
    pub(super) fn apply<T: Send + 'static>(
        &self,
        target: Target,
        rule: impl Fn(Fields, &Context) -> Result<Decision<T>> + Send + Sync + 'static,
    ) -> impl Future<Output = Result<T>> {
        tokio::spawn(self.clone().run(target, Box::new(rule))).map(|joined| match joined {
            Ok(outcome) => outcome,
            // The application's own update function panicked.
            Err(ended) if ended.is_panic() => resume_unwind(ended.into_panic()),
            Err(ended) => Err(StoreError::caused("the runtime is shutting down", ended).into()),
        })
    }

    async fn run<T>(self, mut target: Target, rule: Rule<T>) -> Result<T> {
        let (inner, deadline) = (&*self.inner, self.deadline());
        let queue = inner.queues.enter((target.key, target.lane));
        // What seldom waits is boxed, so that every write does not carry its state around.
        let turn = match queue.try_lock() {
            Ok(turn) => turn,
            Err(_) => Box::pin(timeout_at(deadline, queue.lock())).await.map_err(|_| BUSY)?,
        };
        // The writer before us has just made the guess wrong.
        let mut guess = target.guess.take().filter(|_| queue.is_first);
        let mut returned = None;
        let mut conflicts = 0;
        loop {
            let guessed = guess.is_some();
            let fields = match guess.take().or(returned.take()) {
                Some(fields) => fields,
                None => Box::pin(self.read_target(&target, deadline)).await?,
            };
            let now = self.clock(deadline).await?;
            let (commit, outcome) = match rule(fields, &self.context_at(now)) {
                Ok(Decision::Commit(plan, outcome)) => {
                    (self.seal(target.key, Some(target.lane), plan, deadline), outcome)
                }
                Ok(Decision::ReadAllHeads) => {
                    target.heads = true;
                    continue;
                }
                // Only a commit's guards can vouch for a guess.
                _ if guessed => continue,
                Ok(Decision::Done(outcome)) => {
                    drop(turn);
                    // What a kick did not find here, a former primary may still be showing.
                    if target.lane == Lane::Account {
                        self.settle(target.key).await;
                    }
                    return Ok(outcome);
                }
                Err(refusal) => return Err(refusal),
            };
            let recall = commit.plan.recalls.then(|| inner.local.recalls.expect(commit.sequence));
            let committed = timed(inner.store.commit(&commit)).await;
            if !matches!(committed, Ok(Committed::Conflict(_))) {
                // After an error too, since the commit may have been applied.
                self.drop_own_lease(&commit);
            }
            match committed? {
                Committed::Applied(receipt) => {
                    drop(turn);
                    if let Some(recall) = recall.filter(|_| !receipt.holders.is_empty()) {
                        Box::pin(recall.wait(&receipt)).await;
                    }
                    if commit.plan.outdates_caches() {
                        self.settle(target.key).await;
                    }
                    return self.announce(&commit, &receipt).map(|()| outcome);
                }
                Committed::Conflict(found) => returned = found.filter(|_| target.session.is_none()),
            }
            conflicts += u32::from(!guessed);
            back_off(conflicts, deadline).await?;
        }
    }

    pub(super) fn seal(
        &self,
        key: Key,
        lane: Option<Lane>,
        plan: Plan,
        deadline: Instant,
    ) -> Arc<Commit> {
        let sequence = self.inner.sequence.fetch_add(1, Ordering::Relaxed);
        Arc::new(Commit { key, lane, sequence, deadline, plan })
    }

    async fn read_target(&self, target: &Target, deadline: Instant) -> Result<Fields> {
        let read = |scope| self.read(target.key, scope, deadline);
        match target.session {
            None => read(Scope::Heads).await,
            Some(id) if !target.heads => read(Scope::Session(id)).await,
            Some(id) => loop {
                let (session, heads) =
                    tokio::try_join!(read(Scope::Session(id)), read(Scope::Heads))?;
                // A commit between the two could put a live head beside a newer account version.
                if session.get(&Field::Account) == heads.get(&Field::Account) {
                    return Ok(heads.with_session(id, session));
                }
                back_off(0, deadline).await?;
            },
        }
    }

    async fn settle(&self, key: Key) {
        if let Some(at) = self.inner.store.settled_at(key).filter(|at| Instant::now() < *at) {
            Box::pin(sleep_until(at)).await;
        }
    }

    fn drop_own_lease(&self, commit: &Commit) {
        let Key::Account(account) = commit.key else { return };
        if commit.plan.outdates_caches() {
            self.inner.local.recalled(account);
        }
        if commit.plan.wakes {
            self.inner.local.woken(account);
        }
    }

    fn announce(&self, commit: &Commit, receipt: &Receipt) -> Result<()> {
        for event in &commit.plan.events {
            if let Some(reason) = event.reason {
                metrics::counter!("handstamp_endings_total", "reason" => reason.as_str())
                    .increment(1);
            } else if event.kind == EventKind::SessionStarted {
                metrics::counter!("handstamp_logins_total").increment(1);
            }
            for listener in &self.inner.listeners {
                // The commit stands, so neither its caller nor the sweeper may fail over this.
                if catch_unwind(AssertUnwindSafe(|| listener(event))).is_err() {
                    tracing::error!("an event listener panicked");
                }
            }
        }
        if receipt.unconfirmed {
            metrics::counter!("handstamp_unconfirmed_total").increment(1);
            return Err(Error::Unconfirmed);
        }
        Ok(())
    }
}

const BUSY: StoreError = StoreError::new("the account had too many writers, or the store is slow");

async fn back_off(conflicts: u32, deadline: Instant) -> Result<()> {
    // Timers are coarse beside a round trip, so the first retries go at once.
    if conflicts > 2 {
        Box::pin(sleep(Duration::from_micros(fastrand::u64(..250 << conflicts.min(5))))).await;
    }
    if Instant::now() < deadline { Ok(()) } else { Err(BUSY.into()) }
}
