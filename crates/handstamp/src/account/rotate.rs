//! A new token for the same session.

use super::check::check;
use super::event::{Event, EventKind};
use super::fields::{Field, Fields};
use super::info::SessionInfo;
use super::plan::{Context, Decision};
use super::record::{Earlier, Grace, Head, Meta, encode};
use super::renew::SessionEdit;
use crate::error::Result;
use crate::time::Millis;
use crate::token::Token;

/// Older secrets read as unknown.
const MAX_EARLIER: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Rotation {
    /// Every earlier token stops working at once.
    Now { reauthenticated: bool },
    /// Only if the token is `every` old. It works until `grace` after the new one's first use.
    Periodic { every: Millis, grace: Millis },
}

pub(crate) fn is_due(head: &Head, every: Millis, now: Millis) -> bool {
    let issued = head.earlier.first().map_or(head.created, |earlier| earlier.at);
    now.saturating_sub(issued) >= every
}

/// The outcome has `new` as its secret unless a periodic rotation was not due.
pub(crate) fn rotate(
    fields: Fields,
    (old, new): (&Token, &Token),
    rotation: Rotation,
    cx: &Context,
) -> Result<Decision<SessionInfo>> {
    let stored = check(fields, old, cx.now)?;
    if matches!(rotation, Rotation::Periodic { every, .. } if !is_due(&stored.head, every, cx.now))
    {
        return Ok(Decision::Done(SessionInfo::new(stored, cx.now)));
    }
    let meta = Meta::decode(stored.source.get(&Field::Account))?;
    let mut edit = SessionEdit::new(stored, old, cx);
    let head = &mut edit.stored.head;
    let retired = std::mem::replace(&mut head.secret, new.digest());
    head.earlier.insert(0, Earlier { secret: retired, at: cx.now, grace: None });
    match rotation {
        Rotation::Now { reauthenticated } => {
            head.earlier.iter_mut().for_each(|earlier| earlier.grace = None);
            head.authenticated = reauthenticated.then_some(cx.now).or(head.authenticated);
        }
        Rotation::Periodic { grace, .. } => {
            // If the caller never got the last new token, whoever uses that one is someone else.
            head.earlier[0].grace = Some(Grace::Until(cx.now.saturating_add(grace)));
            let secret = old.digest();
            head.earlier.retain(|earlier| earlier.secret != secret);
            let grace = Some(Grace::Pending(grace));
            head.earlier.insert(0, Earlier { secret, at: cx.now, grace });
        }
    }
    head.earlier.truncate(MAX_EARLIER);

    // An ending that read the old secret must read again, or its reason would be lost.
    edit.plan.guard(&edit.stored.source, Field::Account);
    if let Some(mut meta) = meta {
        meta.version = cx.version;
        edit.rewrite(Field::Account, encode(&meta));
    }
    if let Some(user) = &edit.stored.user {
        let (kind, id) = (EventKind::SessionRotated, Some(old.session));
        edit.plan.events.push(Event::new(kind, user, id, cx.user(), cx.now));
    }
    Ok(edit.finish())
}
