//! Errors, sorted by who can fix them.

use std::sync::Arc;
use std::time::Duration;

use crate::reason::{Ban, NoSession, Reason};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Everything that can go wrong. No variant holds a token or a password.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The call needs a live session, and there is none.
    #[error("{0}")]
    NoSession(NoSession),
    /// The user may not log in.
    #[error("the user is banned")]
    Banned(Ban),
    /// A browser sent the request on behalf of another site.
    #[error("the request comes from another site, whose origin is not trusted")]
    CrossSite,
    /// The user must prove who they are again.
    #[error("the last authentication is more than {} s old", max_age.as_secs())]
    ReauthenticationRequired {
        /// How recent it has to be.
        max_age: Duration,
    },
    /// A limit that refuses is full.
    #[error("the user already has the {max} sessions that the limit allows")]
    LimitReached {
        /// The limit.
        max: usize,
    },
    /// The data changed since the version that the write named.
    #[error("the session's data has changed since that version")]
    VersionConflict,
    /// Too many new guests or login attempts.
    #[error("too many {what}")]
    Throttled {
        /// What was counted.
        what: &'static str,
        /// When another may pass.
        retry_after: Duration,
    },

    /// The input is wrong. Nothing changed.
    #[error("{0}")]
    Invalid(String),
    /// The input is past a size limit. Nothing changed.
    #[error("{0}")]
    TooLarge(String),
    /// A value does not convert between JSON and the type that the program gave. Its source
    /// says how, and may quote the value.
    #[error("a session value does not fit its type")]
    Value(#[source] Arc<serde_json::Error>),

    /// A setting is wrong, or Redis refuses the credentials or a command that is needed.
    #[error("{name}: {reason}")]
    Setting {
        /// The setting's name.
        name: String,
        /// What is wrong with it.
        reason: String,
    },
    /// The sessions ended and the ban is stored, but Redis may evict it.
    #[error(
        "the sessions ended and the ban is stored, but maxmemory-policy {policy} lets Redis \
         evict it: use a volatile-* policy or noeviction"
    )]
    BanNotDurable {
        /// Redis's `maxmemory-policy`.
        policy: String,
    },
    /// The store cannot tell. This never means "logged out". A write took effect once or not at
    /// all.
    #[error(transparent)]
    Unavailable(#[from] StoreError),
    /// The primary has the revocation, but a failover could still undo it. Call again.
    #[error("no replica confirmed the change, so a failover could undo it")]
    Unconfirmed,
}

impl Error {
    /// The stable name, as in HTTP replies.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NoSession(_) => "no_session",
            Self::Banned(_) => "banned",
            Self::CrossSite => "cross_site",
            Self::ReauthenticationRequired { .. } => "reauthentication_required",
            Self::LimitReached { .. } => "limit_reached",
            Self::VersionConflict => "version_conflict",
            Self::Throttled { .. } => "throttled",
            Self::Invalid(_) => "invalid",
            Self::TooLarge(_) => "too_large",
            Self::Value(_) | Self::Setting { .. } => "internal",
            Self::BanNotDurable { .. } => "ban_not_durable",
            Self::Unavailable(_) => "unavailable",
            Self::Unconfirmed => "unconfirmed",
        }
    }

    pub(crate) fn invalid(detail: impl Into<String>) -> Self {
        Self::Invalid(detail.into())
    }

    pub(crate) fn setting(name: impl Into<String>, reason: impl ToString) -> Self {
        Self::Setting { name: name.into(), reason: reason.to_string() }
    }
}

impl From<NoSession> for Error {
    fn from(none: NoSession) -> Self {
        Self::NoSession(none)
    }
}

impl From<Reason> for Error {
    fn from(reason: Reason) -> Self {
        Self::NoSession(reason.into())
    }
}

impl From<serde_json::Error> for Error {
    fn from(cause: serde_json::Error) -> Self {
        Self::Value(Arc::new(cause))
    }
}

/// A store fault. Its text is safe to show to a client; its `source` may name hosts and files.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{what}")]
pub struct StoreError {
    what: &'static str,
    #[source]
    cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl StoreError {
    pub(crate) const TIMEOUT: Self = Self::new("the session store did not answer in time");

    pub(crate) const fn new(what: &'static str) -> Self {
        Self { what, cause: None }
    }

    pub(crate) fn caused(
        what: &'static str,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self { what, cause: Some(Arc::new(cause)) }
    }
}
