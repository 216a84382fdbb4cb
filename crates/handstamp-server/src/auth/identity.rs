//! The headers that tell a backend who the user is.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use anyhow::{anyhow, ensure};
use handstamp::web::percent_encode;
use handstamp::{Error, User};
use http::header::CACHE_CONTROL;
use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::value::RawValue;

const USER_ID: HeaderName = HeaderName::from_static("x-user-id");
const SESSION_ID: HeaderName = HeaderName::from_static("x-session-id");
const NO_STORE: HeaderValue = HeaderValue::from_static("no-store");
/// Half of the buffer that nginx reads a response's headers into.
const MAX_PROFILE_BYTES: usize = 2048;
const SETTING: &str = "forward_auth.profile_headers";
/// They would pose as the identity, or change how the proxy reads our response.
const RESERVED: [&str; 12] = [
    "cache-control",
    "connection",
    "content-encoding",
    "content-length",
    "date",
    "keep-alive",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "x-session-id",
    "x-session-reason",
    "x-user-id",
];

pub struct Identity {
    /// Each header with its profile field.
    profile: Vec<(HeaderName, String)>,
    /// What the names leave for the values.
    room: usize,
}

impl Identity {
    pub fn new(configured: &BTreeMap<String, String>) -> anyhow::Result<Self> {
        let mut profile: Vec<(HeaderName, String)> = Vec::new();
        for (name, field) in configured {
            // A variable's name cannot hold a hyphen, and proxies drop headers with underscores.
            let header = HeaderName::try_from(name.replace('_', "-"))
                .map_err(|_| anyhow!("{SETTING}: {name:?} is not a header name"))?;
            let is_free = !RESERVED.contains(&header.as_str())
                && profile.iter().all(|(taken, _)| *taken != header);
            ensure!(is_free, "{SETTING}: {name} is already in use");
            profile.push((header, field.clone()));
        }
        let names: usize = profile.iter().map(|(name, _)| name.as_str().len() + 4).sum();
        ensure!(names < MAX_PROFILE_BYTES, "{SETTING}: the names fill {MAX_PROFILE_BYTES} bytes");
        Ok(Self { profile, room: MAX_PROFILE_BYTES - names })
    }

    pub fn headers(&self, user: &User) -> handstamp::Result<HeaderMap> {
        let mut headers = HeaderMap::with_capacity(3 + self.profile.len());
        headers.insert(USER_ID, encoded(user.id())?);
        headers.insert(SESSION_ID, encoded(user.session().id())?);
        headers.insert(CACHE_CONTROL, NO_STORE);
        if !self.profile.is_empty() {
            self.add_profile(user.session().profile_json(), &mut headers)?;
        }
        Ok(headers)
    }

    /// Every header is sent, if need be empty, or some proxies would keep the client's own copy.
    fn add_profile(&self, json: Option<&RawValue>, to: &mut HeaderMap) -> handstamp::Result<()> {
        let fields: HashMap<String, &RawValue> =
            json.and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default();
        let mut room = self.room;
        for (name, field) in &self.profile {
            let mut value = encoded(&fields.get(field).copied().map(text).unwrap_or_default())?;
            match room.checked_sub(value.len()) {
                Some(left) => room = left,
                // A value that was cut short could mean something else.
                None => {
                    metrics::counter!("handstamp_profile_headers_omitted_total").increment(1);
                    value = HeaderValue::from_static("");
                }
            }
            to.insert(name, value);
        }
        Ok(())
    }
}

/// A string's contents, nothing for null, and any other value as its JSON.
fn text(json: &RawValue) -> Cow<'_, str> {
    let string = serde_json::from_str::<Option<String>>(json.get());
    string.map_or(json.get().into(), |string| string.unwrap_or_default().into())
}

fn encoded(text: &str) -> handstamp::Result<HeaderValue> {
    HeaderValue::from_str(&percent_encode(text)).map_err(|error| Error::Invalid(error.to_string()))
}
