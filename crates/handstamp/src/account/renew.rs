//! Changes to one session's head: renewal and new timeouts.

use super::check::check;
use super::edit::padded;
use super::fields::{Field, Fields};
use super::info::{SessionInfo, Stored};
use super::plan::{Context, Decision, Expiry, Plan};
use super::record::{Grace, Head, encode};
use crate::error::Result;
use crate::text::Digest;
use crate::time::{MINUTE, Millis};
use crate::token::Token;

/// Whether a use of the session with this secret has to be written down.
pub(crate) fn is_due(head: &Head, secret: &Digest, now: Millis) -> bool {
    let interval = head.idle.map_or(MINUTE, |idle| (idle / 30).min(MINUTE));
    now.saturating_sub(head.seen) > interval || starts_grace(head, secret)
}

pub(crate) fn renew(fields: Fields, token: &Token, cx: &Context) -> Result<Decision<SessionInfo>> {
    let stored = check(fields, token, cx.now)?;
    if !is_due(&stored.head, &token.digest(), cx.now) {
        return Ok(Decision::Done(SessionInfo::new(stored, cx.now)));
    }
    let plan = renewal(&stored, token, cx);
    Ok(Decision::Commit(plan, SessionInfo::used(stored, cx.now)))
}

/// Notes a use of a session that `token` was found to open. It recalls nothing, since a cached
/// answer with an earlier deadline is still right.
pub(crate) fn renewal(stored: &Stored, token: &Token, cx: &Context) -> Plan {
    let (mut plan, mut head) = (while_unchanged(stored), stored.head.clone());
    note_use(&mut head, token, cx.now);
    plan.writes.insert(Field::Session(stored.id), Some(encode(&head)));
    Plan { expiry: covering(&head, stored.is_guest(), cx), ..plan }
}

/// Gives the session another idle timeout, or another lifetime counted from its start.
pub(crate) fn set_timeouts(
    fields: Fields,
    token: &Token,
    (idle, lifetime): (Option<Option<Millis>>, Option<Millis>),
    cx: &Context,
) -> Result<Decision<SessionInfo>> {
    let mut edit = SessionEdit::new(check(fields, token, cx.now)?, token, cx);
    let head = &mut edit.stored.head;
    head.idle = idle.unwrap_or(head.idle);
    if let Some(lifetime) = lifetime {
        // One that is already over ends the session now, so that the reason is kept from now.
        head.until = head.created.saturating_add(lifetime).max(cx.now);
    }
    edit.plan.wakes = true;
    Ok(edit.finish())
}

/// One live session, open for change. Any change counts as a use.
pub(super) struct SessionEdit<'a> {
    cx: &'a Context,
    pub(super) stored: Stored,
    pub(super) plan: Plan,
}

impl<'a> SessionEdit<'a> {
    pub(super) fn new(mut stored: Stored, token: &Token, cx: &'a Context) -> Self {
        let plan = Plan { recalls: true, ..while_unchanged(&stored) };
        note_use(&mut stored.head, token, cx.now);
        Self { cx, stored, plan }
    }

    /// Writes a field that later writes may guard.
    pub(super) fn rewrite(&mut self, field: Field, value: Vec<u8>) {
        self.stored.source.take(&field);
        self.stored.source.values.push((field.clone(), value.clone()));
        self.plan.writes.insert(field, Some(value));
    }

    pub(super) fn finish(mut self) -> Decision<SessionInfo> {
        self.rewrite(Field::Session(self.stored.id), encode(&self.stored.head));
        self.plan.expiry = covering(&self.stored.head, self.stored.is_guest(), self.cx);
        Decision::Commit(self.plan, SessionInfo::new(self.stored, self.cx.now))
    }
}

/// An empty plan that holds only while the session is live and its head is as it was read.
fn while_unchanged(stored: &Stored) -> Plan {
    let mut plan = Plan { void_at: Some(stored.head.deadline()), ..Plan::default() };
    plan.guard(&stored.source, Field::Session(stored.id));
    plan
}

fn note_use(head: &mut Head, token: &Token, now: Millis) {
    head.seen = head.seen.max(now);
    if !head.earlier.is_empty() && starts_grace(head, &token.digest()) {
        for earlier in &mut head.earlier {
            if let Some(Grace::Pending(span)) = earlier.grace {
                earlier.grace = Some(Grace::Until(now.saturating_add(span)));
            }
        }
    }
}

fn covering(head: &Head, guest: bool, cx: &Context) -> Expiry {
    Expiry::NotBefore(padded(head.needed_until(guest), guest, cx))
}

/// The first use of a periodically rotated token shows that the client has it.
fn starts_grace(head: &Head, secret: &Digest) -> bool {
    head.earlier.iter().any(|earlier| matches!(earlier.grace, Some(Grace::Pending(_))))
        && head.secret == *secret
}
