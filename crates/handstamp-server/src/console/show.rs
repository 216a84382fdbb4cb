//! Values as people read them.

use std::time::Duration;

use askama::Template;
use askama::filters::HtmlSafe;
use handstamp::web::percent_encode;
use handstamp::{Reason, SessionInfo, Timestamp};
use serde_json::value::RawValue;

use super::user_agent;
use crate::json::indented;
use crate::text::printable;
use crate::words::span;

/// Indenting deeply nested JSON multiplies its size.
const MAX_INDENTED_BYTES: usize = 64 * 1024;

/// A time, in words and exactly.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<time datetime="{{ at }}" title="{{ self.exact() }}">{{ self.words() }}</time>"#
)]
pub struct Moment {
    pub at: Timestamp,
    pub now: Timestamp,
}

impl HtmlSafe for Moment {}

impl Moment {
    pub fn exact(&self) -> String {
        self.at.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
    }

    fn words(&self) -> String {
        let ahead = self.at.duration_since(self.now);
        match ahead.as_secs() {
            1.. => format!("in {}", span(ahead.unsigned_abs())),
            _ => ago(ahead.unsigned_abs()),
        }
    }
}

/// A user's id, as a link to their page.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<a class="id" href="{{ self.url() }}"><bdi>{{ self.shown() }}</bdi></a>"#
)]
pub struct User {
    pub id: String,
}

impl HtmlSafe for User {}

impl User {
    pub fn shown(&self) -> String {
        printable(&self.id)
    }

    pub fn url(&self) -> String {
        format!("/console/user?id={}", percent_encode(&self.id))
    }

    pub fn action_url(&self, action: &str) -> String {
        format!("/console/user/{action}?id={}", percent_encode(&self.id))
    }
}

/// What lists and the user's page say of a session.
pub struct Session {
    pub id: String,
    pub device: Option<String>,
    pub client: String,
    pub address: String,
    pub last_seen: Moment,
    pub time_left: String,
}

impl Session {
    pub fn new(session: &SessionInfo, now: Timestamp) -> Self {
        Self {
            id: session.id().to_owned(),
            device: session.device().map(str::to_owned),
            client: user_agent::describe(session.user_agent().unwrap_or_default()),
            address: session.ip().map_or_else(|| "Not recorded".to_owned(), |ip| ip.to_string()),
            last_seen: Moment { at: session.last_seen_at(), now },
            time_left: span(session.time_left()),
        }
    }
}

pub fn reason(reason: Reason) -> String {
    reason.as_str().replace('_', " ")
}

pub fn sentence(text: impl ToString) -> String {
    let mut text = text.to_string();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    format!("{}.", text.trim_end_matches('.'))
}

/// With a comma between thousands.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

pub fn ago(age: Duration) -> String {
    if age.as_secs() == 0 { "just now".to_owned() } else { format!("{} ago", span(age)) }
}

pub fn json(json: &RawValue) -> String {
    let small = Some(json).filter(|json| json.get().len() <= MAX_INDENTED_BYTES);
    small.and_then(indented).unwrap_or_else(|| json.get().to_owned())
}
