//! Ending a user's sessions from outside.

use super::edit::Account;
use super::fields::Fields;
use super::plan::{Context, Decision};
use crate::error::{Error, Result};
use crate::limits;
use crate::reason::Reason;
use crate::text::SessionId;

/// Which of a user's sessions to end, and what to tell them. The conditions add up.
///
/// ```
/// let kick = handstamp::Kick::all().device("app").message("Please update the app.");
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Kick {
    session: Option<String>,
    device: Option<String>,
    except: Option<String>,
    message: Option<String>,
}

impl Kick {
    /// Every session.
    pub fn all() -> Self {
        Self::default()
    }

    /// The one session with this public id.
    pub fn session(id: impl Into<String>) -> Self {
        Self { session: Some(id.into()), ..Self::default() }
    }

    /// Only sessions of this device type.
    pub fn device(mut self, device: impl Into<String>) -> Self {
        self.device = Some(device.into());
        self
    }

    /// Spares the session with this public id.
    pub fn except(mut self, id: impl Into<String>) -> Self {
        self.except = Some(id.into());
        self
    }

    /// What the kicked clients are told, up to 1 KiB.
    pub fn message(mut self, message: impl Into<String>) -> Self {
        self.message = Some(message.into());
        self
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.device.as_deref().map(limits::device).transpose()?;
        // A slip here would end the very session that was to be spared.
        if self.except.as_ref().is_some_and(|id| SessionId::parse(id.as_bytes()).is_none()) {
            return Err(Error::invalid("except must be a session's public id"));
        }
        limits::message(self.message.as_deref())
    }
}

/// Gives how many sessions ended. Guests are not users, and stay.
pub(crate) fn kick(fields: Fields, kick: &Kick, cx: &Context) -> Result<Decision<usize>> {
    let Some(mut account) = Account::open(&fields, cx)? else {
        return Ok(Decision::ReadAllHeads);
    };
    if account.is_guest() {
        return Ok(Decision::Done(0));
    }
    let chosen = account.live.iter().filter(|(id, head)| {
        kick.session.as_deref().is_none_or(|only| only == id.as_str())
            && kick.except.as_deref() != Some(id.as_str())
            && (kick.device.is_none() || kick.device == head.device)
    });
    let chosen: Vec<_> = chosen.map(|(id, _)| *id).collect();
    for id in &chosen {
        account.end(*id, Reason::Kicked, kick.message.as_deref(), cx.operator());
    }
    // Even with nothing left to end: the ending that came first may not be everywhere yet.
    account.plan.revokes = true;
    Ok(Decision::Commit(account.finish(), chosen.len()))
}
