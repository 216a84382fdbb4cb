//! Promise 1: nothing that begins after an ending has returned finds the session alive.

use handstamp::Limit;

use super::account::{Account, Session};
use super::judge::{Judge, Promise::EndedIsFinal};
use crate::clock::{Micros, SECOND};
use crate::history::{Call, Operation};

/// A logout with a rotated token ends the session within this time and this many rotations.
const ROTATED_LOGOUT: (Micros, usize) = (55 * SECOND, 8);

struct Ending<'a> {
    by: &'a Operation,
    /// The one token that it ends, if not the whole session.
    only: Option<u64>,
    /// A write that revokes nothing, and without which it ends nothing.
    rests_on: Option<&'a Operation>,
}

pub(super) fn check_session<'a>(
    account: &Account<'a>,
    session: &Session<'a>,
    judge: &mut Judge<'a>,
) {
    let mut endings = from_outside(account, session);
    endings.extend(from_inside(session));
    // Those that cannot be excused come first.
    endings.sort_by_key(|ending| (ending.rests_on.is_some(), ending.by.ended));

    let uses = session.calls.iter().filter_map(|&call| Some((call, Some(call.accepted()?.token))));
    let lists = account.lists.iter().filter(|(_, listed)| listed.contains(&session.id));
    for (witness, token) in uses.chain(lists.map(|(list, _)| (*list, None))) {
        let broken = endings.iter().find(|ending| {
            ending.by.ended < witness.began
                && (ending.only.is_none() || ending.only == token)
                && !ending.rests_on.is_some_and(|write| judge.allows_loss(write, witness))
        });
        if let Some(ending) = broken {
            let what = "a session was alive after its ending had returned";
            judge.object(EndedIsFinal, what, &[session.login, ending.by, witness]);
        }
    }
}

pub(super) fn check_bans<'a>(account: &Account<'a>, judge: &mut Judge<'a>) {
    for ban in account.all(Call::Ban).filter(|ban| ban.is_acknowledged()) {
        for login in account.sessions.values().map(|session| session.login) {
            if ban.ended < login.began && stands(account, ban, login) {
                judge.object(EndedIsFinal, "a banned user logged in", &[ban, login]);
            }
        }
    }
}

fn from_outside<'a>(account: &Account<'a>, session: &Session<'a>) -> Vec<Ending<'a>> {
    let ending = |by: &'a Operation| {
        let is_later = session.login.ended < by.began;
        let rests_on = match by.call {
            Call::KickAll | Call::Ban if is_later => None,
            // The login came first, or it would have been refused.
            Call::Ban if stands(account, by, session.login) => None,
            Call::Login if by.replaced().contains(&session.id) => None,
            Call::Login if is_later && account.limit == Limit::evict(1) => Some(by),
            _ => return None,
        };
        Some(Ending { by, only: None, rests_on })
    };
    account.changes.iter().copied().filter(|by| by.is_acknowledged()).filter_map(ending).collect()
}

fn from_inside<'a>(session: &Session<'a>) -> Vec<Ending<'a>> {
    let mut endings = Vec::new();
    for &by in session.changes.iter().filter(|by| by.is_acknowledged()) {
        match by.call {
            Call::KickSession(_) => endings.push(Ending { by, only: None, rests_on: None }),
            Call::Rotate(old) => {
                endings.push(Ending { by, only: Some(old.token), rests_on: Some(by) });
            }
            Call::Logout(ticket) => {
                endings.push(Ending { by, only: Some(ticket.token), rests_on: None });
                let issuer = session.issuer(ticket.token);
                if is_still_known(session, issuer, by) {
                    let rests_on = (issuer.call != Call::Login).then_some(issuer);
                    endings.push(Ending { by, only: None, rests_on });
                }
            }
            _ => {}
        }
    }
    endings
}

/// Whether the token from `issuer` is sure to be recent enough for `logout` to end its session.
fn is_still_known(session: &Session<'_>, issuer: &Operation, logout: &Operation) -> bool {
    let since = session.changes.iter().filter(|change| {
        matches!(change.call, Call::Rotate(_))
            && !change.is_refused()
            && issuer.began < change.began
            && change.began < logout.ended
    });
    since.clone().count() <= ROTATED_LOGOUT.1
        && since.into_iter().all(|rotation| logout.ended - rotation.began < ROTATED_LOGOUT.0)
}

/// Whether no unban can have come between the two.
fn stands(account: &Account<'_>, ban: &Operation, login: &Operation) -> bool {
    !account
        .all(Call::Unban)
        .any(|unban| ban.began <= unban.settled() && unban.began <= login.ended)
}
