//! What happened in a run. Tokens and sessions appear only as fingerprints.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use handstamp::{Limit, Reason};
use serde::{Deserialize, Serialize};

use crate::clock::{Micros, SECOND};
use crate::fault::Fault;

pub const INSTANCES: usize = 3;
/// The instances' `store_deadline`.
pub const DEADLINE: Micros = SECOND;
/// The length of the library's read leases.
pub const LEASE: Micros = SECOND;

pub type User = u32;

/// The limit that all of a user's logins name.
pub fn limit_of(user: User) -> Limit {
    match user % 5 {
        0 | 1 => Limit::evict(1),
        2 => Limit::refuse(2),
        _ => Limit::evict(4),
    }
}

#[derive(Debug, Default)]
pub struct History {
    pub began: Micros,
    pub ended: Micros,
    pub operations: Vec<Operation>,
    /// In order, and one at a time.
    pub strikes: Vec<Strike>,
}

/// One call to the library.
#[derive(Clone, Debug)]
pub struct Operation {
    pub instance: usize,
    pub user: User,
    pub call: Call,
    pub outcome: Outcome,
    pub began: Micros,
    pub ended: Micros,
}

/// A token, and the session that it was issued for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    pub session: u64,
    pub token: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Call {
    Login,
    Check(Ticket),
    /// One change that sets this unique key and adds one to the session's count.
    Write(Ticket, u32),
    Rotate(Ticket),
    Logout(Ticket),
    KickSession(Ticket),
    KickAll,
    List,
    Ban,
    Unban,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Issued {
        ticket: Ticket,
        replaced: Vec<u64>,
    },
    Valid {
        data: Data,
        from_memory: bool,
    },
    Listed(Vec<u64>),
    Done,

    NoSession(Reason),
    Banned,
    LimitReached,

    Unavailable,
    Unconfirmed,
    /// The instance was killed during the call.
    Killed,
    /// Any other error.
    Unexpected(String),
}

/// A session's data.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Data {
    pub count: usize,
    /// Sorted.
    pub keys: Vec<u32>,
}

/// One fault, from its start until the next may come.
#[derive(Clone, Debug)]
pub struct Strike {
    pub fault: Fault,
    pub began: Micros,
    /// When what had failed was back, or a new primary was announced.
    pub restored: Micros,
    pub ended: Micros,
    /// The instance that was frozen until `restored`.
    pub frozen: Option<usize>,
    /// While a primary that was being replaced may have taken writes.
    pub failover: Option<RangeInclusive<Micros>>,
    /// Users whose accounts were on other primaries than the one that failed.
    pub spared: HashSet<User>,
}

impl Call {
    pub fn ticket(self) -> Option<Ticket> {
        match self {
            Self::Check(ticket)
            | Self::Write(ticket, _)
            | Self::Rotate(ticket)
            | Self::Logout(ticket)
            | Self::KickSession(ticket) => Some(ticket),
            _ => None,
        }
    }

    pub fn is_read(self) -> bool {
        matches!(self, Self::Check(_) | Self::List)
    }
}

impl Operation {
    pub fn is_acknowledged(&self) -> bool {
        use Outcome::{Done, Issued, Listed, Valid};
        matches!(self.outcome, Issued { .. } | Valid { .. } | Listed(_) | Done)
    }

    pub fn is_refused(&self) -> bool {
        matches!(self.outcome, Outcome::NoSession(_) | Outcome::Banned | Outcome::LimitReached)
    }

    /// Whether the caller cannot know if it took effect.
    pub fn is_in_doubt(&self) -> bool {
        !self.is_acknowledged() && !self.is_refused()
    }

    /// The last moment at which it may take effect: a commit can outlive a call that failed.
    pub fn settled(&self) -> Micros {
        self.ended + if self.is_in_doubt() { DEADLINE } else { 0 }
    }

    /// The ticket whose token it found to work.
    pub fn accepted(&self) -> Option<Ticket> {
        let works = matches!(self.outcome, Outcome::Valid { .. } | Outcome::Issued { .. });
        self.call.ticket().filter(|_| works)
    }

    pub fn issued(&self) -> Option<Ticket> {
        match self.outcome {
            Outcome::Issued { ticket, .. } => Some(ticket),
            _ => None,
        }
    }

    /// The sessions that a login ended to make room.
    pub fn replaced(&self) -> &[u64] {
        match &self.outcome {
            Outcome::Issued { replaced, .. } => replaced,
            _ => &[],
        }
    }

    pub fn is_from_memory(&self) -> bool {
        matches!(self.outcome, Outcome::Valid { from_memory: true, .. })
    }
}
