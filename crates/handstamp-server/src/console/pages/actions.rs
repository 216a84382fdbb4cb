//! Kick, ban and unban of one user.

use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use handstamp::{Error, Kick, Result, Sessions};
use serde::Deserialize;

use super::confirm::Confirm;
use super::outcome::Done;
use crate::api::caller::Apps;
use crate::console::access::Operator;
use crate::console::input::{Form, Query, given};
use crate::console::page::{Failure, Frame, Page, render};
use crate::console::show::User;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Kick,
    Ban,
    Unban,
}

type Named = Result<Path<Action>, PathRejection>;

#[derive(Deserialize)]
pub struct Fields {
    id: String,
    /// Kicks this session alone.
    session: Option<String>,
    #[serde(default)]
    message: String,
    #[serde(default = "one_day")]
    duration: String,
}

pub async fn ask(operator: Operator<Apps>, action: Named, Query(fields): Query<Fields>) -> Page {
    let Path(action) = action.map_err(|_| Failure::no_such_page())?;
    operator.sessions.user(&fields.id)?;
    render(&question(operator.frame, action, fields))
}

pub async fn act(operator: Operator<Apps>, action: Named, Form(fields): Form<Fields>) -> Page {
    let Path(action) = action.map_err(|_| Failure::no_such_page())?;
    match carry_out(&operator.sessions, action, &fields).await {
        Ok((done, ended)) => done.redirect(ended, &User { id: fields.id }.url()),
        Err(error) => question(operator.frame, action, fields).failed(error),
    }
}

pub fn telling(kick: Kick, message: &str) -> Kick {
    given(message).into_iter().fold(kick, Kick::message)
}

async fn carry_out(sessions: &Sessions, action: Action, fields: &Fields) -> Result<(Done, usize)> {
    let user = sessions.user(&fields.id)?;
    match action {
        Action::Kick => {
            let kick = fields.session.as_ref().map_or_else(Kick::all, Kick::session);
            Ok((Done::Kicked, user.kick_with(telling(kick, &fields.message)).await?))
        }
        Action::Ban => {
            let duration = given(&fields.duration).map(handstamp::duration::parse).transpose()?;
            match user.ban(duration, given(&fields.message)).await {
                Err(Error::BanNotDurable { .. }) => Ok((Done::BannedEvictably, 0)),
                banned => banned.map(|_| (Done::Banned, 0)),
            }
        }
        Action::Unban => user.unban().await.map(|_| (Done::Unbanned, 0)),
    }
}

fn question(frame: Frame, action: Action, fields: Fields) -> Confirm {
    let Fields { id, session, message, duration } = fields;
    let (question, button, consequence) = match (action, &session) {
        (Action::Kick, Some(_)) => {
            ("Kick this session?", "Kick session", "It ends at once. The user's others stay.")
        }
        (Action::Kick, None) => (
            "Kick this user?",
            "Kick user",
            "All their sessions end at once, on every instance. They can log in again.",
        ),
        (Action::Ban, _) => (
            "Ban this user?",
            "Ban user",
            "All their sessions end at once, and they cannot log in while the ban lasts. \
             It replaces any earlier ban.",
        ),
        (Action::Unban, _) => ("Lift this user's ban?", "Lift ban", "They can log in again."),
    };
    let user = User { id: id.clone() };
    Confirm {
        consequence: consequence.to_owned(),
        hidden: [("id", id)].into_iter().chain(session.map(|id| ("session", id))).collect(),
        message: (!matches!(action, Action::Unban)).then_some(message),
        duration: matches!(action, Action::Ban).then_some(duration),
        cancel: user.url(),
        users: vec![user],
        ..Confirm::new(frame, question, button)
    }
}

fn one_day() -> String {
    "1d".to_owned()
}
