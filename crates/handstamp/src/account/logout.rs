//! Ending the session that a token belongs to.

use super::check::{admit, check};
use super::edit::Account;
use super::fields::{Field, Fields};
use super::info::Stored;
use super::plan::{Context, Decision};
use crate::error::{Error, Result};
use crate::reason::Reason;
use crate::time::MINUTE;
use crate::token::Token;

/// Logs out. A token that was just rotated will do, so that a logout wins a race with rotation.
/// A token that periodic rotation has retired ends the session as stolen.
pub(crate) fn logout(fields: Fields, token: &Token, cx: &Context) -> Result<Decision<()>> {
    let Some(mut account) = Account::open(&fields, cx)? else {
        return Ok(Decision::ReadAllHeads);
    };
    if !account.may_have_issued(token) {
        return Ok(Decision::Done(()));
    }
    let head = account.live.get(&token.session);
    let reason = head.and_then(|head| match admit(head, false, &token.digest(), cx.now) {
        Ok(()) => Some(Reason::LoggedOut),
        Err(none) if none.reason == Reason::Stolen => Some(Reason::Stolen),
        Err(none) => {
            none.at.filter(|at| cx.now - MINUTE < at.as_millisecond()).map(|_| Reason::LoggedOut)
        }
    });
    if let Some(reason) = reason {
        account.end(token.session, reason, None, cx.user());
    }
    // Even with nothing left to end: the ending that came first may not be everywhere yet.
    account.plan.revokes = true;
    Ok(Decision::Commit(account.finish(), ()))
}

/// Ends a guest that has logged in, and gives it as it was at that moment.
pub(crate) fn retire_guest(
    fields: Fields,
    token: &Token,
    cx: &Context,
) -> Result<Decision<Option<Stored>>> {
    let last = match check(fields.clone(), token, cx.now) {
        Err(Error::NoSession(_)) => return Ok(Decision::Done(None)),
        checked => checked?,
    };
    let Some(mut account) = Account::open(&fields, cx)? else {
        return Ok(Decision::ReadAllHeads);
    };
    account.plan.guard(&fields, Field::Session(token.session));
    account.end(token.session, Reason::Rotated, None, cx.user());
    Ok(Decision::Commit(account.finish(), Some(last)))
}
