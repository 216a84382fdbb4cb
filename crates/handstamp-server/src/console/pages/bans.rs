//! The bans in force.

use askama::Template;
use handstamp::AccountInfo;

use super::listing::{Listing, Place};
use crate::api::caller::Viewers;
use crate::console::access::Operator;
use crate::console::input::Query;
use crate::console::page::{Frame, Page, render};
use crate::console::show::{Moment, User};

#[derive(Template)]
#[template(path = "bans.html")]
struct Bans {
    frame: Frame,
    listing: Listing<Row>,
}

struct Row {
    user: User,
    until: Option<Moment>,
    message: Option<String>,
}

pub async fn show(operator: Operator<Viewers>, Query(place): Query<Place>) -> Page {
    let Operator { sessions, frame, .. } = operator;
    let now = sessions.inspect().now().await?;
    let rows = |id, account: AccountInfo| {
        Vec::from_iter(account.ban.map(|ban| Row {
            user: User { id },
            until: ban.until.map(|at| Moment { at, now }),
            message: ban.message,
        }))
    };
    let listing = place.walk(&sessions, "/console/bans?".to_owned(), rows).await?;
    render(&Bans { frame, listing })
}
