//! Checking a token.

use super::read::timed;
use super::{Inner, Sessions};
use crate::account::check::{admit, check_secret};
use crate::account::info::SessionInfo;
use crate::account::renew;
use crate::error::{Error, Result};
use crate::lease::{Claim, Lookup};
use crate::reason::NoSession;
use crate::store::{Key, Scope};
use crate::text::Digest;
use crate::token::Token;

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
        let (secret, lookup) = (token.digest(), self.inner.local.cache.look_up(token));
        let mut checked = match self.held(&lookup, &secret) {
            Some(session) => Ok(session),
            // Boxed, like all that follows, so that a check from memory carries no such state.
            None => Box::pin(self.fetch(token, &secret, lookup.claim())).await,
        };
        match &checked {
            Ok(session)
                if active && renew::is_due(&session.stored.head, &secret, session.as_of) =>
            {
                checked = match self.renew_behind(token, session) {
                    Some(renewed) => Ok(renewed),
                    None => Box::pin(self.renew_first(token, session)).await,
                }
            }
            Ok(_) => {}
            Err(_) => checked = Box::pin(self.mind_theft(token, checked)).await,
        }
        count(&checked);
        answer(checked)
    }

    fn held(&self, lookup: &Lookup, secret: &Digest) -> Option<SessionInfo> {
        let Lookup::Held(stored) = lookup else { return None };
        let now = self.inner.store.now()?;
        admit(&stored.head, stored.is_guest(), secret, now).ok()?;
        metrics::counter!("handstamp_lease_hits_total").increment(1);
        Some(SessionInfo::new(stored.clone(), now))
    }

    pub(super) async fn fetch_unleased(&self, token: &Token) -> Result<SessionInfo> {
        self.fetch(token, &token.digest(), None).await
    }

    /// Reads the store, and holds what it finds if there is a `claim`.
    async fn fetch(
        &self,
        token: &Token,
        secret: &Digest,
        mut claim: Option<Claim>,
    ) -> Result<SessionInfo> {
        let (Inner { store, local, .. }, deadline) = (&*self.inner, self.deadline());
        let mut leased = None;
        if claim.is_some() {
            leased = timed(store.read_leased(token.account, token.session, deadline)).await?;
            if leased.is_none() {
                claim = None;
                local.cache.refused();
            }
        }
        let fields = match leased {
            Some(fields) => fields,
            None => {
                self.read(Key::Account(token.account), Scope::Session(token.session), deadline)
                    .await?
            }
        };
        let now = self.clock(deadline).await?;
        let session = SessionInfo::new(check_secret(fields, token.session, secret, now)?, now);
        if let Some(claim) = claim {
            local.cache.hold(token, session.stored.clone(), claim);
        }
        Ok(session)
    }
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
