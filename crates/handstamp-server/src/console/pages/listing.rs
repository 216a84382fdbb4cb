//! Lists that come from a walk over the accounts, a short stretch a page.

use std::time::{Duration, Instant};

use askama::Template;
use askama::filters::HtmlSafe;
use handstamp::{AccountInfo, Result, Sessions};
use serde::{Deserialize, Serialize};

use crate::console::show::grouped;

/// No step begins after this long.
const BUDGET: Duration = Duration::from_millis(120);
/// A page ends with the step that brings it this many rows.
const ENOUGH_ROWS: usize = 50;

/// How far a walk has come. It travels in the next page's address.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Place {
    cursor: Option<String>,
    accounts: u64,
    rows: u64,
}

pub struct Listing<R> {
    pub rows: Vec<R>,
    pub progress: Progress,
}

#[derive(Template)]
#[template(path = "progress.html")]
pub struct Progress {
    /// Where this page ended.
    place: Place,
    /// The first page's address, up to where more parameters may follow.
    start: String,
}

impl HtmlSafe for Progress {}

impl Place {
    /// `rows_of` is given each user's account. Guests are passed over.
    pub async fn walk<R>(
        mut self,
        sessions: &Sessions,
        start: String,
        rows_of: impl Fn(String, AccountInfo) -> Vec<R>,
    ) -> Result<Listing<R>> {
        let (began, mut users, mut rows) = (Instant::now(), Vec::new(), 0);
        loop {
            let step = sessions.inspect().accounts(self.cursor.as_deref()).await?;
            self.accounts = self.accounts.saturating_add(step.accounts.len() as u64);
            self.cursor = step.next;
            for account in step.accounts {
                let Some(id) = account.user_id.clone() else { continue };
                let found = rows_of(id.clone(), account);
                rows += found.len();
                users.extend((!found.is_empty()).then_some((id, found)));
            }
            if self.cursor.is_none() || rows >= ENOUGH_ROWS || began.elapsed() >= BUDGET {
                break;
            }
        }
        users.sort_by(|a, b| a.0.cmp(&b.0));
        users.dedup_by(|a, b| a.0 == b.0);
        self.rows = self.rows.saturating_add(rows as u64);
        let rows = users.into_iter().flat_map(|(_, rows)| rows).collect();
        Ok(Listing { rows, progress: Progress { place: self, start } })
    }
}

impl Progress {
    pub fn goes_on(&self) -> bool {
        self.place.cursor.is_some()
    }

    /// On this page or an earlier one.
    pub fn found_any(&self) -> bool {
        self.place.rows > 0
    }

    fn next(&self) -> String {
        format!("{}{}", self.start, serde_html_form::to_string(&self.place).unwrap_or_default())
    }

    fn accounts(&self) -> String {
        grouped(self.place.accounts)
    }
}
