//! The event log, a page at a time.

use axum::Json;
use handstamp::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Answer;
use super::caller::{Caller, Viewers};
use super::input::Input;

const DEFAULT_LIMIT: usize = 100;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct EventsQuery {
    /// An earlier page's cursor. Left out, the page begins with the oldest event that is kept.
    after: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct EventPage {
    /// Oldest first.
    #[schema(value_type = Vec<Event>)]
    events: Vec<handstamp::Event>,
    /// Where to go on.
    cursor: String,
    /// Whether events after the given cursor may have been dropped from the log.
    trimmed: bool,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "only describes the library's type")]
pub struct Event {
    /// `session_started`, `session_rotated`, `session_ended`, `user_banned` or `user_unbanned`.
    r#type: String,
    user_id: String,
    /// Null for bans.
    #[schema(required)]
    session_id: Option<String>,
    /// Why a session ended.
    #[schema(required)]
    reason: Option<String>,
    /// Who did it: an API key's name, `user`, `application` or `expiry`.
    by: String,
    at: Timestamp,
}

/// Read the events of all instances
///
/// Roles: viewer, admin.
#[utoipa::path(get, path = "/v1/events", tag = "events", params(EventsQuery),
    responses((status = 200, description = "A page, which may be empty", body = EventPage)))]
pub async fn list_events(
    caller: Caller<Viewers>,
    Input(query, _): Input<EventsQuery>,
) -> Answer<EventPage> {
    let limit = query.limit.unwrap_or(DEFAULT_LIMIT);
    let page = caller.sessions.events(query.after.as_deref(), limit).await?;
    let events = page.events.into_iter().map(|(_, event)| event).collect();
    Ok(Json(EventPage { events, cursor: page.cursor, trimmed: page.trimmed }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LatestQuery {
    /// An earlier page's cursor. Left out, the page begins with the newest event.
    before: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct LatestEvents {
    /// Newest first.
    #[schema(value_type = Vec<Event>)]
    events: Vec<handstamp::Event>,
    /// Where to go on. Null at the end of the log.
    #[schema(required)]
    cursor: Option<String>,
}

/// Read the latest events, going back in time
///
/// Roles: viewer, admin.
#[utoipa::path(get, path = "/v1/events/latest", tag = "events", params(LatestQuery),
    responses((status = 200, description = "A page, which may be empty", body = LatestEvents)))]
pub async fn latest_events(
    caller: Caller<Viewers>,
    Input(query, _): Input<LatestQuery>,
) -> Answer<LatestEvents> {
    let limit = query.limit.unwrap_or(DEFAULT_LIMIT);
    let page = caller.sessions.inspect().earlier_events(query.before.as_deref(), limit).await?;
    let (mut cursors, events): (Vec<_>, Vec<_>) = page.into_iter().unzip();
    Ok(Json(LatestEvents { cursor: cursors.pop().filter(|_| events.len() == limit), events }))
}
