//! A user's ban.

use axum::Json;
use handstamp::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Answer;
use super::caller::{AnyRole, Apps, Caller};
use super::input::{Input, Nothing, Path};
use super::users::UserPath;
use super::values::Duration;
use crate::loose::Span;

#[derive(Default, Serialize, ToSchema)]
pub struct Ban {
    banned: bool,
    /// Null for a ban that never lapses.
    #[schema(required)]
    until: Option<Timestamp>,
    #[schema(required)]
    message: Option<String>,
}

impl From<handstamp::Ban> for Ban {
    fn from(ban: handstamp::Ban) -> Self {
        Self { banned: true, until: ban.until, message: ban.message }
    }
}

/// Read a user's ban
///
/// Roles: app, viewer, admin.
#[utoipa::path(get, path = "/v1/users/{user_id}/ban", tag = "users", params(UserPath),
    responses((status = 200, description = "The ban in force, if any", body = Ban)))]
pub async fn get_ban(caller: Caller<AnyRole>, Path(path): Path<UserPath>, _: Input) -> Answer<Ban> {
    let ban = caller.sessions.user(path.user_id)?.banned().await?;
    Ok(Json(ban.map(Ban::from).unwrap_or_default()))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BanRequest {
    /// Left out, the ban is for good.
    #[schema(value_type = Option<Duration>)]
    duration: Option<Span>,
    /// What the user is told.
    message: Option<String>,
}

/// Ban a user
///
/// Ends every session and blocks login. Replaces any earlier ban. Roles: app, admin.
#[utoipa::path(put, path = "/v1/users/{user_id}/ban", tag = "users", params(UserPath),
    request_body = Option<BanRequest>,
    responses((status = 200, description = "The ban", body = Ban)))]
pub async fn ban(
    caller: Caller<Apps>,
    Path(path): Path<UserPath>,
    Input(_, request): Input<Nothing, BanRequest>,
) -> Answer<Ban> {
    let (user, duration) = (caller.sessions.user(path.user_id)?, request.duration.map(|it| it.0));
    Ok(Json(user.ban(duration, request.message.as_deref()).await?.into()))
}

/// Lift a user's ban
///
/// Roles: app, admin.
#[utoipa::path(delete, path = "/v1/users/{user_id}/ban", tag = "users", params(UserPath),
    responses((status = 200, description = "The user is not banned", body = Ban)))]
pub async fn unban(caller: Caller<Apps>, Path(path): Path<UserPath>, _: Input) -> Answer<Ban> {
    caller.sessions.user(path.user_id)?.unban().await?;
    Ok(Json(Ban::default()))
}
