//! Where records live. A store knows fields, guards and leases, and no session rule.

#[cfg(feature = "embedded")]
mod embedded;
#[cfg(feature = "redis")]
pub(crate) mod redis;
mod report;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::Instant;

pub(crate) use self::report::Survey;
pub use self::report::{PrimaryReport, StoreReport, Topology};
use crate::account::event::Event;
use crate::account::{Fields, Plan};
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::text::{AccountId, Digest, HandleId, SessionId};
use crate::time::Millis;

/// How long a read lease runs.
pub(crate) const LEASE: Duration = Duration::from_secs(1);

#[async_trait]
pub(crate) trait Store: Send + Sync {
    /// The store's clock. `None` until the store has answered once.
    fn now(&self) -> Option<Millis>;

    /// Whether the store answers. [`Error::Setting`] if it never will as configured.
    async fn ready(&self, deadline: Instant) -> Result<()>;

    async fn read(&self, key: Key, scope: Scope, deadline: Instant) -> Result<Fields>;

    /// Reads one session and, if it exists, notes in its record that this handle may cache it
    /// for [`LEASE`]. `None` if the store gives no lease now.
    async fn read_leased(
        &self,
        account: AccountId,
        session: SessionId,
        deadline: Instant,
    ) -> Result<Option<Fields>>;

    /// Applies the plan at most once. After an error it may or may not have been applied.
    async fn commit(&self, commit: &Arc<Commit>) -> Result<Committed>;

    /// If the record's primary has changed: when the leases that the earlier one gave have run
    /// out, and the other handles have followed.
    fn settled_at(&self, _key: Key) -> Option<Instant> {
        None
    }

    /// Some accounts, and where to go on. An account may be given twice.
    async fn scan(&self, cursor: Option<&str>, deadline: Instant) -> Result<Scanned>;

    async fn events(
        &self,
        after: Option<&str>,
        limit: usize,
        deadline: Instant,
    ) -> Result<EventPage>;

    /// Newest first, from before an event's cursor or from the log's end.
    async fn earlier_events(
        &self,
        before: Option<&str>,
        limit: usize,
        deadline: Instant,
    ) -> Result<Vec<(String, Event)>>;

    /// A cursor past every event so far.
    async fn last_event(&self, deadline: Instant) -> Result<String>;

    /// Differs between two calls if a scan between them may have missed accounts that moved.
    /// `None` while accounts are moving.
    async fn placement(&self, _deadline: Instant) -> Result<Option<String>> {
        Ok(Some(String::new()))
    }

    /// The name of the eviction policy, if it may take this record although it never expires.
    async fn may_evict(&self, _key: Key, _deadline: Instant) -> Result<Option<String>> {
        Ok(None)
    }

    /// The URL that opened it, without its passwords.
    fn shown_url(&self, given: &str) -> String {
        given.to_owned()
    }

    /// Whether other handles may have it open too.
    fn is_shared(&self) -> bool {
        false
    }

    async fn inspect(&self, _deadline: Instant) -> Result<StoreReport> {
        Ok(StoreReport::default())
    }

    async fn denied_commands(&self, _deadline: Instant) -> Result<BTreeSet<&'static str>> {
        Ok(BTreeSet::new())
    }

    /// Up to about `max` accounts.
    async fn survey(&self, _max: usize, deadline: Instant) -> Result<Survey> {
        let Scanned { accounts, next } = self.scan(None, deadline).await?;
        let (lasting, is_whole) = (Some(Vec::new()), next.is_none());
        Ok(Survey { accounts, lasting, is_whole, ..Survey::default() })
    }
}

/// What a store tells the handle that opened it.
pub(crate) trait Inbox: Send + Sync {
    /// Another handle changed this account. It waits until this call has returned.
    fn recalled(&self, account: AccountId);
    /// `holder` has dropped the account that our commit `sequence` changed.
    fn released(&self, holder: HandleId, sequence: u64);
    /// A session of this account may have ended.
    fn woken(&self, account: AccountId);
    /// Whether other handles' messages get through.
    fn listening(&self, listening: bool);
    /// Leases may not have reached the new primary.
    fn primary_changed(&self);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Account(AccountId),
    /// The login attempts of one name or address.
    Attempts(Digest),
    /// What instances tell each other: who sweeps, and what the sweep counted.
    Status,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Scope {
    /// The fields that a check of this session needs.
    Session(SessionId),
    /// Every field but the sessions' data.
    Heads,
}

/// A handle sends one commit at a time for each key and lane, so a record can recognise a
/// repeated commit by the last sequence number of each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lane {
    Account,
    /// Apart, so that a kick never queues behind a flood of data writes.
    Session,
}

#[derive(Debug)]
pub(crate) struct Commit {
    pub(crate) key: Key,
    /// None only for a plan that sets a field that it guards, so that a repetition is refused,
    /// and that neither creates nor recalls.
    pub(crate) lane: Option<Lane>,
    pub(crate) sequence: u64,
    pub(crate) deadline: Instant,
    pub(crate) plan: Plan,
}

#[derive(Debug)]
pub(crate) enum Committed {
    Applied(Receipt),
    /// A guard failed. With the record's heads, if the store had them at hand.
    Conflict(Option<Fields>),
}

#[derive(Debug, Default)]
pub(crate) struct Receipt {
    /// The other handles that hold a lease, which were asked to drop it, and when each runs out.
    pub(crate) holders: Vec<(HandleId, Instant)>,
    /// A revocation that no replica acknowledged.
    pub(crate) unconfirmed: bool,
}

#[derive(Debug)]
pub(crate) struct Scanned {
    pub(crate) accounts: Vec<AccountId>,
    pub(crate) next: Option<String>,
}

/// A stretch of the event log.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EventPage {
    /// Oldest first, each with the cursor that follows it.
    pub events: Vec<(String, Event)>,
    /// Where to go on.
    pub cursor: String,
    /// Whether events after the given cursor may have been dropped from the log.
    pub trimmed: bool,
}

pub(crate) struct Opening<'a> {
    pub(crate) app: &'a str,
    pub(crate) url: &'a str,
    pub(crate) settings: &'a Settings,
    pub(crate) handle: HandleId,
    pub(crate) inbox: Arc<dyn Inbox>,
}

/// Opens the store that the URL names. Does not wait for Redis.
pub(crate) fn open(opening: Opening<'_>) -> Result<Box<dyn Store>> {
    let (scheme, rest) = opening.url.trim().split_once(':').unwrap_or_default();
    match scheme.to_ascii_lowercase().as_str() {
        #[cfg(feature = "embedded")]
        "memory" if rest.is_empty() => Ok(Box::new(embedded::Embedded::open(None, &opening)?)),
        #[cfg(feature = "embedded")]
        "file" => Ok(Box::new(embedded::Embedded::open(store_file(opening.url), &opening)?)),
        #[cfg(feature = "redis")]
        scheme if scheme.starts_with("redis") => {
            Ok(Box::new(redis::Redis::open(scheme, rest, opening)?))
        }
        _ => Err(unknown_scheme()),
    }
}

/// The path in a store's URL, if that is a `file:` one.
pub(crate) fn store_file(url: &str) -> Option<&std::path::Path> {
    let (scheme, rest) = url.trim().split_once(':')?;
    scheme.eq_ignore_ascii_case("file").then(|| rest.strip_prefix("//").unwrap_or(rest).as_ref())
}

fn unknown_scheme() -> Error {
    Error::setting(
        "store",
        "the URL must begin with redis://, rediss://, redis+unix://, redis+sentinel:// or \
         redis+cluster:// (feature `redis`), or be file:PATH or memory: (feature `embedded`)",
    )
}

fn bad_cursor() -> Error {
    Error::invalid("the cursor is not one that this store gave")
}
