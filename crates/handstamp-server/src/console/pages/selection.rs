//! Kicking the sessions that were ticked in the list.

use std::collections::BTreeSet;

use futures_util::{StreamExt, stream};
use handstamp::{Kick, Sessions};
use serde::Deserialize;

use super::actions::telling;
use super::confirm::Confirm;
use super::outcome::Done;
use crate::api::caller::Admins;
use crate::console::access::Operator;
use crate::console::input::Form;
use crate::console::page::{Failure, Frame, Page, render};
use crate::console::show::User;
use crate::words;

const MAX_SESSIONS: usize = 10_000;
const USERS_SHOWN: usize = 12;
const AT_ONCE: usize = 256;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    /// Each is a session's id, a colon and its user's id.
    pick: Vec<String>,
    /// The query of the list to go back to.
    filter: String,
    message: String,
    whole_users: bool,
}

pub async fn ask(operator: Operator<Admins>, Form(fields): Form<Fields>) -> Page {
    render(&fields.question(operator.frame)?)
}

pub async fn kick(operator: Operator<Admins>, Form(fields): Form<Fields>) -> Page {
    let question = fields.question(operator.frame)?;
    match fields.kick(&operator.sessions).await {
        Ok(ended) => Done::Kicked.redirect(ended, &question.cancel),
        Err(failure) => question.failed(failure),
    }
}

impl Fields {
    /// Each session's id with its user's.
    fn picks(&self) -> Result<BTreeSet<(&str, &str)>, Failure> {
        if !(1..=MAX_SESSIONS).contains(&self.pick.len()) {
            return Err(Failure::invalid(format!("tick 1 to {MAX_SESSIONS} sessions in the list")));
        }
        let picks = self.pick.iter().map(|pick| pick.split_once(':')).collect::<Option<_>>();
        picks.ok_or_else(|| Failure::invalid("the selection does not come from the list"))
    }

    fn question(&self, frame: Frame) -> Result<Confirm, Failure> {
        let picks = self.picks()?;
        let users: BTreeSet<&str> = picks.iter().map(|(_, user)| *user).collect();
        let (sessions, of) =
            (words::count(picks.len(), "session"), words::count(users.len(), "user"));
        let filter = Some(&*self.filter).filter(|it| it.bytes().all(|it| it.is_ascii_graphic()));
        let hidden = self.pick.iter().map(|pick| ("pick", pick.clone()));
        Ok(Confirm {
            consequence: "They end at once, on every instance. Their users can log in again."
                .into(),
            users: users.iter().take(USERS_SHOWN).map(|&id| User { id: id.to_owned() }).collect(),
            more_users: users.len().saturating_sub(USERS_SHOWN),
            action: "/console/selection/kick".to_owned(),
            hidden: hidden.chain([("filter", self.filter.clone())]).collect(),
            message: Some(self.message.clone()),
            whole_users: Some(self.whole_users),
            cancel: format!("/console/sessions?{}", filter.unwrap_or_default()),
            ..Confirm::new(frame, format!("Kick {sessions} of {of}?"), "Kick selection")
        })
    }

    /// Gives how many sessions ended. One kick's failure does not spare the rest.
    async fn kick(&self, sessions: &Sessions) -> Result<usize, Failure> {
        let mut kicks = Vec::new();
        for (session, user) in self.picks()? {
            let which = if self.whole_users { Kick::all() } else { Kick::session(session) };
            let (user, which) = (sessions.user(user)?, telling(which, &self.message));
            kicks.push(async move { user.kick_with(which).await });
        }
        let outcomes: Vec<_> = stream::iter(kicks).buffer_unordered(AT_ONCE).collect().await;
        let ended = outcomes.iter().flatten().sum();
        let Some(error) = outcomes.into_iter().find_map(Result::err) else { return Ok(ended) };
        let mut failure = Failure::from(error);
        failure.detail +=
            &format!(" {} ended, and the rest may not have.", words::count(ended, "session"));
        Err(failure)
    }
}
