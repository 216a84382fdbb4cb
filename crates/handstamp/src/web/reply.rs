//! Errors as HTTP responses.

use serde_json::{Map, Value};

use super::percent_encode;
use crate::error::Error;
use crate::reason::NoSession;

/// A response, for an adapter to convert into its framework's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    /// The status code.
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(&'static str, String)>,
    /// The body.
    pub body: String,
}

impl Reply {
    /// A 303 to `location`.
    pub fn redirect(location: impl Into<String>) -> Self {
        let headers = vec![("location", location.into()), no_store()];
        Self { status: 303, headers, body: String::new() }
    }

    /// A redirect to `page`, with the `reason` and any `next` in its query.
    pub fn to_login_page(page: &str, next: Option<&str>, none: &NoSession) -> Self {
        let joint = if page.contains('?') { '&' } else { '?' };
        let next = next.map(|next| format!("next={}&", percent_encode(next))).unwrap_or_default();
        let mut reply = Self::redirect(format!("{page}{joint}{next}reason={}", none.reason));
        reply.headers.push(reason_header(none));
        reply
    }

    /// An `application/problem+json` reply. `more` joins `status`, `code` and `detail` in it.
    pub fn problem<'a>(
        status: u16,
        code: &str,
        detail: &str,
        more: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Self {
        let members = [("status", status.into()), ("code", code.into()), ("detail", detail.into())];
        let members = members.into_iter().chain(more).map(|(name, value)| (name.to_owned(), value));
        let mut headers = vec![("content-type", "application/problem+json".to_owned()), no_store()];
        match status {
            401 => headers.push(("www-authenticate", "Bearer".to_owned())),
            503 => headers.push(("retry-after", "1".to_owned())),
            _ => {}
        }
        Self { status, headers, body: Value::Object(members.collect::<Map<_, _>>()).to_string() }
    }

    /// The error's reply under another status than its usual one.
    pub fn with_status(status: u16, error: &Error) -> Self {
        let (mut more, mut header) = (Vec::new(), None);
        let detail = error.to_string();
        match error {
            Error::NoSession(none) => {
                more.push(("reason", none.reason.as_str().into()));
                more.extend(none.message.as_deref().map(|message| ("message", message.into())));
                header = Some(reason_header(none));
            }
            Error::Banned(ban) => {
                more.push(("until", ban.until.map(|until| until.to_string()).into()));
                more.push(("message", ban.message.as_deref().into()));
            }
            Error::Throttled { retry_after, .. } => {
                header = Some((
                    "retry-after",
                    retry_after.as_millis().div_ceil(1000).max(1).to_string(),
                ));
            }
            Error::ReauthenticationRequired { max_age } => {
                more.push(("max_age", max_age.as_secs().into()))
            }
            // The cause may quote a session's data, which is not for a log.
            Error::Value(cause) => {
                let cause = cause.to_string();
                let expected = cause.rsplit_once(", expected ").map(|(_, expected)| expected);
                tracing::error!(expected, "{detail}");
            }
            _ => {}
        }
        let mut reply = Self::problem(status, error.code(), &detail, more);
        reply.headers.extend(header);
        reply
    }
}

impl From<&Error> for Reply {
    fn from(error: &Error) -> Self {
        let status = match error {
            Error::Invalid(_) => 400,
            Error::NoSession(_) => 401,
            Error::Banned(_) | Error::CrossSite | Error::ReauthenticationRequired { .. } => 403,
            Error::LimitReached { .. } | Error::VersionConflict | Error::BanNotDurable { .. } => {
                409
            }
            Error::TooLarge(_) => 413,
            Error::Throttled { .. } => 429,
            Error::Value(_) | Error::Setting { .. } => 500,
            Error::Unavailable(_) | Error::Unconfirmed => 503,
        };
        Self::with_status(status, error)
    }
}

fn no_store() -> (&'static str, String) {
    ("cache-control", "no-store".to_owned())
}

fn reason_header(none: &NoSession) -> (&'static str, String) {
    ("x-session-reason", none.reason.to_string())
}
