//! Login, with what it inherits from the tokens that the client held before.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::time::Instant;

use super::Sessions;
use super::write::Target;
use crate::account::Fields;
use crate::account::data::Change;
use crate::account::info::{Issued, SessionInfo, Stored};
use crate::account::login::{self, Inherit, Login};
use crate::account::logout::retire_guest;
use crate::error::{Error, Result};
use crate::text::AccountId;
use crate::token::Token;

const GUEST_BURST: Duration = Duration::from_secs(10);

impl Sessions {
    /// Starts a session with a new token, once the application has checked who the user is.
    ///
    /// Fails with [`Error::Banned`], [`Error::LimitReached`] or, for a guest,
    /// [`Error::Throttled`].
    pub fn login(&self, login: Login) -> impl Future<Output = Result<Issued>> + Send {
        self.login_boxed(Box::new(login))
    }

    /// A `Login` is large, and every `async fn` that it passed through would hold two.
    pub(crate) async fn login_boxed(&self, mut login: Box<Login>) -> Result<Issued> {
        login.settle(self.settings())?;
        let account = match &login.user {
            Some(user) => AccountId::of(user),
            None => self.admit_guest().and_then(|()| AccountId::random())?,
        };
        let (login, token) = (Arc::<Login>::from(login), Token::of_new_session(account)?);
        let previous = self.live_among(&login.previous).await?;
        match self.start(&login, &token, &previous).await {
            Ok(session) => Ok(Issued { token, session }),
            Err(error) => {
                // The session may be stored. With nobody to hold it, it would only fill a limit.
                if matches!(error, Error::Unavailable(_) | Error::Unconfirmed) {
                    let sessions = self.clone();
                    tokio::spawn(async move { sessions.logout(&token).await });
                }
                Err(error)
            }
        }
    }

    async fn start(
        &self,
        login: &Arc<Login>,
        token: &Token,
        previous: &[(&Token, SessionInfo)],
    ) -> Result<SessionInfo> {
        let account = token.account;
        let own = previous.iter().find(|(token, _)| token.account == account);
        let guest = previous.iter().find(|(_, session)| session.stored.is_guest());

        let started = {
            let target = Target::account(account);
            let (target, inherit) = match (own, guest) {
                (Some((own, _)), _) => {
                    (target.with_session(own.session), Inherit::Own((*own).clone()))
                }
                // A first login then needs no read, and any other learns the heads from the refusal.
                (None, guest) => (
                    target.guessing(Some(Fields::absent())),
                    guest.map_or(Inherit::Nothing, |(_, guest)| Inherit::Guest(guest.clone())),
                ),
            };
            let (sessions, login, token) = (self.clone(), login.clone(), token.clone());
            self.apply(target, move |fields, cx| {
                login::login(fields, (&login, &token, &inherit), sessions.settings(), cx)
            })
        };
        let mut session = started.await?;

        let heir_of = guest.filter(|_| own.is_none()).map(|(token, _)| *token);
        for (old, before) in previous.iter().filter(|(old, _)| old.account != account) {
            if !before.stored.is_guest() {
                self.logout(old).await?;
            } else if let Some(last) = self.retire(old, before).await?
                && heir_of == Some(old)
            {
                // A write to the guest that was acknowledged meanwhile must not be lost.
                let late = Change::between(&before.stored, &last, &login.data)?;
                match Box::pin(self.write(token, late)).await {
                    // The guest is gone, so failing now would lose all of its data.
                    Err(Error::TooLarge(_)) => tracing::warn!("a guest's last write did not fit"),
                    written => session = written?,
                }
            }
        }
        Ok(session)
    }

    /// Ends a guest, and gives its last state if its data has changed since `before`.
    async fn retire(&self, guest: &Token, before: &SessionInfo) -> Result<Option<Box<Stored>>> {
        let (target, guest) =
            (Target::ending(guest).guessing(Some(before.stored.fields())), guest.clone());
        let last = self.apply(target, move |fields, cx| retire_guest(fields, &guest, cx)).await?;
        Ok(last.filter(|last| last.version() != before.version()).map(Box::new))
    }

    /// Reads the store and not the cache, since it is the latest data that must be inherited.
    async fn live_among<'a>(&self, tokens: &'a [Token]) -> Result<Vec<(&'a Token, SessionInfo)>> {
        let found = tokens.iter().map(|token| async move {
            match self.mind_theft(token, self.fetch_unleased(token).await).await {
                Err(Error::NoSession(_)) => Ok(None),
                found => found.map(|session| Some((token, session))),
            }
        });
        Ok(try_join_all(found).await?.into_iter().flatten().collect())
    }

    /// Each guest pushes a moment further into the future, and too far is too many.
    fn admit_guest(&self) -> Result<()> {
        let (now, mut paid_until) = (Instant::now(), self.inner.guests_paid_until.lock());
        let next =
            now.max(*paid_until) + Duration::from_secs(1) / self.settings().new_guests_per_second;
        match (next - now).checked_sub(GUEST_BURST).filter(|wait| !wait.is_zero()) {
            Some(retry_after) => Err(Error::Throttled { what: "new guests", retry_after }),
            None => {
                *paid_until = next;
                Ok(())
            }
        }
    }
}
