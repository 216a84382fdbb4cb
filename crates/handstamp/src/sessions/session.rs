//! What the holder of a token can do to its session.

use std::time::Duration;

use super::Sessions;
use super::write::Target;
use crate::account::data::{self, Change};
use crate::account::info::{Issued, SessionInfo};
use crate::account::rotate::{self, Rotation};
use crate::account::{Context, Decision, Fields, logout, renew};
use crate::duration::IdleTimeout;
use crate::error::{Error, Result};
use crate::limits;
use crate::reason::Reason;
use crate::token::Token;

impl Sessions {
    /// Changes the session's data. It is stored, and seen everywhere, when this returns.
    ///
    /// ```
    /// use handstamp::{Change, Login, Sessions};
    ///
    /// # #[tokio::main] async fn main() -> handstamp::Result<()> {
    /// # let sessions = Sessions::open("shop", "memory:").await?;
    /// let token = sessions.login(Login::guest()).await?.token;
    /// let session = sessions.write(&token, Change::new().increment("visits", 1)).await?;
    /// assert_eq!(session.get("visits")?, Some(1));
    /// # Ok(()) }
    /// ```
    pub async fn write(&self, token: &Token, change: Change) -> Result<SessionInfo> {
        self.write_after(token, None, change).await
    }

    /// Gives the session another idle timeout, or another lifetime counted from its start.
    pub async fn set_timeouts(
        &self,
        token: &Token,
        idle_timeout: Option<IdleTimeout>,
        lifetime: Option<Duration>,
    ) -> Result<SessionInfo> {
        let idle = idle_timeout.map(limits::idle_timeout).transpose()?;
        let timeouts = (idle, lifetime.map(limits::lifetime).transpose()?);
        self.change(token, None, move |fields, token, cx| {
            renew::set_timeouts(fields, token, timeouts, cx)
        })
        .await
    }

    /// Gives the session a new token. The old one ends as `rotated`.
    pub async fn rotate(&self, token: &Token) -> Result<Issued> {
        self.rotate_as(token, Rotation::Now { reauthenticated: false }).await
    }

    /// [Rotates](Self::rotate) the token and notes that the user has just proved who they are.
    pub async fn reauthenticate(&self, token: &Token) -> Result<Issued> {
        self.rotate_as(token, Rotation::Now { reauthenticated: true }).await
    }

    /// Ends the session on every instance. Succeeds also if it had ended already.
    pub async fn logout(&self, token: &Token) -> Result<()> {
        self.logout_after(token, None).await
    }

    /// `known` is the session as the caller last saw it, which usually saves a read.
    pub(crate) fn write_after(
        &self,
        token: &Token,
        known: Option<&SessionInfo>,
        change: Change,
    ) -> impl Future<Output = Result<SessionInfo>> {
        let max = self.settings().max_data_bytes;
        self.change(token, known, move |fields, token, cx| {
            data::write(fields, token, (&change, max), cx)
        })
    }

    pub(crate) async fn logout_after(
        &self,
        token: &Token,
        known: Option<&SessionInfo>,
    ) -> Result<()> {
        let (target, token) = (Target::ending(token).guessing(guess(known)), token.clone());
        self.apply(target, move |fields, cx| logout::logout(fields, &token, cx)).await
    }

    /// A periodic rotation that was not due gives the old token back.
    pub(crate) async fn rotate_as(&self, old: &Token, rotation: Rotation) -> Result<Issued> {
        let new = Token::issue(old.account, old.session)?;
        let offered = new.clone();
        let rule = move |fields, old: &Token, cx: &Context| {
            rotate::rotate(fields, (old, &offered), rotation, cx)
        };
        let session = self.change(old, None, rule).await?;
        let token = if session.stored.head.secret == new.digest() { new } else { old.clone() };
        Ok(Issued { token, session })
    }

    /// Use of a retired token ends the session for both of its holders.
    pub(super) async fn mind_theft<T>(&self, token: &Token, outcome: Result<T>) -> Result<T> {
        if matches!(&outcome, Err(Error::NoSession(none)) if none.reason == Reason::Stolen) {
            Box::pin(self.logout(token)).await?;
        }
        outcome
    }

    fn change(
        &self,
        token: &Token,
        known: Option<&SessionInfo>,
        rule: impl Fn(Fields, &Token, &Context) -> Result<Decision<SessionInfo>> + Send + Sync + 'static,
    ) -> impl Future<Output = Result<SessionInfo>> {
        let (target, owned) = (Target::session(token).guessing(guess(known)), token.clone());
        let outcome = self.apply(target, move |fields, cx| rule(fields, &owned, cx));
        async move { self.mind_theft(token, outcome.await).await }
    }
}

fn guess(known: Option<&SessionInfo>) -> Option<Fields> {
    known.map(|session| session.stored.fields())
}
