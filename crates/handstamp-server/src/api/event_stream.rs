//! The event log as server-sent events.

use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use handstamp::{EventPage, Sessions};
use http::HeaderMap;
use serde::Deserialize;
use utoipa::IntoParams;

use super::caller::{Caller, Viewers};
use super::input::Input;
use crate::problem::Problem;
use crate::state::Shared;

const PAGE: usize = 1000;
const BETWEEN_POLLS: Duration = Duration::from_millis(200);

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct StreamQuery {
    /// A cursor to begin after. `Last-Event-ID` overrides it. With neither, the stream begins now.
    after: Option<String>,
}

/// Follow the events of all instances
///
/// Each message's data is one event, and its id is a cursor. A message of the type `trimmed` says
/// that events may have been missed. Roles: viewer, admin.
#[utoipa::path(get, path = "/v1/events/stream", tag = "events",
    params(StreamQuery, ("Last-Event-ID" = Option<String>, Header)),
    responses((status = 200, description = "Server-sent events", body = String,
        content_type = "text/event-stream")))]
pub async fn stream_events(
    Caller { sessions, .. }: Caller<Viewers>,
    State(state): State<Shared>,
    headers: HeaderMap,
    Input(query, _): Input<StreamQuery>,
) -> Result<impl IntoResponse, Problem> {
    let last_seen = headers.get("last-event-id").filter(|id| !id.is_empty());
    let last_seen = last_seen.map(|id| String::from_utf8_lossy(id.as_bytes()).into_owned());
    let start = match last_seen.or(query.after) {
        Some(cursor) => cursor,
        None => sessions.events_cursor().await?,
    };
    // Read before answering, so that a bad cursor or a store fault gets its status.
    let first = sessions.events(Some(&start), PAGE).await?;
    let later = stream::unfold((sessions, first.cursor.clone()), async |(sessions, cursor)| {
        let page = next_page(&sessions, &cursor).await;
        let cursor = page.cursor.clone();
        Some((page, (sessions, cursor)))
    });
    // With this id, a client that is cut off before the first event still misses nothing.
    let messages = stream::iter([Ok(Event::default().id(start))])
        .chain(stream::iter([first]).chain(later).flat_map(|page| stream::iter(messages(page))))
        .take_until(state.stopping.clone().cancelled_owned());
    Ok(([("x-accel-buffering", "no")], Sse::new(messages).keep_alive(KeepAlive::new())))
}

/// Waits out a store fault: the cursor keeps the place.
async fn next_page(sessions: &Sessions, cursor: &str) -> EventPage {
    loop {
        match sessions.events(Some(cursor), PAGE).await {
            Ok(page) if page.cursor != cursor => return page,
            _ => tokio::time::sleep(BETWEEN_POLLS).await,
        }
    }
}

fn messages(page: EventPage) -> impl Iterator<Item = Result<Event, axum::Error>> {
    let trimmed = page.trimmed.then(|| Ok(Event::default().event("trimmed").data("{}")));
    let events =
        page.events.into_iter().map(|(id, event)| Event::default().id(id).json_data(event));
    trimmed.into_iter().chain(events)
}
