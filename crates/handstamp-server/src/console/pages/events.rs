//! The event log, newest first.

use askama::Template;
use handstamp::{Event, EventKind};
use serde::Deserialize;

use crate::api::caller::Viewers;
use crate::console::access::Operator;
use crate::console::input::Query;
use crate::console::page::{Frame, Page, render};
use crate::console::show::{self, Moment, User};

const PAGE: usize = 100;

#[derive(Deserialize)]
pub struct Fields {
    before: Option<String>,
}

#[derive(Template)]
#[template(path = "events.html")]
struct Events {
    frame: Frame,
    rows: Vec<Row>,
    newest: bool,
    older: Option<String>,
}

struct Row {
    when: Moment,
    tone: &'static str,
    what: String,
    user: User,
    session: Option<String>,
    by: String,
}

pub async fn show(operator: Operator<Viewers>, Query(Fields { before }): Query<Fields>) -> Page {
    let Operator { sessions, frame, .. } = operator;
    let mut events = sessions.inspect().earlier_events(before.as_deref(), PAGE + 1).await?;
    let (now, more) = (sessions.inspect().now().await?, events.len() > PAGE);
    events.truncate(PAGE);
    let older = events.last().filter(|_| more).map(|(cursor, _)| cursor.clone());
    let rows = events.into_iter().map(|(_, event)| {
        let (tone, what) = describe(&event);
        let (when, user) = (Moment { at: event.at, now }, User { id: event.user_id });
        Row { when, tone, what, user, session: event.session_id, by: event.by }
    });
    render(&Events { frame, rows: rows.collect(), newest: before.is_none(), older })
}

fn describe(event: &Event) -> (&'static str, String) {
    match (event.kind, event.reason) {
        (EventKind::SessionStarted, _) => ("login", "logged in".into()),
        (EventKind::SessionRotated, _) => ("rotated", "token rotated".into()),
        (EventKind::UserBanned, _) => ("banned", "ban set".into()),
        (EventKind::UserUnbanned, _) => ("good", "ban ended".into()),
        (_, Some(reason)) => (reason.as_str(), show::reason(reason)),
        (kind, None) => ("plain", format!("{kind:?}")),
    }
}
