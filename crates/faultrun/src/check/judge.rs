//! Collects violations, and holds the one allowance: a failover may lose a write that revokes
//! nothing.

use std::collections::BTreeMap;

use crate::clock::{MILLISECOND, Micros, SECOND};
use crate::history::{Call, History, Operation, Strike};

/// How far a replica may be behind when its primary fails.
const REPLICATION_LAG: Micros = 250 * MILLISECOND;
/// How long after the announcement an instance may still write to the old primary.
const TIME_TO_FOLLOW: Micros = SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    EndedIsFinal = 1,
    EverySessionIsListed = 2,
    LimitsHold = 3,
    NoLostUpdate = 4,
    CannotTellIsNotLoggedOut = 5,
}

/// What a failover may lose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    /// One that replaced no session.
    Login,
    Write,
    Rotation,
    Unban,
    /// An ending that others had seen, but whose caller had no acknowledgement yet.
    UnacknowledgedEnding,
}

#[derive(Debug)]
pub struct Violation<'a> {
    pub promise: Promise,
    pub what: &'static str,
    /// When it showed.
    pub at: Micros,
    pub evidence: Vec<&'a Operation>,
}

#[derive(Debug)]
pub struct Verdict<'a> {
    /// Earliest first.
    pub violations: Vec<Violation<'a>>,
    /// How many operations the allowance took for lost.
    pub losses: BTreeMap<Loss, usize>,
}

pub(super) struct Judge<'a> {
    failovers: Vec<&'a Strike>,
    violations: Vec<Violation<'a>>,
    /// By address, since many witnesses miss one lost operation.
    lost: BTreeMap<*const Operation, Loss>,
}

impl<'a> Judge<'a> {
    pub fn new(history: &'a History) -> Self {
        let failovers = history.strikes.iter().filter(|strike| strike.failover.is_some());
        Self { failovers: failovers.collect(), violations: Vec::new(), lost: BTreeMap::new() }
    }

    /// The last of the evidence is the witness.
    pub fn object(&mut self, promise: Promise, what: &'static str, evidence: &[&'a Operation]) {
        let at = evidence.last().map_or(0, |witness| witness.began);
        self.violations.push(Violation { promise, what, at, evidence: evidence.to_vec() });
    }

    pub fn object_at(&mut self, promise: Promise, what: &'static str, at: Micros) {
        self.violations.push(Violation { promise, what, at, evidence: Vec::new() });
    }

    /// Whether a primary that was being replaced may have taken it.
    pub fn is_at_risk(&self, operation: &Operation) -> bool {
        self.failovers.iter().any(|strike| endangers(strike, operation))
    }

    /// Whether a failover may have lost an acknowledged write before `witness` missed it.
    pub fn allows_loss(&mut self, write: &Operation, witness: &Operation) -> bool {
        let loss = match write.call {
            Call::Login if write.replaced().is_empty() => Loss::Login,
            Call::Write(..) => Loss::Write,
            Call::Rotate(_) => Loss::Rotation,
            Call::Unban => Loss::Unban,
            _ => return false,
        };
        self.allows(loss, write, witness)
    }

    /// Whether a failover may have undone an ending before its caller was told of success.
    pub fn allows_undoing(&mut self, ending: &Operation, witness: &Operation) -> bool {
        if ending.is_acknowledged() && ending.ended < witness.began {
            return matches!(ending.call, Call::Rotate(_)) && self.allows_loss(ending, witness);
        }
        self.allows(Loss::UnacknowledgedEnding, ending, witness)
    }

    pub fn verdict(mut self) -> Verdict<'a> {
        self.violations.sort_by_key(|violation| violation.at);
        let mut losses = BTreeMap::new();
        self.lost.into_values().for_each(|loss| *losses.entry(loss).or_default() += 1);
        Verdict { violations: self.violations, losses }
    }

    fn allows(&mut self, loss: Loss, write: &Operation, witness: &Operation) -> bool {
        let explains = |strike: &&Strike| strike.began < witness.ended && endangers(strike, write);
        let allowed = self.failovers.iter().any(explains);
        if allowed {
            self.lost.insert(write, loss);
        }
        allowed
    }
}

fn endangers(strike: &Strike, write: &Operation) -> bool {
    strike.failover.as_ref().is_some_and(|failover| {
        failover.start() - REPLICATION_LAG <= write.settled()
            && write.began <= failover.end() + TIME_TO_FOLLOW
            && !strike.spared.contains(&write.user)
    })
}
