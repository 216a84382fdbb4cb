//! Starting a session, for a user or a guest.

use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::check::{admit, check};
use super::data::{Change, fits_account};
use super::edit::Account;
use super::fields::{Field, Fields};
use super::info::{SessionInfo, Stored};
use super::key_list::KeyList;
use super::plan::{Context, Decision};
use super::record::Head;
use crate::duration::IdleTimeout;
use crate::error::{Error, Result};
use crate::limits;
use crate::reason::Reason;
use crate::settings::{Limit, Overflow, Settings};
use crate::token::Token;

/// Who logs in, and how. What is left out comes from the [`Settings`].
///
/// ```
/// use handstamp::{Limit, Login};
///
/// let login = Login::new(42).device("app").remember(true).device_limit(Limit::evict(1));
/// ```
#[derive(Default)]
#[must_use]
pub struct Login {
    pub(crate) user: Option<String>,
    device: Option<String>,
    profile: Option<Box<RawValue>>,
    pub(crate) data: Change,
    /// Joins `data` when the login is settled, but for the keys that it sets.
    remove: KeyList,
    remember: bool,
    idle_timeout: Option<IdleTimeout>,
    lifetime: Option<Duration>,
    pub(crate) previous: Vec<Token>,
    pub(crate) ip: Option<IpAddr>,
    pub(crate) user_agent: Option<String>,
    limit: Option<Limit>,
    device_limit: Option<Limit>,
}

impl Login {
    /// A login of this user. The id is kept as text.
    pub fn new(user_id: impl ToString) -> Self {
        Self { user: Some(user_id.to_string()), ..Self::default() }
    }

    /// A session with no user.
    pub fn guest() -> Self {
        Self::default()
    }

    /// The device type, such as `web` or `app`, by which limits and kicks can choose.
    pub fn device(mut self, device: impl Into<String>) -> Self {
        self.device = Some(device.into());
        self
    }

    /// Replaces the profile that all the user's sessions show. Without it, the profile stays.
    pub fn profile(mut self, profile: &(impl Serialize + ?Sized)) -> Result<Self> {
        self.profile = Some(to_raw_value(profile)?);
        Ok(self)
    }

    /// Sets a key of the session's data, over any value that the previous session brings.
    pub fn set(
        mut self,
        key: impl Into<String>,
        value: &(impl Serialize + ?Sized),
    ) -> Result<Self> {
        self.data = self.data.set(key, value)?;
        Ok(self)
    }

    /// Drops a key from the data that the previous session brings.
    pub fn remove(mut self, key: impl Into<String>) -> Self {
        self.remove.push(&key.into());
        self
    }

    /// Uses the longer timeouts, and a cookie that outlasts the browser.
    pub fn remember(mut self, remember: bool) -> Self {
        self.remember = remember;
        self
    }

    /// This session's own idle timeout. [`IdleTimeout::Never`] is fixed expiry.
    pub fn idle_timeout(mut self, idle_timeout: impl Into<IdleTimeout>) -> Self {
        self.idle_timeout = Some(idle_timeout.into());
        self
    }

    /// This session's own lifetime.
    pub fn lifetime(mut self, lifetime: Duration) -> Self {
        self.lifetime = Some(lifetime);
        self
    }

    /// A token that the client held until now. Its session ends, and brings its data along if it
    /// was a guest's or this user's. The middleware adds the request's tokens itself.
    pub fn previous(mut self, token: Token) -> Self {
        self.previous.push(token);
        self
    }

    /// The client's address, for the list of devices.
    pub fn ip(mut self, ip: IpAddr) -> Self {
        self.ip = Some(ip);
        self
    }

    /// The client's `User-Agent`, cut to 512 bytes, for the list of devices.
    pub fn user_agent(mut self, user_agent: &str) -> Self {
        self.user_agent = Some(limits::user_agent(user_agent).to_owned());
        self
    }

    /// Replaces the configured limit on the user's sessions, for this login.
    pub fn limit(mut self, limit: Limit) -> Self {
        self.limit = Some(limit);
        self
    }

    /// Replaces the configured limit on the user's sessions of this device type, for this login.
    pub fn device_limit(mut self, limit: Limit) -> Self {
        self.device_limit = Some(limit);
        self
    }

    pub(crate) fn guest_with(data: Change) -> Self {
        Self { data, ..Self::default() }
    }

    /// Checks the input and fills in the settings, before anything is read.
    pub(crate) fn settle(&mut self, settings: &Settings) -> Result<()> {
        self.user.as_deref().map(limits::user_id).transpose()?;
        self.device.as_deref().map(limits::device).transpose()?;
        self.profile.as_deref().map(limits::profile).transpose()?;
        let mut given = self.limit.iter().chain(&self.device_limit);
        if self.user.is_none() && (self.profile.is_some() || given.clone().next().is_some()) {
            return Err(Error::invalid("a profile or a limit needs a user id"));
        }
        given.try_for_each(|limit| limits::sessions(limit.max))?;

        let (idle, lifetime) = match (&self.user, self.remember) {
            (_, true) => (settings.remember_idle_timeout, settings.remember_lifetime),
            (Some(_), false) => (settings.idle_timeout, settings.lifetime),
            (None, false) => (settings.guest_idle_timeout, settings.lifetime),
        };
        limits::idle_timeout(*self.idle_timeout.get_or_insert(idle))?;
        limits::lifetime(*self.lifetime.get_or_insert(lifetime))?;
        let configured = self.device.as_ref().and_then(|name| settings.device_limits.get(name));
        self.device_limit = self.device_limit.or(configured.copied());
        for key in self.remove.iter().filter(|key| !self.data.set.contains_key(*key)) {
            self.data.remove.push(key);
        }
        Ok(())
    }
}

impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Login").field("user", &self.user).finish_non_exhaustive()
    }
}

/// Where a new session's data comes from.
#[derive(Clone, Debug)]
pub(crate) enum Inherit {
    Nothing,
    /// A guest, whose own record is ended afterwards.
    Guest(SessionInfo),
    /// A session of the same account, which the fields hold with its data.
    Own(Token),
}

/// `login` must be [settled](Login::settle).
pub(crate) fn login(
    fields: Fields,
    (login, token, inherit): (&Login, &Token, &Inherit),
    settings: &Settings,
    cx: &Context,
) -> Result<Decision<SessionInfo>> {
    let Some(mut account) = Account::open(&fields, cx)? else {
        return Ok(Decision::ReadAllHeads);
    };
    if let Some(ban) = &account.meta.ban {
        return Err(Error::Banned(ban.public()));
    }
    account.meta.user.clone_from(&login.user);
    let data = match inherit {
        Inherit::Nothing => login.data.apply(None, settings.max_data_bytes),
        Inherit::Guest(guest) => login.data.apply(Some(&guest.stored), settings.max_data_bytes),
        Inherit::Own(previous) => {
            account.plan.guard(&fields, Field::Session(previous.session));
            let own = check(fields.clone(), previous, cx.now).ok();
            login.data.apply(own.as_ref(), settings.max_data_bytes)
        }
    }?;
    for previous in &login.previous {
        let head = account.live.get(&previous.session);
        if head.is_some_and(|head| admit(head, false, &previous.digest(), cx.now).is_ok()) {
            // Like any rotation it waits for no replica: a failure would strand the client's data.
            account.end(previous.session, Reason::Rotated, None, cx.user());
        }
    }
    if let Some(limit) = login.device_limit {
        make_room(&mut account, limit, |head| head.device == login.device, cx)?;
    }
    make_room(&mut account, login.limit.unwrap_or(settings.limit), |_| true, cx)?;

    let bytes = data.as_ref().map_or(0, |data| data.get().len());
    fits_account(bytes, account.live.values().map(|head| head.bytes))?;
    let lifetime = limits::lifetime(login.lifetime.unwrap_or(settings.lifetime))?;
    let jitter = cx.jitter(lifetime * i64::from(settings.lifetime_jitter_percent) / 100);
    let head = Head {
        secret: token.digest(),
        created: cx.now,
        seen: cx.now,
        idle: limits::idle_timeout(login.idle_timeout.unwrap_or(settings.idle_timeout))?,
        until: cx.now.saturating_add(lifetime - jitter),
        authenticated: None,
        remember: login.remember,
        device: login.device.clone(),
        ip: login.ip,
        agent: login.user_agent.clone(),
        version: data.is_some().then_some(cx.version),
        bytes,
        earlier: Vec::new(),
    };
    account.start(token.session, head.clone());
    if let Some(data) = &data {
        account.plan.writes.insert(Field::Data(token.session), Some(data.get().into()));
    }
    if let Some(profile) = &login.profile {
        account.set_profile(profile);
    }
    account.plan.grows = true;
    let stored = Stored { data, ..account.describer()(token.session, head) };
    Ok(Decision::Commit(account.finish(), SessionInfo::new(stored, cx.now)))
}

fn make_room(
    account: &mut Account<'_>,
    limit: Limit,
    counts: impl Fn(&Head) -> bool,
    cx: &Context,
) -> Result<()> {
    let counted = account.live.iter().filter(|(_, head)| counts(head));
    let mut by_use: Vec<_> = counted.map(|(id, head)| (head.seen, head.created, *id)).collect();
    let excess = (by_use.len() + 1).saturating_sub(limit.max);
    if excess == 0 {
        return Ok(());
    }
    if limit.overflow == Overflow::Refuse {
        return Err(Error::LimitReached { max: limit.max });
    }
    by_use.sort_unstable();
    for (_, _, id) in by_use.into_iter().take(excess) {
        account.end(id, Reason::Replaced, None, cx.user());
    }
    account.plan.revokes = true;
    Ok(())
}
