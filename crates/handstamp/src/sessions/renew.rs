//! Writing down that a session was used: off the request's path, unless its end is near.

use std::sync::Arc;

use super::Sessions;
use super::read::timed;
use super::write::Target;
use crate::account::info::SessionInfo;
use crate::account::renew::{renew, renewal};
use crate::error::{Error, Result};
use crate::store::{Committed, Key};
use crate::token::Token;

/// Past this many renewals in the background, checks wait for their own.
const MAX_RENEWALS: usize = 4096;

impl Sessions {
    /// The session as it will be. `None` if the check must [wait](Self::renew_first).
    pub(super) fn renew_behind(&self, token: &Token, session: &SessionInfo) -> Option<SessionInfo> {
        let urgent = session.time_left() < 2 * self.settings().store_deadline;
        let pending = self.inner.renewals.enter(token.session);
        if urgent || pending.is_first && self.inner.renewals.len() > MAX_RENEWALS {
            return None;
        }
        if pending.is_first {
            // It needs no turn and no note in the record: a repetition would fail its own guard.
            let plan = renewal(&session.stored, token, &self.context_at(session.as_of));
            let commit = self.seal(Key::Account(token.account), None, plan, self.deadline());
            let (sessions, token) = (self.clone(), token.clone());
            tokio::spawn(async move {
                if let Ok(Committed::Conflict(_)) =
                    timed(sessions.inner.store.commit(&commit)).await
                {
                    let _ = Box::pin(sessions.renew_as_stored(&token)).await;
                }
                sessions.inner.local.cache.forget(&token);
                drop(pending);
            });
        }
        Some(SessionInfo::used(Arc::clone(&session.stored), session.as_of))
    }

    pub(super) async fn renew_first(
        &self,
        token: &Token,
        session: &SessionInfo,
    ) -> Result<SessionInfo> {
        let renewed = self.renew_as_stored(token).await;
        self.inner.local.cache.forget(token);
        match renewed {
            Ok(_) | Err(Error::NoSession(_)) => renewed,
            // The session is valid all the same, and the next check tries again.
            Err(_) => Ok(session.clone()),
        }
    }

    async fn renew_as_stored(&self, token: &Token) -> Result<SessionInfo> {
        let (target, token) = (Target::session(token), token.clone());
        self.apply(target, move |fields, cx| renew(fields, &token, cx)).await
    }
}
