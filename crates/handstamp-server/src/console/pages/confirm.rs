//! The question before an action, and the notice after it.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use serde::{Deserialize, Serialize};

use crate::console::page::{Failure, Frame, Page};
use crate::console::show::User;
use crate::words;

/// A ban's durations, as sent and as shown. None is for good.
const DURATIONS: [(&str, &str); 5] =
    [("1h", "1 hour"), ("1d", "1 day"), ("7d", "1 week"), ("30d", "30 days"), ("", "For good")];

#[derive(Template)]
#[template(path = "confirm.html")]
pub struct Confirm {
    pub frame: Frame,
    pub question: String,
    pub consequence: String,
    /// Who is affected, or the first of them.
    pub users: Vec<User>,
    pub more_users: usize,
    pub action: String,
    pub hidden: Vec<(&'static str, String)>,
    /// Each of these is asked for if it is `Some`, which holds what was entered.
    pub message: Option<String>,
    pub duration: Option<String>,
    pub whole_users: Option<bool>,
    pub app_name: Option<String>,
    pub button: &'static str,
    pub cancel: String,
    pub failure: Option<Failure>,
}

impl Confirm {
    pub fn new(frame: Frame, question: impl Into<String>, button: &'static str) -> Self {
        Self {
            action: frame.path.clone(),
            frame,
            question: question.into(),
            consequence: String::new(),
            users: Vec::new(),
            more_users: 0,
            hidden: Vec::new(),
            message: None,
            duration: None,
            whole_users: None,
            app_name: None,
            button,
            cancel: "/console/sessions".to_owned(),
            failure: None,
        }
    }

    /// Asks again, saying what went wrong.
    pub fn failed(self, failure: impl Into<Failure>) -> Page {
        let failure: Failure = failure.into();
        failure.with_page(&Self { failure: Some(failure.clone()), ..self })
    }

    fn durations(&self) -> impl Iterator<Item = (&str, &str, bool)> {
        let chosen = self.duration.as_deref();
        DURATIONS.into_iter().map(move |(value, label)| (value, label, chosen == Some(value)))
    }
}

/// Travels in the next page's address, so it holds no text that a link could make up.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Outcome {
    done: Option<Done>,
    ended: usize,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Done {
    Kicked,
    Banned,
    BannedEvictably,
    Unbanned,
}

impl Done {
    /// `back` has a query already.
    pub fn redirect(self, ended: usize, back: &str) -> Page {
        let outcome = serde_html_form::to_string(Outcome { done: Some(self), ended });
        Ok(Redirect::to(&format!("{back}&{}", outcome.unwrap_or_default())).into_response())
    }
}

impl Outcome {
    /// Its tone and its text.
    pub fn notice(&self) -> Option<(&'static str, String)> {
        Some(match self.done? {
            Done::Kicked if self.ended == 0 => {
                ("good", "There was no session left to kick.".into())
            }
            Done::Kicked => ("good", format!("Kicked {}.", words::count(self.ended, "session"))),
            Done::Banned => ("good", "The user is banned, and their sessions have ended.".into()),
            Done::BannedEvictably => (
                "warning",
                "The sessions have ended and the ban is stored, but Redis may evict it. Set \
                 maxmemory-policy to a volatile-* policy or noeviction."
                    .into(),
            ),
            Done::Unbanned => ("good", "The user may log in again.".into()),
        })
    }
}
