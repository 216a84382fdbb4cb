//! Promises 2 and 5: a session is missing from a list, or refused, only if something ended it.

use handstamp::{Overflow, Reason};

use super::account::{Account, Session};
use super::judge::Judge;
use super::judge::Promise::{self, CannotTellIsNotLoggedOut, EverySessionIsListed};
use crate::clock::{Micros, SECOND};
use crate::history::{Call, LEASE, Operation, Outcome};

/// A little under the minute for which the store remembers a logout.
const LOGOUT_MEMORY: Micros = 55 * SECOND;
/// How many rotated tokens the store remembers.
const ROTATION_MEMORY: usize = 8;

/// A call that found a session, or one token of it, gone.
struct Absence<'a> {
    witness: &'a Operation,
    promise: Promise,
    /// The write whose loss would explain it.
    issuer: &'a Operation,
    /// What may have ended it in the way that the witness saw.
    causes: Vec<&'a Operation>,
    last_use: Option<&'a Operation>,
}

pub(super) fn check_session<'a>(
    account: &Account<'a>,
    session: &Session<'a>,
    judge: &mut Judge<'a>,
) {
    let suspects = suspects(account, session, judge);
    let before = |witness: &'a Operation| {
        let earlier = move |cause: &&Operation| cause.began <= witness.ended;
        suspects.iter().copied().filter(earlier).filter(move |cause| !std::ptr::eq(*cause, witness))
    };
    for &(witness, listed) in &account.lists {
        if session.login.ended < witness.began && !listed.contains(&session.id) {
            let causes = before(witness).filter(|cause| !is_rotation(cause)).collect();
            let (issuer, last_use) = (session.login, session.last_use);
            Absence { witness, promise: EverySessionIsListed, issuer, causes, last_use }
                .judge(judge);
        }
    }

    let mut last_uses = std::collections::HashMap::new();
    for (call, ticket) in session.calls.iter().filter_map(|&call| Some((call, call.accepted()?))) {
        let last = last_uses.entry(ticket.token).or_insert(call);
        *last = std::cmp::max_by_key(*last, call, |one| one.began);
    }
    for &witness in &session.calls {
        let (Some(ticket), &Outcome::NoSession(reason)) = (witness.call.ticket(), &witness.outcome)
        else {
            continue;
        };
        let rotations = before(witness).filter(|cause| is_rotation(cause)).count();
        let causes = before(witness).filter(|cause| match (reason, cause.call) {
            (Reason::LoggedOut, Call::Logout(_))
            | (Reason::Kicked, Call::KickAll | Call::KickSession(_))
            | (Reason::Banned, Call::Ban)
            | (Reason::Replaced, Call::Login) => true,
            (Reason::Rotated, Call::Rotate(old)) => old == ticket,
            (Reason::Unknown, Call::Rotate(old)) => old == ticket && rotations > ROTATION_MEMORY,
            (Reason::Unknown, Call::Logout(_)) => witness.ended - cause.began > LOGOUT_MEMORY,
            _ => false,
        });
        let (issuer, last_use) =
            (session.issuer(ticket.token), last_uses.get(&ticket.token).copied());
        let promise = CannotTellIsNotLoggedOut;
        Absence { witness, promise, issuer, causes: causes.collect(), last_use }.judge(judge);
    }
}

/// A login is refused as banned only under a ban that no acknowledged unban has lifted.
pub(super) fn check_bans<'a>(account: &Account<'a>, judge: &mut Judge<'a>) {
    for login in account.all(Call::Login).filter(|login| login.outcome == Outcome::Banned) {
        let bans = account.all(Call::Ban).filter(|ban| ban.began <= login.ended);
        let Some(ban) = bans.max_by_key(|ban| ban.settled()) else {
            judge.object(CannotTellIsNotLoggedOut, "a user who was never banned was", &[login]);
            continue;
        };
        let lifted = account.all(Call::Unban).find(|unban| {
            unban.is_acknowledged()
                && ban.settled() < unban.began
                && unban.ended < login.began
                && !judge.allows_loss(unban, login)
        });
        if let Some(unban) = lifted {
            judge.object(
                CannotTellIsNotLoggedOut,
                "a ban outlived its unban",
                &[ban, unban, login],
            );
        }
    }
}

/// The calls that may have ended the session or one of its tokens.
fn suspects<'a>(
    account: &Account<'a>,
    session: &Session<'a>,
    judge: &Judge<'a>,
) -> Vec<&'a Operation> {
    let may_end = |change: &&Operation| {
        // Around a failover, a call may take effect on the old primary and get another answer
        // from the new one.
        let is_open = change.is_in_doubt() || judge.is_at_risk(change);
        match change.call {
            _ if change.settled() < session.login.began => false,
            _ if std::ptr::eq(*change, session.login) => false,
            Call::Unban => false,
            Call::Login if account.limit.overflow == Overflow::Refuse => false,
            Call::Login => is_open || change.replaced().contains(&session.id),
            _ => is_open || change.is_acknowledged(),
        }
    };
    account.changes.iter().chain(&session.changes).copied().filter(may_end).collect()
}

fn is_rotation(operation: &Operation) -> bool {
    matches!(operation.call, Call::Rotate(_))
}

impl<'a> Absence<'a> {
    fn judge(self, judge: &mut Judge<'a>) {
        let Self { witness, promise, issuer, causes, last_use } = self;
        if causes.is_empty() {
            if !judge.allows_loss(issuer, witness) {
                judge.object(promise, "a session was gone without a cause", &[issuer, witness]);
            }
        // Until an ending returns, other instances may still accept the token under a lease.
        } else if let Some(later) = last_use.filter(|later| witness.ended + LEASE < later.began)
            && !causes.iter().any(|cause| judge.allows_undoing(cause, later))
        {
            judge.object(
                promise,
                "a session was gone, and worked later",
                &[issuer, witness, later],
            );
        }
    }
}
