//! What an application may choose about its sessions.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::duration::IdleTimeout;
use crate::error::{Error, Result};
use crate::limits::{self, DAY, KIB, MIB};

/// Expiry, limits and the store's behaviour. Name the fields to change and end with
/// `..Settings::default()`, so that new settings do not break your build.
///
/// ```
/// use handstamp::{Limit, Settings};
///
/// let settings = Settings {
///     device_limits: [("web".into(), Limit::evict(1)), ("app".into(), Limit::refuse(2))].into(),
///     ..Settings::default()
/// };
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Default: 30 minutes.
    pub idle_timeout: IdleTimeout,
    /// The longest that a session lives, however busy. Default: 24 hours.
    #[serde(with = "crate::duration")]
    pub lifetime: Duration,
    /// The idle timeout of a remembered login. Default: 7 days.
    pub remember_idle_timeout: IdleTimeout,
    /// The lifetime of a remembered login. Default: 30 days.
    #[serde(with = "crate::duration")]
    pub remember_lifetime: Duration,
    /// Default: 30 minutes.
    pub guest_idle_timeout: IdleTimeout,
    /// Shortens each lifetime by up to this share, and by at most 300 s, so that a crowd that
    /// logged in together is not logged out together. Default: 5.
    pub lifetime_jitter_percent: u8,
    /// Sessions a user. Default: 100, evicting the least recently used.
    pub limit: Limit,
    /// Sessions a user on each named device type. Default: none.
    pub device_limits: BTreeMap<String, Limit>,
    /// The size of one session's data as JSON, up to 1 MiB. Default: 64 KiB.
    pub max_data_bytes: usize,
    /// How fast this instance starts guest sessions, with bursts of ten seconds' worth.
    /// Default: 500.
    pub new_guests_per_second: u32,
    /// Login attempts for one name within `attempt_window`. Default: 10.
    pub attempts_per_name: u32,
    /// Login attempts from one address within `attempt_window`. Default: 100.
    pub attempts_per_ip: u32,
    /// Default: 15 minutes.
    #[serde(with = "crate::duration")]
    pub attempt_window: Duration,
    /// How long a call waits for the store before it fails as unavailable. Default: 1 s.
    #[serde(with = "crate::duration")]
    pub store_deadline: Duration,
    /// Whether this instance takes read leases, to answer repeated checks from memory.
    /// Default: true.
    pub leases: bool,
    /// The bound on the memory that leased sessions take. Default: 32 MiB.
    pub cache_bytes: usize,
    /// About how many events the store keeps; 0 keeps none. Default: 100,000.
    pub max_events: usize,
    /// Certificates for a `rediss://` store.
    pub tls: Tls,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            idle_timeout: Duration::from_mins(30).into(),
            lifetime: DAY,
            remember_idle_timeout: (7 * DAY).into(),
            remember_lifetime: 30 * DAY,
            guest_idle_timeout: Duration::from_mins(30).into(),
            lifetime_jitter_percent: 5,
            limit: Limit::evict(100),
            device_limits: BTreeMap::new(),
            max_data_bytes: 64 * KIB,
            new_guests_per_second: 500,
            attempts_per_name: 10,
            attempts_per_ip: 100,
            attempt_window: Duration::from_mins(15),
            store_deadline: Duration::from_secs(1),
            leases: true,
            cache_bytes: 32 * MIB,
            max_events: 100_000,
            tls: Tls::default(),
        }
    }
}

impl Settings {
    /// Those that should be the same on every instance, each as JSON.
    pub(crate) fn shared(&self) -> BTreeMap<String, String> {
        as_json([
            ("idle_timeout", json!(self.idle_timeout)),
            ("lifetime", json!(IdleTimeout::After(self.lifetime))),
            ("remember_idle_timeout", json!(self.remember_idle_timeout)),
            ("remember_lifetime", json!(IdleTimeout::After(self.remember_lifetime))),
            ("guest_idle_timeout", json!(self.guest_idle_timeout)),
            ("limit", json!(self.limit)),
            ("device_limits", json!(self.device_limits)),
            ("max_data_bytes", json!(self.max_data_bytes)),
            ("attempts_per_name", json!(self.attempts_per_name)),
            ("attempts_per_ip", json!(self.attempts_per_ip)),
            ("attempt_window", json!(IdleTimeout::After(self.attempt_window))),
            ("max_events", json!(self.max_events)),
        ])
    }

    pub(crate) fn validate(&self) -> Result<()> {
        named("idle_timeout", limits::idle_timeout(self.idle_timeout))?;
        named("lifetime", limits::lifetime(self.lifetime))?;
        named("remember_idle_timeout", limits::idle_timeout(self.remember_idle_timeout))?;
        named("remember_lifetime", limits::lifetime(self.remember_lifetime))?;
        named("guest_idle_timeout", limits::idle_timeout(self.guest_idle_timeout))?;
        named("attempt_window", limits::days("a window", self.attempt_window, 400))?;
        named("limit", limits::sessions(self.limit.max))?;
        for (device, limit) in &self.device_limits {
            named("device_limits", limits::device(device))?;
            named(&format!("device_limits.{device}"), limits::sessions(limit.max))?;
        }
        within("lifetime_jitter_percent", self.lifetime_jitter_percent, 0..=50)?;
        within("max_data_bytes", self.max_data_bytes, 2..=MIB)?;
        within("new_guests_per_second", self.new_guests_per_second, 1..=1_000_000)?;
        within("attempts_per_name", self.attempts_per_name, 1..=1_000_000)?;
        within("attempts_per_ip", self.attempts_per_ip, 1..=1_000_000)?;
        within("max_events", self.max_events, 0..=100_000_000)?;
        let deadlines = Duration::from_millis(50)..=Duration::from_mins(1);
        within("store_deadline", self.store_deadline, deadlines)
    }
}

/// How many sessions may live at once, and what one more login does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    /// 1 to 1,000.
    pub max: usize,
    /// Default: evict.
    #[serde(default)]
    pub overflow: Overflow,
}

impl Limit {
    /// One more login ends the least recently used session as `replaced`.
    pub const fn evict(max: usize) -> Self {
        Self { max, overflow: Overflow::Evict }
    }

    /// One more login fails with [`Error::LimitReached`].
    pub const fn refuse(max: usize) -> Self {
        Self { max, overflow: Overflow::Refuse }
    }
}

/// What a login does when its [`Limit`] is full.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Overflow {
    /// End the least recently used session.
    #[default]
    Evict,
    /// Fail.
    Refuse,
}

/// PEM files for TLS to Redis and its sentinels.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tls {
    /// The authority that signed the servers' certificates. Default: the system's roots.
    pub ca_file: Option<PathBuf>,
    /// A client certificate, where Redis asks for one.
    pub cert_file: Option<PathBuf>,
    /// The client certificate's private key.
    pub key_file: Option<PathBuf>,
}

pub(crate) fn as_json<const N: usize>(values: [(&str, Value); N]) -> BTreeMap<String, String> {
    values.map(|(name, value)| (name.to_owned(), value.to_string())).into()
}

fn named<T>(name: &str, checked: Result<T>) -> Result<T> {
    checked.map_err(|error| Error::setting(name, error))
}

fn within<T: PartialOrd + Debug>(name: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::setting(name, format!("must be {:?} to {:?}", range.start(), range.end())))
}
