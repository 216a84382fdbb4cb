//! All of one user's login state.

use axum::Json;
use handstamp::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::Answer;
use super::bans::Ban;
use super::caller::{AnyRole, Caller};
use super::input::{Input, Path};
use super::users::UserPath;
use super::views::Session;

#[derive(Serialize, ToSchema)]
pub struct Account {
    /// The live ones, oldest first, without their data.
    sessions: Vec<Session>,
    /// Newest first.
    ended: Vec<EndedSession>,
    ban: Ban,
}

#[derive(Serialize, ToSchema)]
pub struct EndedSession {
    id: String,
    #[schema(required)]
    device: Option<String>,
    reason: &'static str,
    /// What the kick or the ban said.
    #[schema(required)]
    message: Option<String>,
    /// Who did it, as in an event.
    #[schema(required)]
    by: Option<String>,
    at: Timestamp,
}

/// Read a user's sessions, why recent ones ended, and any ban
///
/// Roles: app, viewer, admin.
#[utoipa::path(get, path = "/v1/users/{user_id}", tag = "users", params(UserPath),
    responses((status = 200, description = "Empty for an unknown user", body = Account)))]
pub async fn get_account(
    caller: Caller<AnyRole>,
    Path(path): Path<UserPath>,
    _: Input,
) -> Answer<Account> {
    let account = caller.sessions.user(path.user_id)?.info().await?;
    let ended = account.ended.into_iter().map(|it| EndedSession {
        id: it.id,
        device: it.device,
        reason: it.reason.as_str(),
        message: it.message,
        by: it.by,
        at: it.at,
    });
    Ok(Json(Account {
        sessions: account.sessions.iter().map(Session::without_data).collect(),
        ended: ended.collect(),
        ban: account.ban.map(Ban::from).unwrap_or_default(),
    }))
}
