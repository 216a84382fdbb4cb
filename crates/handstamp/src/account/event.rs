//! What happened, for listeners and the event log.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::record::{decode, encode};
use crate::reason::Reason;
use crate::text::SessionId;
use crate::time::{Millis, timestamp};

/// A change in a user's login state. Guests make no events.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    #[serde(rename = "type")]
    pub kind: EventKind,
    /// To whom.
    pub user_id: String,
    /// The session's public id. Bans have none.
    pub session_id: Option<String>,
    /// Why a session ended.
    pub reason: Option<Reason>,
    /// Who did it: `user`, `application`, `expiry`, or the name given to
    /// [`Sessions::acting_as`](crate::Sessions::acting_as).
    pub by: String,
    /// When, on the store's clock. For a session that ran out, its deadline.
    pub at: Timestamp,
}

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// A login.
    SessionStarted,
    /// A session got a new token.
    SessionRotated,
    /// A session ended, for the event's reason.
    SessionEnded,
    /// A ban began or changed.
    UserBanned,
    /// A ban was lifted or lapsed.
    UserUnbanned,
}

impl Event {
    pub(crate) fn new(
        kind: EventKind,
        user: &str,
        session: Option<SessionId>,
        by: &str,
        at: Millis,
    ) -> Self {
        Self {
            kind,
            user_id: user.to_owned(),
            session_id: session.map(|id| id.as_str().to_owned()),
            reason: None,
            by: by.to_owned(),
            at: timestamp(at),
        }
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        encode(self)
    }

    pub(crate) fn decode(stored: &[u8]) -> Option<Self> {
        decode(Some(stored))
    }
}
