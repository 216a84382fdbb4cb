//! Durations as people write them: a number of seconds, or text such as `"30m"`.
//!
//! Use it on a field as `#[serde(with = "handstamp::duration")]`.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::error::{Error, Result};

/// Reads `"90"`, `"30m"` or `"1h 30m"`, in either letter case.
///
/// ```
/// assert_eq!(handstamp::duration::parse("30m")?.as_secs(), 1800);
/// # Ok::<(), handstamp::Error>(())
/// ```
pub fn parse(text: &str) -> Result<Duration> {
    // Lower case first: the parser would take "5M" for five months.
    let text = text.trim().to_lowercase();
    let parsed = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) if is_enormous(&text) => None,
        Err(_) => humantime::parse_duration(&text).ok(),
    };
    parsed.ok_or_else(|| Error::invalid(format!("a duration is {EXPECTED}")))
}

/// Writes a duration as text.
pub fn serialize<S: Serializer>(span: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&humantime::format_duration(*span))
}

/// Reads a duration from a number or from text.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    parse(&deserializer.deserialize_any(AsText)?).map_err(de::Error::custom)
}

/// How long a session may go unused. Written as a duration or as `"never"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdleTimeout {
    /// Sliding expiry: the session ends this long after its last use.
    After(Duration),
    /// Fixed expiry: only the lifetime ends the session.
    Never,
}

impl From<Duration> for IdleTimeout {
    fn from(span: Duration) -> Self {
        Self::After(span)
    }
}

impl Serialize for IdleTimeout {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::After(span) => serialize(span, serializer),
            Self::Never => serializer.serialize_str("never"),
        }
    }
}

impl<'de> Deserialize<'de> for IdleTimeout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = deserializer.deserialize_any(AsText)?;
        if text.trim().eq_ignore_ascii_case("never") {
            return Ok(Self::Never);
        }
        parse(&text).map(Self::After).map_err(de::Error::custom)
    }
}

const EXPECTED: &str = "a positive number of seconds or text such as \"30m\"";

/// Far past any limit. The parser panics on a sum of 2^64 seconds, which so few digits cannot reach.
fn is_enormous(text: &str) -> bool {
    text.bytes().filter(u8::is_ascii_digit).count() > 11
}

struct AsText;

impl de::Visitor<'_> for AsText {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(EXPECTED)
    }

    fn visit_str<E>(self, text: &str) -> Result<String, E> {
        Ok(text.to_owned())
    }

    fn visit_i64<E>(self, seconds: i64) -> Result<String, E> {
        Ok(seconds.to_string())
    }

    fn visit_u64<E>(self, seconds: u64) -> Result<String, E> {
        Ok(seconds.to_string())
    }

    fn visit_f64<E>(self, seconds: f64) -> Result<String, E> {
        Ok(seconds.to_string())
    }
}
