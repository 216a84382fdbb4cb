//! Why there is no session.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Why a request has no session, or why a session ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// The request carried no token.
    Missing,
    /// The store knows no such token, or no longer remembers why it ended.
    Unknown,
    /// The session is a guest's, and a user is needed.
    Guest,
    /// Its lifetime ran out.
    Expired,
    /// It went unused for its idle timeout.
    Idle,
    /// The user logged out, or another user logged in on that client.
    LoggedOut,
    /// It was kicked.
    Kicked,
    /// A newer login took its place under a limit.
    Replaced,
    /// The user was banned.
    Banned,
    /// The client was given a newer token.
    Rotated,
    /// A token was used after periodic rotation had retired it, so two clients held it.
    Stolen,
}

impl Reason {
    /// The stable name, as in HTTP replies and events.
    pub fn as_str(self) -> &'static str {
        self.words().0
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Missing => ("missing", "the request has no session token"),
            Self::Unknown => ("unknown", "the session token is not known"),
            Self::Guest => ("guest", "the session is a guest's, and a user is needed"),
            Self::Expired => ("expired", "the session reached the end of its lifetime"),
            Self::Idle => ("idle", "the session went unused for too long"),
            Self::LoggedOut => ("logged_out", "the session was logged out"),
            Self::Kicked => ("kicked", "the session was kicked"),
            Self::Replaced => ("replaced", "a newer login replaced the session"),
            Self::Banned => ("banned", "the user was banned"),
            Self::Rotated => ("rotated", "a newer token replaced this one"),
            Self::Stolen => ("stolen", "the session's token was used by two clients"),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The answer for a token that does not work. `Display` gives the reason as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NoSession {
    /// Why.
    pub reason: Reason,
    /// What the kick or the ban said.
    pub message: Option<String>,
    /// When the session ended, if there was one.
    pub at: Option<Timestamp>,
}

impl From<Reason> for NoSession {
    fn from(reason: Reason) -> Self {
        Self { reason, message: None, at: None }
    }
}

impl fmt::Display for NoSession {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.reason.words().1)
    }
}

/// A ban in force.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ban {
    /// When it lapses. `None` is for good.
    pub until: Option<Timestamp>,
    /// What to tell the user.
    pub message: Option<String>,
}
