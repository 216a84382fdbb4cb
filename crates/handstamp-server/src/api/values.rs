//! Values that several calls share.

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::value::RawValue;
use utoipa::ToSchema;

/// 1 to 256 bytes of text, or an integer of any size, which is taken as its digits.
#[derive(ToSchema)]
#[schema(value_type = TextOrInteger)]
pub struct UserId(pub String);

impl UserId {
    /// For a field that may be left out, but may not be null.
    pub fn given<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Self>, D::Error> {
        Self::deserialize(deserializer).map(Some)
    }
}

impl<'de> Deserialize<'de> for UserId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = <&RawValue>::deserialize(deserializer)?.get();
        if json.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(Self(json.to_owned()));
        }
        let text = serde_json::from_str(json);
        text.map(Self).map_err(|_| de::Error::custom("a user id is a string or an integer"))
    }
}

#[derive(ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only describes a value")]
pub enum TextOrInteger {
    Text(String),
    Integer(i128),
}

/// A number of seconds, or text such as `30m`. An idle timeout may also be `never`.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Duration {
    #[schema(value_type = f64)]
    Seconds(serde_json::Number),
    Text(&'static str),
}

impl From<handstamp::IdleTimeout> for Duration {
    fn from(idle_timeout: handstamp::IdleTimeout) -> Self {
        let handstamp::IdleTimeout::After(span) = idle_timeout else { return Self::Text("never") };
        let fraction = serde_json::Number::from_f64(span.as_secs_f64());
        let fraction = fraction.filter(|_| span.subsec_nanos() > 0);
        Self::Seconds(fraction.unwrap_or_else(|| span.as_secs().into()))
    }
}
