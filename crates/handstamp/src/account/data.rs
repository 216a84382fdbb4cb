//! Writes to a session's data.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};

use super::check::check;
use super::fields::{Field, Fields};
use super::info::{SessionInfo, Stored};
use super::key_list::KeyList;
use super::plan::{Context, Decision};
use super::record::{Head, decode};
use super::renew::SessionEdit;
use crate::error::{Error, Result};
use crate::limits::{self, ACCOUNT_BYTES, KIB};
use crate::token::Token;

/// An account's size is counted in blocks, so that most writes need not read the other heads.
const BLOCK: usize = 4 * KIB;

type Update = Box<dyn Fn(Option<&RawValue>) -> Result<Box<RawValue>> + Send + Sync>;

/// A change to a session's data: sets, then removals, then increments, then updates, all or
/// nothing. Keys that it does not name keep their values, whoever wrote them meanwhile.
///
/// ```
/// let change = handstamp::Change::new().set("theme", "dark")?.remove("draft").increment("visits", 1);
/// # Ok::<(), handstamp::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Change {
    pub(super) set: BTreeMap<String, Box<RawValue>>,
    pub(super) remove: KeyList,
    increment: Vec<(String, i64)>,
    update: Vec<(String, Update)>,
    if_version: Option<String>,
}

impl Change {
    /// A change that does nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stores `value` as JSON. A [`RawValue`] is kept byte for byte.
    pub fn set(
        mut self,
        key: impl Into<String>,
        value: &(impl Serialize + ?Sized),
    ) -> Result<Self> {
        self.set.insert(key.into(), json(value)?);
        Ok(self)
    }

    /// Removes a key, if it is there.
    pub fn remove(mut self, key: impl Into<String>) -> Self {
        self.remove.push(&key.into());
        self
    }

    /// Adds to a 64-bit integer. A missing key counts as 0.
    pub fn increment(mut self, key: impl Into<String>, by: i64) -> Self {
        self.increment.push((key.into(), by));
        self
    }

    /// Replaces a value with a function of it. After a race the function runs again, on the
    /// newer value.
    pub fn update<T: Serialize + DeserializeOwned>(
        mut self,
        key: impl Into<String>,
        next: impl Fn(Option<T>) -> T + Send + Sync + 'static,
    ) -> Self {
        let update = move |old: Option<&RawValue>| {
            json(&next(old.map(|old| serde_json::from_str(old.get())).transpose()?))
        };
        self.update.push((key.into(), Box::new(update)));
        self
    }

    /// Fails with [`Error::VersionConflict`] unless the data still has this
    /// [`version`](SessionInfo::version).
    pub fn if_version(mut self, version: impl Into<String>) -> Self {
        self.if_version = Some(version.into());
        self
    }

    /// The change that leads from one state of a session to a later one, but for the keys that
    /// `except` sets or removes.
    pub(crate) fn between(old: &Stored, new: &Stored, except: &Self) -> Result<Self> {
        let (mut old, mut change) = (old.entries()?, Self::new());
        for (key, value) in new.entries()? {
            if old.remove(&key).map(RawValue::get) != Some(value.get()) {
                change.set.insert(key, value.to_owned());
            }
        }
        for key in except.set.keys().map(String::as_str).chain(except.remove.iter()) {
            change.set.remove(key);
            old.remove(key);
        }
        change.remove = old.into_keys().collect();
        Ok(change)
    }

    /// The data after this change, or `None` if it is empty.
    pub(crate) fn apply(&self, to: Option<&Stored>, max: usize) -> Result<Option<Box<RawValue>>> {
        if self.if_version.as_deref().is_some_and(|wanted| to.map(Stored::version) != Some(wanted))
        {
            return Err(Error::VersionConflict);
        }
        let old = to.map(Stored::entries).transpose()?.unwrap_or_default();
        let old = old.iter().map(|(key, value)| (key.as_str(), Cow::Borrowed(*value)));
        let set = self.set.iter().map(|(key, value)| (key.as_str(), Cow::Borrowed(&**value)));
        let mut data: BTreeMap<&str, Cow<'_, RawValue>> = old.chain(set).collect();
        for key in self.remove.iter() {
            data.remove(key);
        }
        for (key, by) in &self.increment {
            let old = data.get(key.as_str()).map_or(Ok(0), |old| old.get().parse::<i64>());
            let sum = old.ok().and_then(|old| old.checked_add(*by)).ok_or_else(|| {
                Error::invalid(format!("{key:?} and its sum must be 64-bit integers"))
            })?;
            data.insert(key, Cow::Owned(to_raw_value(&sum)?));
        }
        for (key, update) in &self.update {
            let new = update(data.get(key.as_str()).map(|old| &**old))?;
            data.insert(key, Cow::Owned(new));
        }
        if data.is_empty() {
            return Ok(None);
        }
        let data = to_raw_value(&data)?;
        limits::size("the session's data", data.get().len(), max)?;
        Ok(Some(data))
    }
}

impl fmt::Debug for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Change").field("set", &self.set.keys()).finish_non_exhaustive()
    }
}

pub(crate) fn write(
    fields: Fields,
    token: &Token,
    (change, max_bytes): (&Change, usize),
    cx: &Context,
) -> Result<Decision<SessionInfo>> {
    let stored = check(fields, token, cx.now)?;
    let data = change.apply(Some(&stored), max_bytes)?;
    let bytes = data.as_ref().map_or(0, |data| data.get().len());
    if blocks(bytes) > blocks(stored.head.bytes) && !stored.is_guest() {
        if !stored.source.all_heads {
            return Ok(Decision::ReadAllHeads);
        }
        let others = stored.source.values.iter().filter_map(|(field, value)| {
            let other = matches!(field, Field::Session(id) if *id != stored.id);
            decode::<Head>(other.then_some(value)).filter(|head| cx.now < head.deadline())
        });
        fits_account(bytes, others.map(|head| head.bytes))?;
    }
    let mut edit = SessionEdit::new(stored, token, cx);
    // A change that alters nothing still commits, to wait for the caches of an equal one.
    if data.as_deref().map(RawValue::get) != edit.stored.data.as_deref().map(RawValue::get) {
        let value = data.as_ref().map(|data| data.get().into());
        edit.plan.writes.insert(Field::Data(token.session), value);
        edit.plan.grows = bytes > edit.stored.head.bytes;
        edit.stored.head.version = Some(cx.version);
        edit.stored.head.bytes = bytes;
        edit.stored.data = data;
    }
    Ok(edit.finish())
}

/// A session's first block always fits, so that a full account can still log in.
pub(super) fn fits_account(bytes: usize, others: impl Iterator<Item = usize>) -> Result<()> {
    if bytes <= BLOCK {
        return Ok(());
    }
    let blocks = others.map(blocks).fold(blocks(bytes), usize::saturating_add);
    limits::size("the data of the user's sessions", blocks.saturating_mul(BLOCK), ACCOUNT_BYTES)
}

fn blocks(bytes: usize) -> usize {
    bytes.div_ceil(BLOCK).max(1)
}

fn json(value: &(impl Serialize + ?Sized)) -> Result<Box<RawValue>> {
    let value = to_raw_value(value)?;
    limits::nesting(&value)?;
    Ok(value)
}
