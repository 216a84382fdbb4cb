//! Bans: they end a user's sessions and block login.

use super::edit::Account;
use super::event::EventKind;
use super::fields::Fields;
use super::plan::{Context, Decision};
use super::record::StoredBan;
use crate::error::Result;
use crate::reason::{Ban, Reason};
use crate::time::Millis;

pub(crate) fn ban(
    fields: Fields,
    (user, span, message): (&str, Option<Millis>, Option<&str>),
    cx: &Context,
) -> Result<Decision<Ban>> {
    let Some(mut account) = Account::open(&fields, cx)? else {
        return Ok(Decision::ReadAllHeads);
    };
    account.meta.user = Some(user.to_owned());
    let until = span.map(|span| cx.now.saturating_add(span));
    let ban = account.meta.ban.insert(StoredBan { until, message: message.map(str::to_owned) });
    let ban = ban.public();
    account.tell(EventKind::UserBanned, None, cx.operator(), cx.now);
    for id in account.live.keys().copied().collect::<Vec<_>>() {
        account.end(id, Reason::Banned, message, cx.operator());
    }
    account.plan.revokes = true;
    Ok(Decision::Commit(account.finish(), ban))
}

/// Gives whether there was a ban to lift.
pub(crate) fn unban(fields: Fields, cx: &Context) -> Result<Decision<bool>> {
    let Some(mut account) = Account::open(&fields, cx)? else {
        return Ok(Decision::ReadAllHeads);
    };
    if account.meta.ban.take().is_none() {
        return Ok(Decision::Done(false));
    }
    account.tell(EventKind::UserUnbanned, None, cx.operator(), cx.now);
    Ok(Decision::Commit(account.finish(), true))
}
