//! Walks over all accounts, a step a call, so that no call's cost grows with their number.

use axum::Json;
use handstamp::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Answer;
use super::caller::{Caller, Viewers};
use super::input::Input;
use super::views::Session;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct WalkQuery {
    /// An earlier page's `next`. Left out, the walk begins.
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct SessionPage {
    /// In no order.
    sessions: Vec<Session>,
    /// Where to go on. Null at the end.
    #[schema(required)]
    next: Option<String>,
}

/// Browse all live sessions
///
/// Users' and guests', without their data. A page may be empty before the end, and a session may
/// come twice. Roles: viewer, admin.
#[utoipa::path(get, path = "/v1/sessions", tag = "operations", params(WalkQuery),
    responses((status = 200, description = "A page", body = SessionPage)))]
pub async fn browse_sessions(
    caller: Caller<Viewers>,
    Input(query, _): Input<WalkQuery>,
) -> Answer<SessionPage> {
    let page = caller.sessions.inspect().accounts(query.cursor.as_deref()).await?;
    let sessions = page.accounts.iter().flat_map(|account| &account.sessions);
    let sessions = sessions.map(Session::without_data).collect();
    Ok(Json(SessionPage { sessions, next: page.next }))
}

#[derive(Serialize, ToSchema)]
pub struct BanPage {
    /// In no order.
    bans: Vec<BannedUser>,
    /// Where to go on. Null at the end.
    #[schema(required)]
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct BannedUser {
    user_id: String,
    /// Null for a ban that never lapses.
    #[schema(required)]
    until: Option<Timestamp>,
    #[schema(required)]
    message: Option<String>,
}

/// Browse all bans in force
///
/// A page may be empty before the end, and a ban may come twice. Roles: viewer, admin.
#[utoipa::path(get, path = "/v1/bans", tag = "operations", params(WalkQuery),
    responses((status = 200, description = "A page", body = BanPage)))]
pub async fn browse_bans(
    caller: Caller<Viewers>,
    Input(query, _): Input<WalkQuery>,
) -> Answer<BanPage> {
    let page = caller.sessions.inspect().accounts(query.cursor.as_deref()).await?;
    let bans = page.accounts.into_iter().filter_map(|account| {
        let (user_id, ban) = account.user_id.zip(account.ban)?;
        Some(BannedUser { user_id, until: ban.until, message: ban.message })
    });
    Ok(Json(BanPage { bans: bans.collect(), next: page.next }))
}
