//! A live session as callers see it.

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::fields::{Field, Fields};
use super::record::Head;
use crate::duration::IdleTimeout;
use crate::error::{Error, Result};
use crate::text::{SessionId, Version};
use crate::time::{Millis, duration, millis, timestamp};
use crate::token::Token;

/// A session as it was when the store answered. Cheap to clone.
#[derive(Clone)]
pub struct SessionInfo {
    pub(crate) stored: Arc<Stored>,
    /// Later than the head's own time while a renewal is on its way.
    pub(crate) seen: Millis,
    pub(crate) as_of: Millis,
}

/// A session with the token that was just made for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Issued {
    /// For the client. The store keeps only a digest, so it cannot be had again.
    pub token: Token,
    /// The session.
    pub session: SessionInfo,
}

impl SessionInfo {
    pub(crate) fn new(stored: impl Into<Arc<Stored>>, now: Millis) -> Self {
        let stored = stored.into();
        Self { seen: stored.head.seen, stored, as_of: now }
    }

    /// As it will be once its use at `now` is written down.
    pub(crate) fn used(stored: impl Into<Arc<Stored>>, now: Millis) -> Self {
        let session = Self::new(stored, now);
        Self { seen: session.seen.max(now), ..session }
    }

    /// The public id. It survives rotation and is not a credential.
    pub fn id(&self) -> &str {
        self.stored.id.as_str()
    }

    /// `None` for a guest.
    pub fn user_id(&self) -> Option<&str> {
        self.stored.user.as_deref()
    }

    /// The device type given at login.
    pub fn device(&self) -> Option<&str> {
        self.stored.head.device.as_deref()
    }

    /// The user's profile as your own type.
    pub fn profile<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        typed(self.profile_json())
    }

    /// The user's profile, exactly as it was given.
    pub fn profile_json(&self) -> Option<&RawValue> {
        self.stored.profile.as_deref()
    }

    /// One value of the session's data as your own type.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        typed(self.stored.entries()?.get(key).copied())
    }

    /// The data: one JSON object. `None` if it is empty, and in lists, which do not read it.
    pub fn data_json(&self) -> Option<&RawValue> {
        self.stored.data.as_deref()
    }

    /// The size of the data as JSON.
    pub fn data_bytes(&self) -> usize {
        self.stored.head.bytes
    }

    /// Changes when the data does, and only then.
    pub fn version(&self) -> &str {
        self.stored.version()
    }

    /// When the session began.
    pub fn created_at(&self) -> Timestamp {
        timestamp(self.stored.head.created)
    }

    /// Its last use, to within a minute or a thirtieth of the idle timeout.
    pub fn last_seen_at(&self) -> Timestamp {
        timestamp(self.seen)
    }

    /// The login, or the last re-authentication.
    pub fn authenticated_at(&self) -> Timestamp {
        timestamp(self.authenticated())
    }

    /// The nearer of the idle deadline and the end of the lifetime.
    pub fn expires_at(&self) -> Timestamp {
        timestamp(self.deadline())
    }

    /// The time until [`expires_at`](Self::expires_at), by the store's clock.
    pub fn time_left(&self) -> Duration {
        duration(self.deadline().saturating_sub(self.as_of))
    }

    /// The session's own idle timeout.
    pub fn idle_timeout(&self) -> IdleTimeout {
        self.stored.head.idle.map_or(IdleTimeout::Never, |idle| duration(idle).into())
    }

    /// Whether the login asked to be remembered.
    pub fn is_remembered(&self) -> bool {
        self.stored.head.remember
    }

    /// The client's address at login.
    pub fn ip(&self) -> Option<IpAddr> {
        self.stored.head.ip
    }

    /// The client's `User-Agent` at login.
    pub fn user_agent(&self) -> Option<&str> {
        self.stored.head.agent.as_deref()
    }

    /// Step-up: fails unless this is a user who authenticated within `max_age`.
    pub fn require_recent(&self, max_age: Duration) -> Result<()> {
        if self.user_id().is_none() {
            return Err(crate::Reason::Guest.into());
        }
        if self.as_of.saturating_sub(self.authenticated()) > millis(max_age) {
            return Err(Error::ReauthenticationRequired { max_age });
        }
        Ok(())
    }

    pub(crate) fn lifetime_left(&self) -> Duration {
        duration(self.stored.head.until.saturating_sub(self.as_of))
    }

    fn deadline(&self) -> Millis {
        self.stored.head.deadline_if_seen(self.seen)
    }

    fn authenticated(&self) -> Millis {
        self.stored.head.authenticated.unwrap_or(self.stored.head.created)
    }
}

/// Leaves out the data and the profile, which may hold secrets of the application's.
impl fmt::Debug for SessionInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SessionInfo")
            .field("id", &self.id())
            .field("user_id", &self.user_id())
            .field("expires_at", &self.expires_at())
            .finish_non_exhaustive()
    }
}

/// One session's part of a record, decoded.
#[derive(Debug)]
pub(crate) struct Stored {
    pub(crate) id: SessionId,
    pub(crate) user: Option<String>,
    pub(crate) head: Head,
    /// Shared, since a list has one for each session.
    pub(crate) profile: Option<Arc<RawValue>>,
    pub(crate) data: Option<Box<RawValue>>,
    /// The `account` field and the head as they were read, which is what guards compare.
    pub(crate) source: Fields,
}

impl Stored {
    pub(crate) fn is_guest(&self) -> bool {
        self.user.is_none()
    }

    pub(crate) fn version(&self) -> &str {
        self.head.version.as_ref().map_or("0", Version::as_str)
    }

    pub(crate) fn entries(&self) -> Result<BTreeMap<String, &RawValue>> {
        Ok(self
            .data
            .as_ref()
            .map_or(Ok(BTreeMap::new()), |data| serde_json::from_str(data.get()))?)
    }

    /// The read that this came from, for a write to start from without reading again.
    pub(crate) fn fields(&self) -> Fields {
        let mut fields = self.source.clone();
        let json = self.json().map(|(field, json)| (field, json.get().into()));
        fields.values.extend(json);
        fields
    }

    /// About how much memory it takes.
    pub(crate) fn weight(&self) -> usize {
        let json = self.json().map(|(_, json)| json.get().len());
        let source = self.source.values.iter().map(|(_, value)| 2 * value.len());
        2 * size_of::<Self>() + json.chain(source).sum::<usize>()
    }

    fn json(&self) -> impl Iterator<Item = (Field, &RawValue)> {
        let profile = self.profile.as_deref().map(|json| (Field::Profile, json));
        profile.into_iter().chain(self.data.as_deref().map(|json| (Field::Data(self.id), json)))
    }
}

fn typed<T: DeserializeOwned>(json: Option<&RawValue>) -> Result<Option<T>> {
    Ok(json.map(|json| serde_json::from_str(json.get())).transpose()?)
}
