//! Checking a token, and the renewal that follows.

use std::sync::Arc;

use tokio::time::Instant;

use super::Sessions;
use super::read::timed;
use super::write::Target;
use crate::account::check::{admit, check};
use crate::account::info::SessionInfo;
use crate::account::{Context, Fields, renew};
use crate::error::{Error, Result};
use crate::lease::Lookup;
use crate::reason::NoSession;
use crate::store::{Key, Scope};
use crate::text::Digest;
use crate::token::Token;

/// Past this many renewals in the background, checks wait for their own.
const MAX_RENEWALS: usize = 4096;

impl Sessions {
    /// Checks a token, and counts that as activity.
    ///
    /// The outer error means that the store cannot tell. The inner one is an answer: there is no
    /// session, and why.
    pub async fn check(&self, token: &Token) -> Result<Result<SessionInfo, NoSession>> {
        self.check_as(token, true).await
    }

    /// Checks a token without counting that as activity, for polling and background requests.
    pub async fn check_passive(&self, token: &Token) -> Result<Result<SessionInfo, NoSession>> {
        self.check_as(token, false).await
    }

    pub(crate) async fn check_as(
        &self,
        token: &Token,
        active: bool,
    ) -> Result<Result<SessionInfo, NoSession>> {
        let secret = token.digest();
        let lookup = self.inner.local.cache.look_up(token);
        let checked = match self.held(&lookup, &secret) {
            Some(session) if !active || !is_due(&session, &secret) => Ok(session),
            // Boxed, so that a check from memory does not carry all that state around.
            held => Box::pin(self.check_slowly(token, &secret, (lookup, held), active)).await,
        };
        count(&checked);
        answer(checked)
    }

    fn held(&self, lookup: &Lookup, secret: &Digest) -> Option<SessionInfo> {
        let (Lookup::Held(stored), Some(now)) = (lookup, self.inner.store.now()) else {
            return None;
        };
        admit(&stored.head, stored.is_guest(), secret, now).ok()?;
        metrics::counter!("handstamp_lease_hits_total").increment(1);
        Some(SessionInfo::new(stored.clone(), now))
    }

    async fn check_slowly(
        &self,
        token: &Token,
        secret: &Digest,
        (lookup, held): (Lookup, Option<SessionInfo>),
        active: bool,
    ) -> Result<SessionInfo> {
        let session = match held {
            Some(session) => session,
            None => match self.fetch(token, lookup).await {
                Ok(session) => session,
                Err(error) => return Box::pin(self.mind_theft(token, Err(error))).await,
            },
        };
        if active && is_due(&session, secret) {
            return Box::pin(self.renew(token, session)).await;
        }
        Ok(session)
    }

    async fn fetch(&self, token: &Token, lookup: Lookup) -> Result<SessionInfo> {
        let (cache, deadline) = (&self.inner.local.cache, self.deadline());
        if let Lookup::WorthLeasing(claim) = lookup {
            match timed(self.inner.store.read_leased(token.account, token.session, deadline))
                .await?
            {
                Some(fields) => {
                    let session = self.judge(fields, token, deadline).await?;
                    cache.hold(token, Arc::clone(&session.stored), claim);
                    return Ok(session);
                }
                None => cache.refused(),
            }
        }
        self.fetch_unleased(token, deadline).await
    }

    pub(super) async fn fetch_unleased(
        &self,
        token: &Token,
        deadline: Instant,
    ) -> Result<SessionInfo> {
        let fields =
            self.read(Key::Account(token.account), Scope::Session(token.session), deadline);
        self.judge(fields.await?, token, deadline).await
    }

    async fn judge(&self, fields: Fields, token: &Token, deadline: Instant) -> Result<SessionInfo> {
        let now = self.clock(deadline).await?;
        Ok(SessionInfo::new(check(fields, token, now)?, now))
    }

    async fn renew(&self, token: &Token, session: SessionInfo) -> Result<SessionInfo> {
        let pending = self.inner.renewals.enter(token.session);
        let urgent = session.time_left() < 2 * self.settings().store_deadline;
        if pending.is_first || urgent {
            let (sessions, token) = (self.clone(), token.clone());
            let target = Target::session(&token).guessing(Some(session.stored.fields()));
            let renewal = tokio::spawn(async move {
                let rule = |fields, cx: &Context| renew::renew(fields, &token, cx);
                let renewed = sessions.apply_here(target, rule).await;
                sessions.inner.local.cache.forget(&token);
                drop(pending);
                renewed
            });
            if urgent || self.inner.renewals.len() > MAX_RENEWALS {
                return match renewal.await {
                    Ok(answer @ (Ok(_) | Err(Error::NoSession(_)))) => answer,
                    // The session is valid all the same, and the next check tries again.
                    _ => Ok(session),
                };
            }
        }
        Ok(SessionInfo { seen: session.as_of, ..session })
    }
}

fn is_due(session: &SessionInfo, secret: &Digest) -> bool {
    renew::is_due(&session.stored.head, secret, session.as_of)
}

/// Sets "no session", which is an answer, apart from the errors.
pub(super) fn answer(checked: Result<SessionInfo>) -> Result<Result<SessionInfo, NoSession>> {
    match checked {
        Err(Error::NoSession(none)) => Ok(Err(none)),
        checked => checked.map(Ok),
    }
}

fn count(checked: &Result<SessionInfo>) {
    let counter = match checked {
        // A literal label needs no allocation.
        Ok(_) => metrics::counter!("handstamp_checks_total", "result" => "valid"),
        Err(Error::NoSession(none)) => {
            metrics::counter!("handstamp_checks_total", "result" => none.reason.as_str())
        }
        Err(_) => metrics::counter!("handstamp_checks_total", "result" => "unavailable"),
    };
    counter.increment(1);
}
