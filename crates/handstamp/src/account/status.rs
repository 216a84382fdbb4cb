//! The record that an app's instances share: who sweeps, what the last sweep counted, and which
//! settings are in use.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fields::{Field, Fields};
use super::overview::AccountInfo;
use super::plan::{Context, Decision, Expiry, Plan};
use super::record::{decode, encode};
use crate::text::{Digest, HandleId};
use crate::time::{MINUTE, Millis, timestamp};

/// How long the sweeper's turn lasts unless it is claimed again.
pub(crate) const TURN: Millis = 6000;
const KEEP: Millis = 60 * MINUTE;
/// Clients choose device types, so there may be any number.
const MAX_DEVICE_TYPES: usize = 32;
/// How long a note of settings stands unless it is written again.
pub(crate) const NOTE_LASTS: Millis = MINUTE;
/// Two already show that instances disagree.
const MAX_NOTES: usize = 16;
const NOTE_PREFIX: &str = "settings:";

/// Who was online during the last sweep.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Census {
    /// When the sweep ended.
    pub at: Timestamp,
    /// Users with a live session.
    pub users: u64,
    /// Their sessions.
    pub sessions: u64,
    /// Those sessions by device type, for the first 32 types. No type is the empty string.
    pub devices: BTreeMap<String, u64>,
    /// Guests' sessions.
    pub guests: u64,
    /// Users under a ban.
    pub bans: u64,
}

impl Census {
    pub(crate) fn count(&mut self, account: &AccountInfo) {
        let sessions = account.sessions.len() as u64;
        if account.user_id.is_none() {
            self.guests += sessions;
            return;
        }
        self.users += sessions.min(1);
        self.sessions += sessions;
        self.bans += u64::from(account.ban.is_some());
        for device in account.sessions.iter().map(|session| session.device().unwrap_or_default()) {
            if let Some(count) = self.devices.get_mut(device) {
                *count += 1;
            } else if self.devices.len() < MAX_DEVICE_TYPES {
                self.devices.insert(device.to_owned(), 1);
            }
        }
    }
}

/// Settings that one or more instances run with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SettingsInUse {
    /// Each value as JSON, by its setting's name. An instance with no [`Web`](crate::Web) has no
    /// cookie settings.
    pub values: BTreeMap<String, String>,
    /// The program and process that last said so.
    pub by: String,
    /// When.
    pub at: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Turn {
    holder: HandleId,
    until: Millis,
}

/// Takes or prolongs the turn to sweep, and gives whether `holder` has it.
pub(crate) fn claim_turn(fields: &Fields, holder: HandleId, cx: &Context) -> Decision<bool> {
    let field = named("sweeper");
    if decode::<Turn>(fields.get(&field))
        .is_some_and(|turn| turn.holder != holder && cx.now < turn.until)
    {
        return Decision::Done(false);
    }
    let mut plan = write(field.clone(), &Turn { holder, until: cx.now.saturating_add(TURN) }, cx);
    plan.guard(fields, field);
    Decision::Commit(plan, true)
}

pub(crate) fn publish(census: &Census, cx: &Context) -> Decision<()> {
    Decision::Commit(write(named("census"), census, cx), ())
}

pub(crate) fn census(fields: &Fields) -> Option<Census> {
    decode(fields.get(&named("census")))
}

/// Instances that agree write the same field, so the record does not grow with their number.
pub(crate) fn note_settings(
    fields: &Fields,
    values: &BTreeMap<String, String>,
    by: &str,
    cx: &Context,
) -> Decision<()> {
    let own = named(&format!("{NOTE_PREFIX}{}", Digest::of(encode(values))));
    let others = notes(fields, cx.now).filter(|(field, _)| **field != own);
    let (standing, lapsed): (Vec<_>, Vec<_>) = others.partition(|(_, note)| note.is_some());
    if standing.len() >= MAX_NOTES {
        return Decision::Done(());
    }
    let note = SettingsInUse { values: values.clone(), by: by.to_owned(), at: timestamp(cx.now) };
    let mut plan = write(own, &note, cx);
    // Unguarded: a note that was renewed just now comes back with its instance's next.
    plan.writes.extend(lapsed.into_iter().map(|(field, _)| (field.clone(), None)));
    Decision::Commit(plan, ())
}

pub(crate) fn settings_in_use(fields: &Fields, now: Millis) -> Vec<SettingsInUse> {
    notes(fields, now).filter_map(|(_, note)| note).collect()
}

/// Each note's field, with the note if it still stands.
fn notes(fields: &Fields, now: Millis) -> impl Iterator<Item = (&Field, Option<SettingsInUse>)> {
    let is_note = |field: &Field| matches!(field, Field::Named(it) if it.starts_with(NOTE_PREFIX));
    let stands = move |note: &SettingsInUse| now < note.at.as_millisecond() + NOTE_LASTS;
    let found = fields.values.iter().filter(move |(field, _)| is_note(field));
    found.map(move |(field, value)| (field, decode(Some(value)).filter(stands)))
}

fn write(field: Field, value: &impl Serialize, cx: &Context) -> Plan {
    let writes = [(field, Some(encode(value)))].into();
    Plan { writes, expiry: Expiry::At(cx.now.saturating_add(KEEP)), ..Plan::default() }
}

fn named(name: &str) -> Field {
    Field::Named(name.to_owned())
}
