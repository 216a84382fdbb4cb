//! Typed values from settings and query strings, where everything may be written as text.
//!
//! Errors never quote a value, since one in the wrong place may be a key or a password.

use std::fmt;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Expected, IntoDeserializer, Unexpected, Visitor};
use toml::{Table, Value};

/// The error has the path of the value at fault.
pub fn read<T: DeserializeOwned>(table: Table) -> Result<T, serde_path_to_error::Error<Fault>> {
    serde_path_to_error::deserialize(Loose(Value::Table(table)))
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// With the names that are known.
    #[error("unknown, {}", expectation(.0))]
    UnknownName(&'static [&'static str]),
    #[error("{0}")]
    Other(String),
}

fn expectation(known: &[&str]) -> String {
    match known {
        [] => "and none is expected here".to_owned(),
        known => format!("expected one of {}", known.join(", ")),
    }
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(reason: T) -> Self {
        Self::Other(reason.to_string())
    }

    fn invalid_type(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::custom(format!("expected {expected}"))
    }

    fn invalid_value(value: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_type(value, expected)
    }

    fn unknown_variant(_: &str, known: &'static [&'static str]) -> Self {
        Self::custom(expectation(known))
    }

    fn unknown_field(_: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownName(known)
    }
}

struct Loose(Value);

impl Loose {
    fn whole_number(self) -> Result<u64, Fault> {
        let number = match self.0 {
            Value::Integer(number) => number.try_into().ok(),
            Value::String(text) => text.trim().parse().ok(),
            _ => None,
        };
        number.ok_or_else(|| de::Error::custom("expected a whole number, 0 or more"))
    }
}

macro_rules! whole_numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            let visited = visitor.visit_u64::<Fault>(self.whole_number()?);
            visited.map_err(|_| de::Error::custom("the number is too large"))
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Loose {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0 {
            Value::String(text) => visitor.visit_string(text),
            Value::Integer(number) => visitor.visit_i64(number),
            Value::Float(number) => visitor.visit_f64(number),
            Value::Boolean(flag) => visitor.visit_bool(flag),
            Value::Datetime(_) => Err(de::Error::invalid_type(Unexpected::Unit, &visitor)),
            Value::Array(items) => {
                SeqDeserializer::new(items.into_iter().map(Loose)).deserialize_any(visitor)
            }
            Value::Table(table) => {
                let entries = table.into_iter().map(|(name, value)| (name, Loose(value)));
                MapDeserializer::new(entries).deserialize_any(visitor)
            }
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0.as_str().map(|text| text.trim().to_lowercase()).as_deref() {
            Some("true" | "1") => visitor.visit_bool(true),
            Some("false" | "0") => visitor.visit_bool(false),
            Some(_) => Err(de::Error::custom("expected true or false")),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let Some(text) = self.0.as_str() else { return self.deserialize_any(visitor) };
        let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
        Loose(Value::Array(items.map(Value::from).collect())).deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if !self.0.is_table() {
            return Err(de::Error::custom(format!("expected a table of {}", fields.join(", "))));
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let name = self.0.as_str().unwrap_or_default().trim().to_lowercase();
        visitor.visit_enum(name.into_deserializer())
    }

    whole_numbers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct
        tuple tuple_struct map identifier ignored_any
    }
}

impl IntoDeserializer<'_, Fault> for Loose {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// A duration as a type, for fields that are optional.
#[derive(Clone, Copy, Debug, serde::Deserialize, serde::Serialize)]
#[serde(transparent)]
pub struct Span(#[serde(with = "handstamp::duration")] pub std::time::Duration);
