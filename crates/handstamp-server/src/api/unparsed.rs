//! Arrays and objects that stay JSON text until they are used, and are then read an item at a
//! time. Parsed whole, a body of tiny items would take many times its size before any limit saw it.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use handstamp::{Error, Result};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::input::complaint;
use crate::json::parts;

/// An array of `T`.
pub struct Array<T>(Box<RawValue>, PhantomData<T>);

/// An object whose members go into a session's data.
pub struct Members<T = Box<RawValue>>(Box<RawValue>, PhantomData<T>);

impl<T: DeserializeOwned> Array<T> {
    /// `field` is its name, for errors.
    pub fn items(&self, field: &str) -> impl Iterator<Item = Result<T>> {
        parts(&self.0).map(move |item| read(item, field))
    }

    /// Reads no further than one item too many.
    pub fn at_most(&self, max: usize, field: &str) -> Result<Vec<T>> {
        let items: Vec<T> = self.items(field).take(max + 1).collect::<Result<_>>()?;
        if items.len() > max {
            return Err(Error::TooLarge(format!("{field} takes at most {max} items")));
        }
        Ok(items)
    }
}

impl<T: DeserializeOwned> Members<T> {
    /// Its size as it was sent.
    pub fn bytes(&self) -> usize {
        self.0.get().len()
    }

    /// The members whose keys are `wanted`. It stops as soon as their keys alone are too many for
    /// data of `max_bytes`. Their values do not count, since a repeated key may bring a shorter one.
    pub fn fitting(
        &self,
        max_bytes: usize,
        field: &str,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<BTreeMap<String, T>> {
        let (mut members, mut least_bytes, mut parts) = (BTreeMap::new(), 0, parts(&self.0));
        while let Some((key, value)) = parts.next().zip(parts.next()) {
            let key: String = read(key, field)?;
            let bytes = key.len() + r#""":0,"#.len();
            if wanted(&key) && members.insert(key, read(value, field)?).is_none() {
                least_bytes += bytes;
            }
            if least_bytes > max_bytes {
                return Err(Error::TooLarge(format!(
                    "the keys in {field} alone would take the session's data past its limit of \
                     {max_bytes} bytes"
                )));
            }
        }
        Ok(members)
    }
}

impl<'de, T> Deserialize<'de> for Array<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        opening_with('[', "an array", deserializer).map(|json| Self(json, PhantomData))
    }
}

impl<'de, T> Deserialize<'de> for Members<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        opening_with('{', "an object", deserializer).map(|json| Self(json, PhantomData))
    }
}

fn opening_with<'de, D: Deserializer<'de>>(
    bracket: char,
    kind: &str,
    deserializer: D,
) -> Result<Box<RawValue>, D::Error> {
    let json = Some(Box::<RawValue>::deserialize(deserializer)?);
    let json = json.filter(|json| json.get().starts_with(bracket));
    json.ok_or_else(|| de::Error::custom(format!("expected {kind}")))
}

fn read<T: DeserializeOwned>(part: &RawValue, field: &str) -> Result<T> {
    serde_json::from_str(part.get()).map_err(|error| {
        // The position is one in the part, and not in the body.
        let complaint = complaint(&error);
        let complaint = complaint.rsplit_once(" at line ").map_or(&*complaint, |(what, _)| what);
        Error::Invalid(format!("an item of field {field}: {complaint}"))
    })
}
