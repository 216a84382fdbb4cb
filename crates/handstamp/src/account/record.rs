//! The JSON values of an account's record: format 1. Times are milliseconds.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use subtle::ConstantTimeEq;

use crate::error::{Result, StoreError};
use crate::reason::{Ban, NoSession, Reason};
use crate::text::{Digest, Version};
use crate::time::{MINUTE, Millis, timestamp};

const FORMAT: u64 = 1;

/// The `account` field.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Meta {
    format: u64,
    pub(crate) version: Version,
    /// A guest has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) user: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) ban: Option<StoredBan>,
    /// Whether the record has more than one `s:` field. If not, reading one session reads it all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) many: bool,
}

impl Meta {
    pub(crate) fn new(version: Version) -> Self {
        Self { format: FORMAT, version, user: None, ban: None, many: false }
    }

    /// A corrupt value is `None`. One that a later release wrote is a fault, never overwritten.
    pub(crate) fn decode(stored: Option<&[u8]>) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Format {
            format: u64,
        }
        match decode::<Self>(stored) {
            Some(meta) if meta.format == FORMAT => Ok(Some(meta)),
            _ if decode::<Format>(stored).is_some_and(|found| found.format > FORMAT) => {
                Err(StoreError::new("a newer release of handstamp wrote this record").into())
            }
            _ => Ok(None),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredBan {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) until: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<String>,
}

impl StoredBan {
    pub(crate) fn public(&self) -> Ban {
        Ban { until: self.until.map(timestamp), message: self.message.clone() }
    }
}

/// An `s:` field while its session has not been ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Head {
    pub(crate) secret: Digest,
    pub(crate) created: Millis,
    pub(crate) seen: Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) idle: Option<Millis>,
    /// The end of the lifetime.
    pub(crate) until: Millis,
    /// The last authentication, if later than `created`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) authenticated: Option<Millis>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) remember: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) device: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) ip: Option<IpAddr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) agent: Option<String>,
    /// The data's version. It lives here so that guarding the head guards the data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) version: Option<Version>,
    /// The data's size, so that the account's can be summed from the heads.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) bytes: usize,
    /// Rotated secrets, newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) earlier: Vec<Earlier>,
}

impl Head {
    pub(crate) fn deadline(&self) -> Millis {
        self.deadline_if_seen(self.seen)
    }

    pub(crate) fn deadline_if_seen(&self, seen: Millis) -> Millis {
        self.idle.map_or(self.until, |idle| seen.saturating_add(idle).min(self.until))
    }

    /// The current one, and then those that were rotated.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = Digest> {
        std::iter::once(self.secret).chain(self.earlier.iter().map(|earlier| earlier.secret))
    }

    /// What is left of the session when it ends at `at`.
    pub(crate) fn tombstone(&self, reason: Reason, at: Millis, guest: bool) -> Tombstone {
        Tombstone {
            ended: reason,
            at,
            keep: self.keep(reason, at, guest),
            secrets: self.secrets().collect(),
            message: None,
            by: None,
            device: self.device.clone(),
        }
    }

    /// What is left of the session when its time runs out.
    pub(crate) fn timed_out(&self, guest: bool) -> Tombstone {
        let at = self.deadline();
        let reason = if at < self.until { Reason::Idle } else { Reason::Expired };
        self.tombstone(reason, at, guest)
    }

    /// How long the record must last for this session, if it is not used again.
    pub(crate) fn needed_until(&self, guest: bool) -> Millis {
        self.keep(Reason::Expired, self.deadline(), guest)
    }

    fn keep(&self, reason: Reason, at: Millis, guest: bool) -> Millis {
        let keep = match reason {
            Reason::LoggedOut => at.saturating_add(MINUTE),
            _ => at.saturating_add(30 * MINUTE).max(self.deadline()),
        };
        // A guest's record never outlasts its session, so `volatile-ttl` evicts guests first.
        if guest { keep.min(self.deadline()) } else { keep }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Earlier {
    pub(crate) secret: Digest,
    /// When it was rotated.
    pub(crate) at: Millis,
    /// Only periodic rotation gives one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) grace: Option<Grace>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Grace {
    /// It will last this long, from the first use of the new token.
    Pending(Millis),
    Until(Millis),
}

/// An `s:` field after its session was ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tombstone {
    pub(crate) ended: Reason,
    pub(crate) at: Millis,
    /// When it is forgotten.
    pub(crate) keep: Millis,
    pub(crate) secrets: Vec<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) device: Option<String>,
}

impl Tombstone {
    pub(crate) fn answer(self, now: Millis) -> NoSession {
        if now >= self.keep {
            return Reason::Unknown.into();
        }
        NoSession { reason: self.ended, message: self.message, at: Some(timestamp(self.at)) }
    }
}

pub(crate) fn same_secret(stored: &Digest, presented: &Digest) -> bool {
    stored.as_bytes().ct_eq(presented.as_bytes()).into()
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(stored: Option<&'a [u8]>) -> Option<T> {
    serde_json::from_str(str::from_utf8(stored?).ok()?).ok()
}

/// Users' JSON, checked but not rewritten.
pub(crate) fn decode_raw(stored: Vec<u8>) -> Option<Box<RawValue>> {
    RawValue::from_string(String::from_utf8(stored).ok()?).ok()
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    // Cannot fail: these types hold only strings, numbers and lists.
    serde_json::to_vec(value).unwrap_or_default()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
