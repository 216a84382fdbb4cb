//! What the holder of a token can do to its session.

use std::collections::HashSet;

use axum::Json;
use axum::extract::State;
use handstamp::{Change, IdleTimeout, Reason, Settings};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Answer;
use super::caller::{Apps, Caller};
use super::input::{Input, Nothing};
use super::token::SessionToken;
use super::unparsed::{Array, Members};
use super::values::Duration;
use super::views::{Issued, Session};
use crate::loose::Span;
use crate::state::Shared;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct CheckQuery {
    /// Does not count as activity.
    #[serde(default)]
    passive: bool,
    /// Answers 403 `reauthentication_required` if the last authentication is older than this.
    #[param(value_type = Option<String>, example = "5m")]
    max_age: Option<Span>,
}

/// Check and renew a session
///
/// Roles: app, admin.
#[utoipa::path(get, path = "/v1/session", tag = "session", params(SessionToken, CheckQuery),
    responses((status = 200, description = "The session", body = Session)))]
pub async fn check(
    Caller { sessions, .. }: Caller<Apps>,
    token: SessionToken,
    Input(query, _): Input<CheckQuery>,
) -> Answer<Session> {
    let session = match query.passive {
        true => sessions.check_passive(token.get()?).await??,
        false => sessions.check(token.get()?).await??,
    };
    if let Some(Span(max_age)) = query.max_age {
        session.require_recent(max_age)?;
    }
    Ok(Json(Session::whole(&session)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TimeoutsRequest {
    #[schema(value_type = Option<Duration>)]
    idle_timeout: Option<IdleTimeout>,
    /// Counted from the session's start.
    #[schema(value_type = Option<Duration>)]
    lifetime: Option<Span>,
}

/// Change a session's timeouts
///
/// Roles: app, admin.
#[utoipa::path(patch, path = "/v1/session", tag = "session", params(SessionToken),
    request_body = TimeoutsRequest,
    responses((status = 200, description = "The session", body = Session)))]
pub async fn set_timeouts(
    Caller { sessions, .. }: Caller<Apps>,
    token: SessionToken,
    Input(_, request): Input<Nothing, TimeoutsRequest>,
) -> Answer<Session> {
    let lifetime = request.lifetime.map(|span| span.0);
    let session = sessions.set_timeouts(token.get()?, request.idle_timeout, lifetime).await?;
    Ok(Json(Session::whole(&session)))
}

/// Sets, then removals, then increments: all or nothing.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WriteRequest {
    #[schema(value_type = Option<HashMap<String, Value>>)]
    set: Option<Members>,
    #[schema(value_type = Option<Vec<String>>)]
    remove: Option<Array<String>>,
    /// A missing key counts as 0.
    #[schema(value_type = Option<HashMap<String, i64>>)]
    increment: Option<Members<i64>>,
    /// Answers 409 `version_conflict` unless the data still has this version.
    if_version: Option<String>,
}

impl WriteRequest {
    pub fn into_change(self, settings: &Settings) -> handstamp::Result<Change> {
        let max = settings.max_data_bytes;
        let removals = || self.remove.iter().flat_map(|keys| keys.items("remove"));
        let mut change = self.if_version.into_iter().fold(Change::new(), Change::if_version);
        if let Some(increment) = self.increment {
            for (key, by) in increment.fitting(max, "increment", |_| true)? {
                change = change.increment(key, by);
            }
        }
        if let Some(set) = self.set {
            // A set that is too large by itself may still fit, without the keys that are removed.
            let removed: HashSet<String> = match set.bytes() > max {
                true => removals().collect::<Result<_, _>>()?,
                false => HashSet::new(),
            };
            for (key, value) in set.fitting(max, "set", |key| !removed.contains(key))? {
                change = change.set(key, &value)?;
            }
        }
        for key in removals() {
            change = change.remove(key?);
        }
        Ok(change)
    }
}

/// Change a session's data
///
/// Keys that the call does not name keep their values. Roles: app, admin.
#[utoipa::path(patch, path = "/v1/session/data", tag = "session", params(SessionToken),
    request_body = WriteRequest,
    responses((status = 200, description = "The session", body = Session)))]
pub async fn write(
    Caller { sessions, .. }: Caller<Apps>,
    token: SessionToken,
    Input(_, request): Input<Nothing, WriteRequest>,
) -> Answer<Session> {
    let change = request.into_change(sessions.settings())?;
    Ok(Json(Session::whole(&sessions.write(token.get()?, change).await?)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RotateRequest {
    /// The user has just proved who they are: resets `authenticated_at`.
    pub reauthenticated: Option<bool>,
}

/// Give a session a new token
///
/// The old one ends as `rotated`. Roles: app, admin.
#[utoipa::path(post, path = "/v1/session/rotate", tag = "session", params(SessionToken),
    request_body = Option<RotateRequest>,
    responses((status = 200, description = "The session with its new token", body = Issued)))]
pub async fn rotate(
    Caller { sessions, .. }: Caller<Apps>,
    State(state): State<Shared>,
    token: SessionToken,
    Input(_, request): Input<Nothing, RotateRequest>,
) -> Answer<Issued> {
    let issued = match request.reauthenticated {
        Some(true) => sessions.reauthenticate(token.get()?).await?,
        _ => sessions.rotate(token.get()?).await?,
    };
    Ok(Json(Issued::new(&issued, &state.web)))
}

#[derive(Serialize, ToSchema)]
pub struct LoggedOut {
    /// The `Set-Cookie` value that takes the token away.
    set_cookie: String,
}

/// Log out
///
/// Succeeds also if the session had ended already. Roles: app, admin.
#[utoipa::path(delete, path = "/v1/session", tag = "session", params(SessionToken),
    responses((status = 200, description = "The session is over", body = LoggedOut)))]
pub async fn logout(
    Caller { sessions, .. }: Caller<Apps>,
    State(state): State<Shared>,
    token: SessionToken,
    _: Input,
) -> Answer<LoggedOut> {
    match token.get() {
        Ok(token) => sessions.logout(token).await?,
        // A misspelt header must not look like a logout.
        Err(Reason::Missing) => return Err(Reason::Missing.into()),
        Err(_) => {}
    }
    Ok(Json(LoggedOut { set_cookie: state.web.clear_cookie() }))
}
