//! One user's operations, sorted by what they are about.

use std::collections::BTreeMap;

use handstamp::Limit;

use crate::history::{Call, Operation, Outcome, User, limit_of};

pub(super) struct Account<'a> {
    pub limit: Limit,
    /// Logins, kicks of all sessions, bans and unbans.
    pub changes: Vec<&'a Operation>,
    pub lists: Vec<(&'a Operation, &'a [u64])>,
    /// Those whose login was acknowledged: nobody holds a token of any other.
    pub sessions: BTreeMap<u64, Session<'a>>,
}

pub(super) struct Session<'a> {
    pub id: u64,
    pub login: &'a Operation,
    /// Every call with one of its tickets.
    pub calls: Vec<&'a Operation>,
    /// Those that are rotations, logouts and kicks.
    pub changes: Vec<&'a Operation>,
    /// Of the calls that found one of its tokens to work, the last to begin.
    pub last_use: Option<&'a Operation>,
}

impl<'a> Account<'a> {
    pub fn new(user: User, operations: &[&'a Operation]) -> Self {
        let logins = operations.iter().filter(|operation| operation.call == Call::Login);
        let sessions = logins.filter_map(|&login| {
            let id = login.issued()?.session;
            Some((id, Session { id, login, calls: vec![], changes: vec![], last_use: None }))
        });
        let (limit, sessions) = (limit_of(user), sessions.collect());
        let mut account = Self { limit, changes: vec![], lists: vec![], sessions };
        for &operation in operations {
            match (operation.call.ticket(), &operation.outcome) {
                (Some(ticket), _) => {
                    account.sessions.entry(ticket.session).and_modify(|one| one.add(operation));
                }
                (None, Outcome::Listed(listed)) => account.lists.push((operation, listed)),
                (None, _) if operation.call == Call::List => {}
                (None, _) => account.changes.push(operation),
            }
        }
        account
    }

    pub fn all(&self, call: Call) -> impl Iterator<Item = &'a Operation> {
        self.changes.iter().copied().filter(move |change| change.call == call)
    }
}

impl<'a> Session<'a> {
    /// The login or rotation that gave out this token.
    pub fn issuer(&self, token: u64) -> &'a Operation {
        let issues = |change: &&Operation| change.issued().is_some_and(|new| new.token == token);
        self.changes.iter().copied().find(issues).unwrap_or(self.login)
    }

    fn add(&mut self, call: &'a Operation) {
        self.calls.push(call);
        if !matches!(call.call, Call::Check(_) | Call::Write(..)) {
            self.changes.push(call);
        }
        if call.accepted().is_some() && self.last_use.is_none_or(|last| last.began < call.began) {
            self.last_use = Some(call);
        }
    }
}
