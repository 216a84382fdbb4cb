//! The notice after an action. It travels in a cookie that is good for one page, since a link
//! could make up an address.

use axum::response::{IntoResponse, Redirect};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use http::HeaderMap;
use http::header::SET_COOKIE;
use serde::{Deserialize, Serialize};

use crate::console::input::cookies;
use crate::console::page::{Page, ROOT};
use crate::words;

const NAME: &str = "handstamp-outcome";
const LIFETIME: Duration = Duration::seconds(30);

#[derive(Default, Deserialize, Serialize)]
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
    pub fn redirect(self, ended: usize, back: &str) -> Page {
        let outcome = serde_html_form::to_string(Outcome { done: Some(self), ended });
        let cookie = set_cookie(outcome.unwrap_or_default(), LIFETIME);
        Ok(([(SET_COOKIE, cookie)], Redirect::to(back)).into_response())
    }
}

impl Outcome {
    pub fn of(request: &HeaderMap) -> Self {
        let read = cookies(request, NAME).find_map(|value| serde_html_form::from_str(&value).ok());
        read.unwrap_or_default()
    }

    /// Has the browser forget it, now that `page` shows it.
    pub fn spent_on(self, page: Page) -> Page {
        let removal = self.done.map(|_| [(SET_COOKIE, set_cookie(String::new(), Duration::ZERO))]);
        Ok((removal, page?).into_response())
    }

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

fn set_cookie(value: String, lifetime: Duration) -> String {
    let cookie = Cookie::build((NAME, value)).path(ROOT).http_only(true);
    cookie.same_site(SameSite::Strict).max_age(lifetime).to_string()
}
