//! The question before an action.

use askama::Template;

use crate::console::page::{Failure, Frame, Page};
use crate::console::show::User;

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
