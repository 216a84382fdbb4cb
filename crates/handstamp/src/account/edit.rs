//! A whole account, open for change. Every rule that adds or ends sessions goes through here.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::value::RawValue;

use super::event::{Event, EventKind};
use super::fields::{Field, Fields};
use super::info::Stored;
use super::plan::{Context, Expiry, Plan};
use super::record::{Head, Meta, Tombstone, decode, encode, same_secret};
use crate::error::Result;
use crate::reason::Reason;
use crate::text::{Digest, SessionId};
use crate::time::Millis;
use crate::token::Token;

const MAX_TOMBSTONES: usize = 128;
const BY_EXPIRY: &str = "expiry";

pub(super) struct Account<'a> {
    cx: &'a Context,
    pub(super) meta: Meta,
    pub(super) live: BTreeMap<SessionId, Head>,
    pub(super) ended: BTreeMap<SessionId, Tombstone>,
    pub(super) profile: Option<&'a RawValue>,
    pub(super) plan: Plan,
    /// Whether a record of ours was there.
    exists: bool,
}

impl<'a> Account<'a> {
    /// Decodes the account and plans the removal of all that is dead or corrupt, since a late
    /// renewal could revive a head that stayed. `None` if `fields` may not hold every head.
    pub(super) fn open(fields: &'a Fields, cx: &'a Context) -> Result<Option<Self>> {
        let meta = Meta::decode(fields.get(&Field::Account))?;
        let has_session = fields.values.iter().any(|(name, _)| matches!(name, Field::Session(_)));
        let only_session = has_session && meta.as_ref().is_some_and(|meta| !meta.many);
        if !fields.all_heads && !only_session {
            return Ok(None);
        }
        let mut account = Self {
            cx,
            exists: meta.is_some(),
            meta: meta.unwrap_or_else(|| Meta::new(cx.version)),
            live: BTreeMap::new(),
            ended: BTreeMap::new(),
            profile: decode(fields.get(&Field::Profile)),
            plan: Plan::default(),
        };
        account.plan.creates = fields.values.is_empty();
        if !account.plan.creates {
            account.plan.recalls = true;
            account.plan.guard(fields, Field::Account);
        }
        let bad_profile = account.profile.is_none() && fields.get(&Field::Profile).is_some();
        for (field, value) in &fields.values {
            if let Field::Session(id) = field {
                account.load(*id, value);
            }
        }
        if bad_profile || account.live.is_empty() && account.profile.take().is_some() {
            account.plan.writes.insert(Field::Profile, None);
        }
        let lapsed = account.meta.ban.as_ref().and_then(|ban| ban.until);
        if let Some(until) = lapsed.filter(|until| cx.now >= *until) {
            account.meta.ban = None;
            account.tell(EventKind::UserUnbanned, None, BY_EXPIRY, until);
        }
        Ok(Some(account))
    }

    pub(super) fn is_guest(&self) -> bool {
        self.meta.user.is_none()
    }

    /// Anyone can form a token that names an account. Only one that it issued may cause a write.
    pub(super) fn may_have_issued(&self, token: &Token) -> bool {
        let secret = token.digest();
        let is_ours = |kept: &Digest| same_secret(kept, &secret);
        match (self.live.get(&token.session), self.ended.get(&token.session)) {
            (Some(head), _) => head.secrets().any(|kept| is_ours(&kept)),
            (_, Some(left)) => left.secrets.iter().any(is_ours),
            // A large kick leaves no tombstone for some of the sessions that it ends.
            _ => self.ended.len() >= MAX_TOMBSTONES,
        }
    }

    pub(super) fn start(&mut self, id: SessionId, head: Head) {
        self.plan.writes.insert(Field::Session(id), Some(encode(&head)));
        self.live.insert(id, head);
        self.tell(EventKind::SessionStarted, Some(id), self.cx.user(), self.cx.now);
    }

    pub(super) fn end(&mut self, id: SessionId, reason: Reason, message: Option<&str>, by: &str) {
        if let Some(head) = self.live.remove(&id) {
            let mut left = head.tombstone(reason, self.cx.now, self.is_guest());
            left.message = message.map(str::to_owned);
            self.bury(id, left, by);
        }
    }

    pub(super) fn set_profile(&mut self, profile: &'a RawValue) {
        self.profile = Some(profile);
        self.plan.writes.insert(Field::Profile, Some(profile.get().into()));
    }

    pub(super) fn tell(&mut self, kind: EventKind, id: Option<SessionId>, by: &str, at: Millis) {
        let event = self.meta.user.as_deref().map(|user| Event::new(kind, user, id, by, at));
        self.plan.events.extend(event);
    }

    /// Makes live sessions of heads, without their data.
    pub(super) fn describer(&self) -> impl Fn(SessionId, Head) -> Stored + use<> {
        let profile: Option<Arc<RawValue>> = self.profile.map(|json| json.to_owned().into());
        let user = self.meta.user.clone();
        move |id, head| {
            let (user, profile) = (user.clone(), profile.clone());
            Stored { id, user, head, profile, data: None, source: Fields::default() }
        }
    }

    pub(super) fn finish(mut self) -> Plan {
        let excess = self.ended.len().saturating_sub(MAX_TOMBSTONES);
        if excess > 0 {
            let mut by_age: Vec<_> = self.ended.iter().map(|(id, left)| (left.at, *id)).collect();
            by_age.sort_unstable();
            by_age.into_iter().take(excess).for_each(|(_, id)| self.forget(id));
        }
        if self.live.is_empty() && self.profile.is_some() {
            self.plan.writes.insert(Field::Profile, None);
        }
        self.meta.version = self.cx.version;
        self.meta.many = self.live.len() + self.ended.len() > 1;
        self.plan.writes.insert(Field::Account, Some(encode(&self.meta)));
        self.plan.expiry = self.expiry();
        self.plan
    }

    fn expiry(&self) -> Expiry {
        // With no time to live, no `volatile-*` policy can evict the ban.
        if self.meta.ban.is_some() {
            return Expiry::Never;
        }
        let live = self.live.values().map(|head| head.needed_until(self.is_guest()));
        let needed = live.chain(self.ended.values().map(|left| left.keep)).max();
        let at = padded(needed.unwrap_or(self.cx.now), self.is_guest(), self.cx);
        // A head that this plan leaves alone may have been renewed since it was read.
        let written = |id: &SessionId| self.plan.writes.contains_key(&Field::Session(*id));
        if self.live.keys().all(written) { Expiry::At(at) } else { Expiry::NotBefore(at) }
    }

    fn load(&mut self, id: SessionId, value: &[u8]) {
        let value = Some(value).filter(|_| self.exists);
        if let Some(head) = decode::<Head>(value) {
            if self.cx.now < head.deadline() {
                self.live.insert(id, head);
            } else {
                self.plan.guards.push((Field::Session(id), value.unwrap_or_default().to_vec()));
                self.bury(id, head.timed_out(self.is_guest()), BY_EXPIRY);
            }
        } else if let Some(left) = decode::<Tombstone>(value).filter(|left| self.cx.now < left.keep)
        {
            self.ended.insert(id, left);
        } else {
            self.forget(id);
        }
    }

    fn bury(&mut self, id: SessionId, mut left: Tombstone, by: &str) {
        if let Some(user) = &self.meta.user {
            let event = Event::new(EventKind::SessionEnded, user, Some(id), by, left.at);
            self.plan.events.push(Event { reason: Some(left.ended), ..event });
        }
        self.plan.wakes = true;
        self.forget(id);
        if self.cx.now < left.keep {
            left.by = Some(by.to_owned());
            self.plan.writes.insert(Field::Session(id), Some(encode(&left)));
            self.ended.insert(id, left);
        }
    }

    fn forget(&mut self, id: SessionId) {
        self.ended.remove(&id);
        self.plan.writes.insert(Field::Session(id), None);
        self.plan.writes.insert(Field::Data(id), None);
    }
}

/// A record's end: users' are spread out, so that Redis does not expire a crowd at once.
pub(super) fn padded(needed: Millis, guest: bool, cx: &Context) -> Millis {
    needed.saturating_add(if guest { 0 } else { cx.jitter(Context::MAX_JITTER) })
}
