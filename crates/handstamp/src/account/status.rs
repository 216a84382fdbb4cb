//! The record that an app's instances share: who sweeps, and what the last sweep counted.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fields::{Field, Fields};
use super::overview::AccountInfo;
use super::plan::{Context, Decision, Expiry, Plan};
use super::record::{decode, encode};
use crate::text::HandleId;
use crate::time::{MINUTE, Millis};

/// How long the sweeper's turn lasts unless it is claimed again.
pub(crate) const TURN: Millis = 6000;
const KEEP: Millis = 60 * MINUTE;
/// Clients choose device types, so there may be any number.
const MAX_DEVICE_TYPES: usize = 32;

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

fn write(field: Field, value: &impl Serialize, cx: &Context) -> Plan {
    let writes = [(field, Some(encode(value)))].into();
    Plan { writes, expiry: Expiry::At(cx.now.saturating_add(KEEP)), ..Plan::default() }
}

fn named(name: &str) -> Field {
    Field::Named(name.to_owned())
}
