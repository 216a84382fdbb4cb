//! The request's session, as handlers change it.

use std::net::IpAddr;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Visit;
use crate::account::data::Change;
use crate::account::info::{Issued, SessionInfo};
use crate::account::login::Login;
use crate::account::rotate::Rotation;
use crate::duration::IdleTimeout;
use crate::error::{Error, Result};
use crate::limits;
use crate::reason::{NoSession, Reason};
use crate::time::Millis;
use crate::token::Token;

/// How long after a login a request with the earlier cookie may still arrive.
const IN_FLIGHT: Millis = 10_000;

/// The request's session: a user's, a guest's, or none yet.
///
/// A write is stored when its `await` returns. The first write of a visitor with no session
/// starts a guest. A write to a session that has ended since the request began fails with
/// [`Error::NoSession`], and brings nothing back.
#[derive(Clone, Debug)]
pub struct Session {
    visit: Visit,
    ip: Option<IpAddr>,
    user_agent: Option<String>,
}

impl Session {
    pub(super) fn new(visit: Visit, ip: Option<IpAddr>, user_agent: Option<String>) -> Self {
        Self { visit, ip, user_agent }
    }

    /// The session as this request last saw it, or why there is none.
    pub fn info(&self) -> Result<SessionInfo, NoSession> {
        self.visit.current().map(|current| current.session)
    }

    /// The token in use. It is a credential: keep it out of logs and URLs.
    pub fn token(&self) -> Result<Token, NoSession> {
        self.visit.current().map(|current| current.token)
    }

    /// The client's address, for an [`Attempt`](crate::Attempt).
    pub fn client_ip(&self) -> Option<IpAddr> {
        self.ip
    }

    /// Logs in with a new token and sets the cookie. Every session that the request presented
    /// ends, and a guest's or this user's data comes along.
    ///
    /// The token is for a client that takes it in the body and sends it as a bearer token.
    pub fn login(&self, login: Login) -> impl Future<Output = Result<Token>> + Send {
        let mut login = Box::new(login);
        async move {
            let _turn = self.visit.0.writing.lock().await;
            login.previous.extend(self.held());
            self.start(login).await
        }
    }

    /// Ends every session that the request presented, and clears the cookie.
    pub async fn logout(&self) -> Result<()> {
        let _turn = self.visit.0.writing.lock().await;
        self.refuse_cross_site()?;
        let current = self.visit.current().ok();
        for token in self.held() {
            let known = current.as_ref().filter(|current| current.token == token);
            self.visit.sessions().logout_after(&token, known.map(|known| &known.session)).await?;
        }
        self.visit.set_cookie(self.visit.web().clear_cookie());
        self.visit.set_current(Err(Reason::LoggedOut.into()));
        Ok(())
    }

    /// One value, as of the start of the request or this request's last write.
    pub async fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.info().map_or(Ok(None), |session| session.get(key))
    }

    /// Stores one value. Other keys keep theirs, whoever wrote them meanwhile.
    pub fn set<'a, T: Serialize + ?Sized>(
        &'a self,
        key: &str,
        value: &T,
    ) -> impl Future<Output = Result<()>> + Send + use<'a, T> {
        let change = Change::new().set(key, value);
        async move { self.write(change?).await.map(drop) }
    }

    /// Removes one value.
    pub async fn remove(&self, key: &str) -> Result<()> {
        if self.info().is_err() {
            return Ok(());
        }
        self.write(Change::new().remove(key)).await.map(drop)
    }

    /// Adds to an integer, atomically, and gives the sum.
    pub async fn increment(&self, key: &str, by: i64) -> Result<i64> {
        written(&self.write(Change::new().increment(key, by)).await?, key)
    }

    /// Replaces a value with a function of it, atomically, and gives the new one. After a race
    /// the function runs again, on the newer value.
    pub async fn update<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        next: impl Fn(Option<T>) -> T + Send + Sync + 'static,
    ) -> Result<T> {
        written(&self.write(Change::new().update(key, next)).await?, key)
    }

    /// Changes several keys, all or nothing.
    pub async fn write(&self, change: Change) -> Result<SessionInfo> {
        let _turn = self.visit.0.writing.lock().await;
        match self.visit.current() {
            Ok(Issued { token, session }) => {
                let session =
                    self.visit.sessions().write_after(&token, Some(&session), change).await?;
                Ok(self.keep(token, session))
            }
            Err(none) => Box::pin(self.start_guest(none, change)).await,
        }
    }

    /// Gives the session another idle timeout, or another lifetime counted from its start.
    pub async fn set_timeouts(
        &self,
        idle_timeout: Option<IdleTimeout>,
        lifetime: Option<Duration>,
    ) -> Result<()> {
        let _turn = self.visit.0.writing.lock().await;
        let Issued { token, .. } = self.visit.current()?;
        let session = self.visit.sessions().set_timeouts(&token, idle_timeout, lifetime).await?;
        // A remembered cookie's Max-Age follows the lifetime. A token that periodic rotation has
        // retired must not replace its successor, though.
        let is_newest = session.stored.head.secret == token.digest();
        if lifetime.is_some() && session.is_remembered() && is_newest {
            self.issue(Issued { token, session });
        } else {
            self.keep(token, session);
        }
        Ok(())
    }

    /// Gives the session a new token, as after a change of privilege, and sets the cookie.
    pub async fn rotate(&self) -> Result<Token> {
        self.rotate_as(Rotation::Now { reauthenticated: false }).await
    }

    /// Rotates, and notes that the user has just proved who they are. See
    /// [`Recent`](super::Recent).
    pub async fn reauthenticate(&self) -> Result<Token> {
        self.rotate_as(Rotation::Now { reauthenticated: true }).await
    }

    async fn rotate_as(&self, rotation: Rotation) -> Result<Token> {
        let _turn = self.visit.0.writing.lock().await;
        let issued =
            self.visit.sessions().rotate_as(&self.visit.current()?.token, rotation).await?;
        Ok(self.issue(issued))
    }

    async fn start_guest(&self, none: NoSession, data: Change) -> Result<SessionInfo> {
        // A guest's cookie would replace the newer one that this client is being sent.
        let since = self.visit.sessions().now().await?.as_millisecond() - IN_FLIGHT;
        let overtaken = matches!(none.reason, Reason::Rotated | Reason::LoggedOut)
            && none.at.is_some_and(|at| since < at.as_millisecond());
        if overtaken || self.visit.0.by_bearer {
            return Err(none.into());
        }
        self.start(Box::new(Login::guest_with(data))).await?;
        Ok(self.info()?)
    }

    async fn start(&self, mut login: Box<Login>) -> Result<Token> {
        self.refuse_cross_site()?;
        login.ip = login.ip.or(self.ip);
        let agent = || self.user_agent.as_deref().map(|agent| limits::user_agent(agent).to_owned());
        login.user_agent = login.user_agent.or_else(agent);
        Ok(self.issue(self.visit.sessions().login_boxed(login).await?))
    }

    fn issue(&self, issued: Issued) -> Token {
        let token = issued.token.clone();
        self.visit.issue(issued);
        token
    }

    fn keep(&self, token: Token, session: SessionInfo) -> SessionInfo {
        self.visit.set_current(Ok(Issued { token, session: session.clone() }));
        session
    }

    /// The token in use, which this request may have made, and then the others that it presented.
    fn held(&self) -> Vec<Token> {
        let current = self.visit.current().ok().map(|current| current.token);
        let others = self.visit.0.tokens.iter().filter(|token| Some(*token) != current.as_ref());
        current.iter().chain(others).cloned().collect()
    }

    /// Another site must not set or clear the cookie, even where the browser did not send it.
    fn refuse_cross_site(&self) -> Result<()> {
        if self.visit.0.cross_site { Err(Error::CrossSite) } else { Ok(()) }
    }
}

fn written<T: DeserializeOwned>(session: &SessionInfo, key: &str) -> Result<T> {
    session.get(key)?.ok_or_else(|| Error::invalid(format!("{key:?} was not stored")))
}
