//! Browsing and filtering everyone's sessions.

use std::net::IpAddr;

use askama::Template;
use handstamp::{AccountInfo, SessionInfo, Timestamp};
use http::HeaderMap;
use serde::{Deserialize, Serialize};

use super::listing::{Listing, Place};
use super::outcome::Outcome;
use crate::api::caller::Viewers;
use crate::console::access::Operator;
use crate::console::input::{Query, given};
use crate::console::page::{Frame, Page, render};
use crate::console::show::{Session, User};

/// A user may have a thousand. The rest are on their own page.
const ROWS_PER_USER: usize = 20;

/// Letter case and spaces around a field make no difference.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Filter {
    /// Part of an id.
    user: String,
    device: String,
    /// A whole address, or the start of one.
    address: String,
}

#[derive(Template)]
#[template(path = "sessions.html")]
struct Shown {
    frame: Frame,
    notice: Option<(&'static str, String)>,
    filter: Filter,
    query: String,
    listing: Listing<Row>,
}

struct Row {
    user: User,
    session: Session,
    /// On a user's last row, how many more sessions match.
    unlisted: usize,
}

pub async fn show(
    Operator { sessions, frame, .. }: Operator<Viewers>,
    Query(filter): Query<Filter>,
    Query(place): Query<Place>,
    headers: HeaderMap,
) -> Page {
    let outcome = Outcome::of(&headers);
    let query = serde_html_form::to_string(&filter).unwrap_or_default();
    let (wanted, now) = (filter.folded(), sessions.inspect().now().await?);
    let rows = |id, account| wanted.rows(id, &account, now);
    let listing = place.walk(&sessions, format!("/console/sessions?{query}&"), rows).await?;
    let page = render(&Shown { frame, notice: outcome.notice(), filter, query, listing });
    outcome.spent_on(page)
}

impl Filter {
    fn is_set(&self) -> bool {
        [&self.user, &self.device, &self.address].iter().any(|field| !field.trim().is_empty())
    }

    fn folded(&self) -> Self {
        let fold = |field: &str| field.trim().to_lowercase();
        Self { user: fold(&self.user), device: fold(&self.device), address: fold(&self.address) }
    }

    fn rows(&self, id: String, account: &AccountInfo, now: Timestamp) -> Vec<Row> {
        if !id.to_lowercase().contains(&self.user) {
            return Vec::new();
        }
        let mut matching = account.sessions.iter().rev().filter(|session| self.lets_pass(session));
        let row = |session| Row {
            user: User { id: id.clone() },
            session: Session::new(session, now),
            unlisted: 0,
        };
        let mut rows: Vec<_> = matching.by_ref().take(ROWS_PER_USER).map(row).collect();
        if let Some(last) = rows.last_mut() {
            last.unlisted = matching.count();
        }
        rows
    }

    fn lets_pass(&self, session: &SessionInfo) -> bool {
        let is_device =
            |wanted| session.device().is_some_and(|it| it.trim().to_lowercase() == wanted);
        let is_address = |wanted: &str| {
            session.ip().map(|ip| ip.to_canonical()).is_some_and(|ip| {
                match wanted.parse::<IpAddr>() {
                    // Or 10.0.0.1 would select 10.0.0.12 for a kick too.
                    Ok(whole) => whole.to_canonical() == ip,
                    Err(_) => ip.to_string().starts_with(wanted),
                }
            })
        };
        given(&self.device).is_none_or(is_device) && given(&self.address).is_none_or(is_address)
    }
}
