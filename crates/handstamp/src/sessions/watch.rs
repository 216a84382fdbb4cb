//! Waiting for a session to end.

use std::time::Duration;

use tokio::time::sleep;

use super::Sessions;
use crate::reason::NoSession;
use crate::token::Token;

/// Messages tell of every ending but a key's removal behind our back.
const POLL_WHILE_LISTENING: Duration = Duration::from_secs(30);
const POLL_WHILE_DEAF: Duration = Duration::from_secs(2);

impl Sessions {
    /// Resolves, with the reason, when the token's session ends on any instance: for closing a
    /// WebSocket or a stream. It follows the session through rotations, does not count as
    /// activity, and keeps waiting while the store is down.
    ///
    /// ```
    /// use handstamp::{Login, Reason, Sessions};
    ///
    /// # #[tokio::main] async fn main() -> handstamp::Result<()> {
    /// # let sessions = Sessions::open("shop", "memory:").await?;
    /// let token = sessions.login(Login::new(42)).await?.token;
    /// let ended = tokio::spawn(sessions.ended(&token));
    /// sessions.user(42)?.kick().await?;
    /// assert_eq!(ended.await.unwrap().reason, Reason::Kicked);
    /// # Ok(()) }
    /// ```
    pub fn ended(&self, token: &Token) -> impl Future<Output = NoSession> + Send + use<> {
        self.clone().watch(token.clone(), false)
    }

    /// `proven` says that the token is known to have opened the session.
    pub(crate) async fn watch(self, token: Token, mut proven: bool) -> NoSession {
        let watchers = self.inner.local.watchers.enter(token.account);
        let mut listening = self.inner.local.listening.subscribe();
        loop {
            // Both before the read, so that nothing falls between the read and the wait.
            let woken = watchers.notified();
            let poll =
                if *listening.borrow_and_update() { POLL_WHILE_LISTENING } else { POLL_WHILE_DEAF };
            let found = if proven {
                self.look_up(token.account, token.session).await
            } else {
                super::check::answer(self.fetch_unleased(&token).await)
            };
            let pause = match found {
                Ok(Ok(session)) => {
                    proven = true;
                    session.time_left().min(poll.mul_f64(1.0 - fastrand::f64() / 4.0))
                }
                Ok(Err(none)) => return none,
                Err(_) => POLL_WHILE_DEAF / 2,
            };
            tokio::select! {
                () = woken => {}
                _ = listening.changed() => {}
                () = sleep(pause) => {}
            }
        }
    }
}
