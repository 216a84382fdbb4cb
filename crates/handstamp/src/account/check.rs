//! Whether a token works, and if not, why.

use super::fields::{Field, Fields};
use super::info::Stored;
use super::record::{Grace, Head, Meta, Tombstone, decode, decode_raw, same_secret};
use crate::error::Result;
use crate::reason::{NoSession, Reason};
use crate::text::{Digest, SessionId};
use crate::time::{Millis, timestamp};
use crate::token::Token;

/// The live session that `token` opens, or [`Error::NoSession`](crate::Error::NoSession).
pub(crate) fn check(fields: Fields, token: &Token, now: Millis) -> Result<Stored> {
    check_secret(fields, token.session, &token.digest(), now)
}

/// [`check`], for a caller that has the token's digest at hand.
pub(crate) fn check_secret(
    fields: Fields,
    id: SessionId,
    secret: &Digest,
    now: Millis,
) -> Result<Stored> {
    match find(fields, id)? {
        Found::Head(stored) => {
            admit(&stored.head, stored.is_guest(), secret, now)?;
            Ok(stored)
        }
        Found::Ended(left) if left.secrets.iter().any(|kept| same_secret(kept, secret)) => {
            Err(left.answer(now).into())
        }
        _ => Err(Reason::Unknown.into()),
    }
}

/// The live session with this public id, for callers that need no token.
pub(crate) fn look_up(fields: Fields, id: SessionId, now: Millis) -> Result<Stored> {
    match find(fields, id)? {
        Found::Head(stored) => {
            in_time(&stored.head, stored.is_guest(), now)?;
            Ok(stored)
        }
        Found::Ended(left) => Err(left.answer(now).into()),
        Found::Nothing => Err(Reason::Unknown.into()),
    }
}

/// Whether `secret` opens this head now. A wrong secret learns nothing.
pub(crate) fn admit(
    head: &Head,
    guest: bool,
    secret: &Digest,
    now: Millis,
) -> Result<(), NoSession> {
    if same_secret(&head.secret, secret) {
        return in_time(head, guest, now);
    }
    let earlier = head.earlier.iter().find(|earlier| same_secret(&earlier.secret, secret));
    let earlier = earlier.ok_or(Reason::Unknown)?;
    in_time(head, guest, now)?;
    let (reason, at) = match earlier.grace {
        None => (Reason::Rotated, earlier.at),
        Some(Grace::Until(end)) if now >= end => (Reason::Stolen, now),
        Some(_) => return Ok(()),
    };
    Err(NoSession { reason, message: None, at: Some(timestamp(at)) })
}

fn in_time(head: &Head, guest: bool, now: Millis) -> Result<(), NoSession> {
    if now < head.deadline() { Ok(()) } else { Err(head.timed_out(guest).answer(now)) }
}

enum Found {
    Head(Stored),
    Ended(Tombstone),
    /// No such session, or a corrupt one.
    Nothing,
}

fn find(mut fields: Fields, id: SessionId) -> Result<Found> {
    let Some(meta) = Meta::decode(fields.get(&Field::Account))? else {
        return Ok(Found::Nothing);
    };
    let entry = fields.get(&Field::Session(id));
    let Some(head) = decode::<Head>(entry) else {
        return Ok(decode(entry).map_or(Found::Nothing, Found::Ended));
    };
    let profile = fields.take(&Field::Profile).map(decode_raw);
    let data = fields.take(&Field::Data(id)).map(decode_raw);
    let data = data.map(|data| data.filter(|data| data.get().starts_with('{')));
    if matches!(profile, Some(None)) || matches!(data, Some(None)) {
        return Ok(Found::Nothing);
    }
    let (profile, data) = (profile.flatten().map(Into::into), data.flatten());
    Ok(Found::Head(Stored { id, user: meta.user, head, profile, data, source: fields }))
}
