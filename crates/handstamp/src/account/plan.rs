//! What a rule is given, and what it gives back.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::event::Event;
use super::fields::{Field, Fields};
use crate::text::Version;
use crate::time::{MINUTE, Millis};

/// The clock and the dice, read before a rule runs.
#[derive(Clone, Debug)]
pub(crate) struct Context {
    pub(crate) now: Millis,
    /// For whatever this commit gives a new version.
    pub(crate) version: Version,
    /// Uniform in `0..1`.
    pub(crate) dice: f64,
    /// Who is acting, if the caller said.
    pub(crate) actor: Option<Arc<str>>,
}

impl Context {
    pub(crate) const MAX_JITTER: Millis = 5 * MINUTE;

    pub(crate) fn jitter(&self, max: Millis) -> Millis {
        (max.min(Self::MAX_JITTER) as f64 * self.dice) as Millis
    }

    /// Who did what users do for themselves: login, logout and rotation.
    pub(crate) fn user(&self) -> &str {
        self.actor.as_deref().unwrap_or("user")
    }

    /// Who did what is done to users: kicks and bans.
    pub(crate) fn operator(&self) -> &str {
        self.actor.as_deref().unwrap_or("application")
    }
}

#[derive(Debug)]
pub(crate) enum Decision<T> {
    /// The outcome holds if the plan commits.
    Commit(Plan, T),
    /// There is nothing to write.
    Done(T),
    /// The rule was given one session and needs the heads of all.
    ReadAllHeads,
}

/// One atomic change to one record.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// The record must not exist.
    pub(crate) creates: bool,
    /// These fields must still hold these values; an empty value stands for no field.
    pub(crate) guards: Vec<(Field, Vec<u8>)>,
    /// The plan is void from this moment: the session that it extends will have ended.
    pub(crate) void_at: Option<Millis>,
    /// `None` removes the field.
    pub(crate) writes: BTreeMap<Field, Option<Vec<u8>>>,
    pub(crate) expiry: Expiry,
    pub(crate) events: Vec<Event>,
    /// A cached answer could be wrong after it.
    pub(crate) recalls: bool,
    /// It takes access away, so a failover must not undo it.
    pub(crate) revokes: bool,
    /// It ends a session or brings its end nearer, which watchers want to know.
    pub(crate) wakes: bool,
    /// It stores something new, so a full store may refuse it.
    pub(crate) grows: bool,
}

impl Plan {
    /// Also when it creates the record: what is cached may be of one that was evicted.
    pub(crate) fn outdates_caches(&self) -> bool {
        self.recalls || self.creates
    }

    /// Commits only if `field` is still as it was read.
    pub(crate) fn guard(&mut self, read: &Fields, field: Field) {
        let value = read.get(&field).unwrap_or_default().to_vec();
        self.guards.push((field, value));
    }
}

/// What becomes of the record's time to live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expiry {
    /// Exactly then. Only for a plan that knows all that the record will hold.
    At(Millis),
    /// Then or later. Never gives a time to a record that has none.
    NotBefore(Millis),
    Never,
}

/// Leaves it as it is.
impl Default for Expiry {
    fn default() -> Self {
        Self::NotBefore(0)
    }
}
