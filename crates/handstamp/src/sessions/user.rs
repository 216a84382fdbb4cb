//! One user's sessions, seen and controlled from outside.

use std::time::Duration;

use serde::Serialize;

use super::Sessions;
use super::check::answer;
use super::write::Target;
use crate::account::check::look_up;
use crate::account::info::SessionInfo;
use crate::account::kick::{self, Kick};
use crate::account::overview::AccountInfo;
use crate::account::{ban, profile};
use crate::error::{Error, Result};
use crate::limits;
use crate::reason::{Ban, NoSession, Reason};
use crate::store::{Key, Scope};
use crate::text::{AccountId, SessionId};

/// One user's sessions. From [`Sessions::user`].
///
/// When a kick or a ban returns, no instance accepts the sessions that it ended.
///
/// ```
/// use handstamp::{Login, Sessions};
///
/// # #[tokio::main] async fn main() -> handstamp::Result<()> {
/// # let sessions = Sessions::open("shop", "memory:").await?;
/// let here = sessions.login(Login::new(42).device("web")).await?.session;
/// sessions.login(Login::new(42).device("app")).await?;
///
/// let user = sessions.user(42)?;
/// assert_eq!(user.kick_others(here.id()).await?, 1);
/// assert_eq!(user.sessions().await?[0].device(), Some("web"));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct UserSessions {
    sessions: Sessions,
    id: String,
    account: AccountId,
}

impl Sessions {
    /// The sessions of one user. Fails only if `id` cannot be a user id.
    pub fn user(&self, id: impl ToString) -> Result<UserSessions> {
        let id = id.to_string();
        limits::user_id(&id)?;
        Ok(UserSessions { sessions: self.clone(), account: AccountId::of(&id), id })
    }

    pub(super) async fn kick_account(&self, account: AccountId, which: Kick) -> Result<usize> {
        self.apply(Target::account(account), move |fields, cx| kick::kick(fields, &which, cx)).await
    }

    pub(super) async fn look_up(
        &self,
        account: AccountId,
        id: SessionId,
    ) -> Result<Result<SessionInfo, NoSession>> {
        let deadline = self.deadline();
        let fields = self.read(Key::Account(account), Scope::Session(id), deadline).await?;
        let now = self.clock(deadline).await?;
        answer(look_up(fields, id, now).map(|stored| SessionInfo::new(stored, now)))
    }
}

impl UserSessions {
    /// The live sessions, oldest first, without their data.
    pub async fn sessions(&self) -> Result<Vec<SessionInfo>> {
        Ok(self.info().await?.sessions)
    }

    /// One session by its public id, with its data. This is not activity.
    pub async fn session(&self, id: &str) -> Result<Result<SessionInfo, NoSession>> {
        match SessionId::parse(id.as_bytes()) {
            Some(id) => self.sessions.look_up(self.account, id).await,
            None => Ok(Err(Reason::Unknown.into())),
        }
    }

    /// The live sessions, why recent ones ended, and any ban.
    pub async fn info(&self) -> Result<AccountInfo> {
        let (account, _) = self.sessions.read_account(self.account).await?;
        Ok(AccountInfo { user_id: Some(self.id.clone()), ..account })
    }

    /// Ends every session, and gives how many there were.
    pub async fn kick(&self) -> Result<usize> {
        self.kick_with(Kick::all()).await
    }

    /// Ends the session with this public id.
    pub async fn kick_session(&self, id: &str) -> Result<usize> {
        self.kick_with(Kick::session(id)).await
    }

    /// Ends the sessions of one device type.
    pub async fn kick_device(&self, device: &str) -> Result<usize> {
        self.kick_with(Kick::all().device(device)).await
    }

    /// Ends every session but the one with this public id.
    pub async fn kick_others(&self, id: &str) -> Result<usize> {
        self.kick_with(Kick::all().except(id)).await
    }

    /// Ends the chosen sessions, with a message if the [`Kick`] has one.
    pub async fn kick_with(&self, kick: Kick) -> Result<usize> {
        kick.validate()?;
        self.sessions.kick_account(self.account, kick).await
    }

    /// Replaces the profile that the user's live sessions show, and gives how many there are.
    /// The profile goes with the last of them.
    pub async fn set_profile(&self, profile: &(impl Serialize + ?Sized)) -> Result<usize> {
        let profile = serde_json::value::to_raw_value(profile)?;
        limits::profile(&profile)?;
        let target = Target::account(self.account);
        self.sessions
            .apply(target, move |fields, cx| profile::set_profile(fields, &profile, cx))
            .await
    }

    /// Ends every session and blocks login, for a while or with `None` for good. Replaces any
    /// earlier ban.
    pub async fn ban(&self, duration: Option<Duration>, message: Option<&str>) -> Result<Ban> {
        let span =
            duration.map(|span| limits::days("a ban's duration", span, 36_500)).transpose()?;
        limits::message(message)?;
        let (sessions, user, message) =
            (&self.sessions, self.id.clone(), message.map(str::to_owned));
        let ban = sessions
            .apply(Target::account(self.account), move |fields, cx| {
                ban::ban(fields, (&user, span, message.as_deref()), cx)
            })
            .await?;
        match sessions
            .inner
            .store
            .may_evict(Key::Account(self.account), sessions.deadline())
            .await?
        {
            Some(policy) => Err(Error::BanNotDurable { policy }),
            None => Ok(ban),
        }
    }

    /// Lifts the ban, and gives whether there was one.
    pub async fn unban(&self) -> Result<bool> {
        self.sessions.apply(Target::account(self.account), ban::unban).await
    }

    /// The ban in force.
    pub async fn banned(&self) -> Result<Option<Ban>> {
        Ok(self.info().await?.ban)
    }
}
