//! What went wrong with a node, sorted by whether waiting can help.

use std::time::Duration;

use redis::{ErrorKind, ParsingError, RedisError, ServerError};

use crate::error::{Error, StoreError};

const REMOVED: &str = "unknown command";

#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub(super) error: StoreError,
    /// Only a change of settings will help.
    lasting: bool,
}

impl Fault {
    pub(super) const fn passing(what: &'static str) -> Self {
        Self { error: StoreError::new(what), lasting: false }
    }

    pub(super) const fn lasting(what: &'static str) -> Self {
        Self { error: StoreError::new(what), lasting: true }
    }

    pub(super) fn is_lasting(&self) -> bool {
        self.lasting
    }

    /// The error for a caller that is starting up, and may rather stop than wait.
    pub(super) fn at_start(self) -> Error {
        if self.lasting { Error::setting("store", self) } else { self.into() }
    }
}

/// With the cause, for logs.
impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match std::error::Error::source(&self.error) {
            Some(cause) => write!(f, "{} ({cause})", self.error),
            None => self.error.fmt(f),
        }
    }
}

impl From<RedisError> for Fault {
    fn from(cause: RedisError) -> Self {
        let (what, lasting) = match (cause.kind(), cause.code()) {
            (ErrorKind::AuthenticationFailed, _) | (_, Some("NOAUTH" | "WRONGPASS")) => {
                ("Redis refused the user name or password", true)
            }
            (_, Some("NOPERM")) => ("Redis denies this user a command or key that is needed", true),
            _ if cause.detail().is_some_and(|text| text.contains(REMOVED)) => {
                ("Redis lacks a command that is needed", true)
            }
            (_, Some("OOM")) => ("Redis's memory is full", false),
            (ErrorKind::Io, _) if is_tls_refusal(&cause.to_string()) => {
                ("the TLS certificate was not accepted", true)
            }
            (ErrorKind::Io, _) => ("Redis cannot be reached", false),
            _ if cause.to_string().contains("switch database") => {
                ("Redis refused the database number", true)
            }
            _ => ("Redis refused a command", false),
        };
        Self { error: StoreError::caused(what, cause), lasting }
    }
}

/// Our refusal of the server's certificate, or the server's of ours. The driver keeps only the text.
fn is_tls_refusal(text: &str) -> bool {
    let alerts = ["Certificate", "UnknownCA", "DecryptError", "HandshakeFailure"];
    text.contains("certificate") || alerts.iter().any(|alert| text.contains(alert))
}

/// By an ACL or, as some managed services do it, by removing the command.
pub(super) fn is_denial(error: &ServerError) -> bool {
    error.code() == "NOPERM" || error.details().is_some_and(|text| text.contains(REMOVED))
}

impl From<ParsingError> for Fault {
    fn from(_: ParsingError) -> Self {
        // The driver's text quotes the reply, which may be users' data.
        Self::UNEXPECTED
    }
}

impl Fault {
    pub(super) const UNEXPECTED: Self = Self::passing("Redis gave an unexpected reply");
    pub(super) const TIMEOUT: Self = Self { error: StoreError::TIMEOUT, lasting: false };
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        fault.error.into()
    }
}

pub(super) async fn within<T, E: Into<Fault>>(
    patience: Duration,
    call: impl Future<Output = Result<T, E>>,
) -> Result<T, Fault> {
    tokio::time::timeout(patience, call).await.map_err(|_| Fault::TIMEOUT)?.map_err(Into::into)
}

/// A reply as a type of ours, or the error that it is.
pub(super) fn reply<T: redis::FromRedisValue>(value: redis::Value) -> Result<T, Fault> {
    Ok(T::from_redis_value(value.extract_error()?)?)
}
