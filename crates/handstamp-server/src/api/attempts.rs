//! The login throttle.

use std::net::IpAddr;

use axum::Json;
use handstamp::Attempt;
use serde::Deserialize;
use utoipa::ToSchema;

use super::Answer;
use super::caller::{Apps, Caller};
use super::input::{Input, Nothing};

/// A name, an address or both.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AttemptRequest {
    /// The name that was typed. Letter case and spaces around it make no difference.
    name: Option<String>,
    /// The client's IP address. All of an IPv6 /64 is one client.
    #[schema(value_type = Option<String>)]
    ip: Option<IpAddr>,
}

impl AttemptRequest {
    fn attempt(&self) -> Attempt {
        let attempt = self.name.as_deref().into_iter().fold(Attempt::new(), Attempt::name);
        self.ip.into_iter().fold(attempt, Attempt::ip)
    }
}

/// Count a login attempt
///
/// Call it before checking the password. Past the limit the answer is 429 with `Retry-After`.
/// Roles: app, admin.
#[utoipa::path(post, path = "/v1/attempts", tag = "attempts", request_body = AttemptRequest,
    responses((status = 200, description = "The attempt may go ahead", body = Nothing)))]
pub async fn count_attempt(
    caller: Caller<Apps>,
    Input(_, request): Input<Nothing, AttemptRequest>,
) -> Answer<Nothing> {
    caller.sessions.count_attempt(&request.attempt()).await?;
    Ok(Json(Nothing {}))
}

/// Reset the count after a right password
///
/// With both a name and an address, the address gets back only this one attempt.
/// Roles: app, admin.
#[utoipa::path(post, path = "/v1/attempts/reset", tag = "attempts", request_body = AttemptRequest,
    responses((status = 200, description = "The count is reset", body = Nothing)))]
pub async fn reset_attempts(
    caller: Caller<Apps>,
    Input(_, request): Input<Nothing, AttemptRequest>,
) -> Answer<Nothing> {
    caller.sessions.reset_attempts(&request.attempt()).await?;
    Ok(Json(Nothing {}))
}
