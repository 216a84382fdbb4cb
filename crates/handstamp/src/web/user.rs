//! The logged-in user, as handlers ask for it.

use std::ops::Deref;

use serde::de::DeserializeOwned;

use super::Visit;
use crate::account::info::SessionInfo;
use crate::error::Result;
use crate::reason::NoSession;
use crate::sessions::UserSessions;
use crate::token::Token;

/// A logged-in user. Only a successful check can make one.
///
/// As a handler's argument it answers 401 with the reason if there is none, and 503 if the store
/// cannot tell. `Option<User>` lets visitors in, and still answers the 503.
#[derive(Clone, Debug)]
pub struct User {
    visit: Visit,
    token: Token,
    session: SessionInfo,
}

impl User {
    pub(super) fn new(visit: Visit, token: Token, session: SessionInfo) -> Self {
        Self { visit, token, session }
    }

    /// The id given at login.
    pub fn id(&self) -> &str {
        self.session.user_id().unwrap_or_default()
    }

    /// The profile as your own type.
    pub fn profile<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.session.profile()
    }

    /// This request's session.
    pub fn session(&self) -> &SessionInfo {
        &self.session
    }

    /// All of this user's sessions, to list or kick them.
    pub fn account(&self) -> Result<UserSessions> {
        self.visit.sessions().acting_as("user").user(self.id())
    }

    /// Resolves when this session ends. See [`Sessions::ended`](crate::Sessions::ended).
    pub fn ended(&self) -> impl Future<Output = NoSession> + Send + use<> {
        self.visit.sessions().clone().watch(self.token.clone(), true)
    }
}

/// A [`User`] whose request does not count as activity, for polling.
#[derive(Clone, Debug)]
pub struct Passive(pub User);

/// A [`User`] who authenticated within the last `SECONDS`. Anyone else gets 403
/// `reauthentication_required`, until [`Session::reauthenticate`](super::Session::reauthenticate).
#[derive(Clone, Debug)]
pub struct Recent<const SECONDS: u64>(User);

impl<const SECONDS: u64> TryFrom<User> for Recent<SECONDS> {
    type Error = crate::Error;

    fn try_from(user: User) -> Result<Self> {
        user.session.require_recent(std::time::Duration::from_secs(SECONDS))?;
        Ok(Self(user))
    }
}

impl Deref for Passive {
    type Target = User;

    fn deref(&self) -> &User {
        &self.0
    }
}

impl<const SECONDS: u64> Deref for Recent<SECONDS> {
    type Target = User;

    fn deref(&self) -> &User {
        &self.0
    }
}
