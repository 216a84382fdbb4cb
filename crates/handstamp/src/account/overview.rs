//! An account as lists and the sweeper see it.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::edit::Account;
use super::fields::Fields;
use super::info::SessionInfo;
use super::plan::{Context, Decision};
use crate::error::Result;
use crate::reason::{Ban, Reason};
use crate::time::timestamp;

/// All of one user's login state, without the sessions' data.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AccountInfo {
    /// `None` for a guest.
    pub user_id: Option<String>,
    /// The live sessions, oldest first.
    pub sessions: Vec<SessionInfo>,
    /// The sessions that ended recently, newest first.
    pub ended: Vec<EndedSession>,
    /// The ban in force.
    pub ban: Option<Ban>,
}

/// Why a recent session ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EndedSession {
    /// Its public id.
    pub id: String,
    /// Its device type.
    pub device: Option<String>,
    /// Why.
    pub reason: Reason,
    /// What the kick or the ban said.
    pub message: Option<String>,
    /// Who did it, as in [`Event::by`](crate::Event::by).
    pub by: Option<String>,
    /// When.
    pub at: Timestamp,
}

/// The account, and whether [`tidy`] has something to announce.
pub(crate) fn overview(fields: &Fields, cx: &Context) -> Result<(AccountInfo, bool)> {
    let Some(mut account) = Account::open(fields, cx)? else {
        return Ok((AccountInfo::default(), false));
    };
    let describe = account.describer();
    let live = std::mem::take(&mut account.live).into_iter();
    let mut sessions: Vec<_> =
        live.map(|(id, head)| SessionInfo::new(describe(id, head), cx.now)).collect();
    sessions.sort_by_key(|session| session.stored.head.created);
    let ended = account.ended.into_iter().map(|(id, left)| EndedSession {
        id: id.to_string(),
        device: left.device,
        reason: left.ended,
        message: left.message,
        by: left.by,
        at: timestamp(left.at),
    });
    let mut ended: Vec<_> = ended.collect();
    ended.sort_by_key(|session| Reverse(session.at));
    let ban = account.meta.ban.map(|ban| ban.public());
    let info = AccountInfo { user_id: account.meta.user, sessions, ended, ban };
    Ok((info, !account.plan.events.is_empty()))
}

/// Ends the sessions that ran out and clears a lapsed ban.
pub(crate) fn tidy(fields: Fields, cx: &Context) -> Result<Decision<()>> {
    Ok(match Account::open(&fields, cx)? {
        None => Decision::ReadAllHeads,
        Some(account) if account.plan.events.is_empty() => Decision::Done(()),
        Some(account) => Decision::Commit(account.finish(), ()),
    })
}
