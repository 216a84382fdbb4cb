//! What a store says of itself, for operators.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::error::Error;
use crate::text::AccountId;

/// The state of the store. From [`Inspector::store`](crate::inspect::Inspector::store).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StoreReport {
    /// What kind of store it is.
    pub topology: Topology,
    /// The primaries that answered, in the order of their addresses. The embedded store has none.
    pub primaries: Vec<PrimaryReport>,
    /// The addresses of those that did not, and why.
    pub unreachable: Vec<(String, Error)>,
    /// On a Cluster, how many of the 16,384 slots have no working primary.
    pub unserved_slots: u64,
}

/// What kind of store a handle has opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topology {
    /// A file or memory.
    #[default]
    Embedded,
    /// One Redis primary.
    Standalone,
    /// One Redis primary, found through sentinels.
    Sentinel,
    /// A Redis Cluster.
    Cluster,
}

impl Topology {
    /// The stable name, as in HTTP replies.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Embedded => "embedded",
            Self::Standalone => "standalone",
            Self::Sentinel => "sentinel",
            Self::Cluster => "cluster",
        }
    }
}

/// One Redis primary. Its counts run from its start and cover every program that uses it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PrimaryReport {
    /// Its host and port, or its socket's path.
    pub address: String,
    /// The shortest of a few round trips.
    pub latency: Duration,
    /// Such as `Redis 7.0.15` or `Valkey 9.1.0`.
    pub version: String,
    /// In bytes.
    pub used_memory: u64,
    /// `maxmemory` in bytes, if it is set.
    pub max_memory: Option<u64>,
    /// `maxmemory-policy`.
    pub policy: String,
    /// Keys that it evicted.
    pub evictions: u64,
    /// Look-ups that found their key.
    pub hits: u64,
    /// Look-ups that did not.
    pub misses: u64,
    /// Whether it keeps an append-only file.
    pub append_only: bool,
    /// Whether its last write to that file, or its last snapshot, failed.
    pub saving_fails: bool,
    /// Since it started.
    pub uptime: Duration,
    /// Its replicas that are online.
    pub replicas: usize,
}

impl StoreReport {
    /// The share of `maxmemory` that is in use on the fullest primary. `None` if none has a limit.
    pub fn memory_ratio(&self) -> Option<f64> {
        self.primaries.iter().filter_map(PrimaryReport::memory_ratio).reduce(f64::max)
    }

    /// The share of all look-ups that found their key. `None` before the first.
    pub fn hit_ratio(&self) -> Option<f64> {
        hit_ratio(self.total(|primary| primary.hits), self.total(|primary| primary.misses))
    }

    /// The sum of one figure over the primaries.
    pub fn total(&self, figure: impl Fn(&PrimaryReport) -> u64) -> u64 {
        self.primaries.iter().map(figure).fold(0, u64::saturating_add)
    }
}

fn hit_ratio(hits: u64, misses: u64) -> Option<f64> {
    (hits > 0 || misses > 0).then(|| hits as f64 / (hits as f64 + misses as f64))
}

impl PrimaryReport {
    /// The share of its look-ups that found their key. `None` before the first.
    pub fn hit_ratio(&self) -> Option<f64> {
        hit_ratio(self.hits, self.misses)
    }

    /// The share of `maxmemory` that is in use. `None` if there is no limit.
    pub fn memory_ratio(&self) -> Option<f64> {
        self.max_memory.map(|max| self.used_memory as f64 / max as f64)
    }
}

/// A bounded look at a store's keys.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    pub(crate) accounts: Vec<AccountId>,
    /// Those of `accounts` that never expire. `None` if the store may not tell.
    pub(crate) lasting: Option<Vec<AccountId>>,
    pub(crate) other_apps: BTreeSet<String>,
    /// Whether it met every key.
    pub(crate) is_whole: bool,
}
