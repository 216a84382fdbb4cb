//! Query strings, read strictly, so that a typing slip never widens what a call does.

use handstamp::{Error, Result};
use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;
use toml::Table;

use crate::loose;

/// Refuses an empty or repeated parameter. `T` should deny unknown fields.
pub fn parse<T: DeserializeOwned>(query: &str) -> Result<T> {
    let mut table = Table::new();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        let (name, value) = (decode(name)?, decode(value)?);
        if value.is_empty() {
            return Err(invalid(&name, "must not be empty"));
        }
        if table.insert(name.clone(), value.into()).is_some() {
            return Err(invalid(&name, "must not be given twice"));
        }
    }
    loose::read(table).map_err(|error| invalid(&error.path().to_string(), error.inner()))
}

fn decode(text: &str) -> Result<String> {
    let text = text.replace('+', " ");
    let decoded = percent_decode_str(&text).decode_utf8();
    decoded.map(Into::into).map_err(|_| Error::Invalid("the query is not UTF-8".to_owned()))
}

fn invalid(name: &str, reason: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("parameter {name}: {reason}"))
}
