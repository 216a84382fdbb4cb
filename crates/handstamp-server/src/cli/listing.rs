//! A walk over all accounts, printed as it goes.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use handstamp::web::percent_encode;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::client::Client;
use super::output;
use super::remote::Remote;

/// A table is as wide as its widest row, so it is printed in parts.
const ROWS_A_TABLE: usize = 1000;

pub trait Listed: DeserializeOwned {
    /// The last part of the API's path, and the list's name in a page.
    const NAME: &str;
    const HEADER: &[&str];

    /// A walk may give an entry twice.
    fn id(&self) -> &str;
    fn row(self) -> Vec<String>;
}

pub fn list<T: Listed>(
    remote: &Remote,
    limit: Option<usize>,
    wanted: impl Fn(&T) -> bool,
) -> Result<()> {
    let (client, limit) = (remote.client()?, limit.unwrap_or(usize::MAX));
    let progress = output::progress("{spinner} {human_pos} found, {elapsed}", 0)?;
    let (mut seen, mut rows, mut json) = (HashSet::new(), Vec::new(), opening::<T>());
    let mut cursor = None;
    loop {
        let (entries, next) = page::<T>(&client, cursor.as_deref())?;
        for raw in entries {
            let entry: T = serde_json::from_str(raw.get())?;
            if seen.len() < limit && wanted(&entry) && seen.insert(entry.id().to_owned()) {
                json.extend([if seen.len() > 1 { "," } else { "" }, raw.get()]);
                rows.push(entry.row());
            }
        }
        progress.set_position(seen.len() as u64);
        cursor = next.filter(|_| seen.len() < limit);
        if cursor.is_some() && rows.len() < ROWS_A_TABLE {
            continue;
        }
        let (rows, json) = (std::mem::take(&mut rows), std::mem::take(&mut json));
        progress.suspend(|| match cursor {
            None if remote.json => output::json(&(json + "]}")),
            Some(_) if remote.json => output::trusted(&crate::text::printable_json(&json)),
            _ if seen.is_empty() => output::line(&format!("No {}.", T::NAME)),
            _ if rows.is_empty() => Ok(()),
            _ => output::table(T::HEADER, rows),
        })?;
        if cursor.is_none() {
            return Ok(());
        }
    }
}

fn opening<T: Listed>() -> String {
    format!("{{\"{}\":[", T::NAME)
}

type Page = (Vec<Box<RawValue>>, Option<String>);

fn page<T: Listed>(client: &Client, cursor: Option<&str>) -> Result<Page> {
    let query = cursor.map(|at| format!("?cursor={}", percent_encode(at))).unwrap_or_default();
    let reply = client.get(&format!("/v1/{}{query}", T::NAME))?;
    let fields: BTreeMap<String, &RawValue> = reply.read()?;
    let field = |name| fields.get(name).map(|raw| raw.get()).context("the answer is not a page");
    Ok((serde_json::from_str(field(T::NAME)?)?, serde_json::from_str(field("next")?)?))
}
