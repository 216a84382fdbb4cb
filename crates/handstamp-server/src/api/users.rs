//! One user's sessions and profile.

use axum::Json;
use handstamp::Kick;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Answer;
use super::caller::{AnyRole, Apps, Caller};
use super::input::{AnyJson, Input, Path};
use super::views::Session;
use crate::keys::Role;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct UserPath {
    /// Percent-encoded.
    pub user_id: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct SessionPath {
    /// Percent-encoded.
    user_id: String,
    /// The session's public id.
    session_id: String,
}

#[derive(Serialize, ToSchema)]
pub struct SessionList {
    /// Oldest first.
    sessions: Vec<Session>,
}

/// List a user's live sessions
///
/// Without their data. Roles: app, viewer, admin.
#[utoipa::path(get, path = "/v1/users/{user_id}/sessions", tag = "users", params(UserPath),
    responses((status = 200, description = "The sessions", body = SessionList)))]
pub async fn list_sessions(
    caller: Caller<AnyRole>,
    Path(path): Path<UserPath>,
    _: Input,
) -> Answer<SessionList> {
    let sessions = caller.sessions.user(path.user_id)?.sessions().await?;
    Ok(Json(SessionList { sessions: sessions.iter().map(Session::without_data).collect() }))
}

/// Read one session
///
/// This is not activity. Roles: app, admin, and viewer without the data.
#[utoipa::path(get, path = "/v1/users/{user_id}/sessions/{session_id}", tag = "users",
    params(SessionPath), responses((status = 200, description = "The session", body = Session)))]
pub async fn get_session(
    caller: Caller<AnyRole>,
    Path(path): Path<SessionPath>,
    _: Input,
) -> Answer<Session> {
    let session = caller.sessions.user(path.user_id)?.session(&path.session_id).await??;
    Ok(Json(match caller.role {
        Role::App | Role::Admin => Session::whole(&session),
        Role::Viewer => Session::without_data(&session),
    }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct KickQuery {
    /// Only sessions of this device type.
    device: Option<String>,
    /// Spares the session with this public id.
    except: Option<String>,
    /// What the kicked clients are told.
    message: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Ended {
    /// How many sessions ended.
    ended: usize,
}

/// Kick a user's sessions
///
/// Roles: app, admin.
#[utoipa::path(delete, path = "/v1/users/{user_id}/sessions", tag = "users",
    params(UserPath, KickQuery),
    responses((status = 200, description = "No instance accepts them any more", body = Ended)))]
pub async fn kick(
    caller: Caller<Apps>,
    Path(path): Path<UserPath>,
    Input(query, _): Input<KickQuery>,
) -> Answer<Ended> {
    let kick = query.device.into_iter().fold(Kick::all(), Kick::device);
    let kick = query.except.into_iter().fold(kick, Kick::except);
    let kick = query.message.into_iter().fold(kick, Kick::message);
    Ok(Json(Ended { ended: caller.sessions.user(path.user_id)?.kick_with(kick).await? }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct KickSessionQuery {
    /// What the kicked client is told.
    message: Option<String>,
}

/// Kick one session
///
/// Roles: app, admin.
#[utoipa::path(delete, path = "/v1/users/{user_id}/sessions/{session_id}", tag = "users",
    params(SessionPath, KickSessionQuery),
    responses((status = 200, description = "No instance accepts it any more", body = Ended)))]
pub async fn kick_session(
    caller: Caller<Apps>,
    Path(path): Path<SessionPath>,
    Input(query, _): Input<KickSessionQuery>,
) -> Answer<Ended> {
    let kick = query.message.into_iter().fold(Kick::session(path.session_id), Kick::message);
    Ok(Json(Ended { ended: caller.sessions.user(path.user_id)?.kick_with(kick).await? }))
}

#[derive(Serialize, ToSchema)]
pub struct Updated {
    /// How many sessions show the new profile. With none, nothing is stored.
    updated: usize,
}

/// Replace a user's profile
///
/// The body is the profile. It goes with the last of the user's sessions. Roles: app, admin.
#[utoipa::path(put, path = "/v1/users/{user_id}/profile", tag = "users", params(UserPath),
    request_body = Object,
    responses((status = 200, description = "Every live session shows it", body = Updated)))]
pub async fn set_profile(
    caller: Caller<Apps>,
    Path(path): Path<UserPath>,
    AnyJson(profile): AnyJson,
) -> Answer<Updated> {
    Ok(Json(Updated { updated: caller.sessions.user(path.user_id)?.set_profile(&profile).await? }))
}
