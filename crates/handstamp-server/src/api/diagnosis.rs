//! Why a token does not work, and how the server is set up.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::Answer;
use super::caller::{Admins, Caller, Viewers};
use super::input::{Input, Nothing};
use crate::explain::Explanation;
use crate::state::Shared;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ExplainRequest {
    /// A token, `Bearer …`, cookies, or headers as lines or as curl's arguments.
    text: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Explained {
    /// At least one, and one for each token in a `Cookie` header.
    pub explanations: Vec<Explanation>,
}

/// Explain a token or a Cookie header
///
/// Changes nothing, and is not activity. Roles: viewer, admin.
#[utoipa::path(post, path = "/v1/explain", tag = "operations", request_body = ExplainRequest,
    responses((status = 200, description = "What it is", body = Explained)))]
pub async fn explain(
    _: Caller<Viewers>,
    State(state): State<Shared>,
    Input(_, request): Input<Nothing, ExplainRequest>,
) -> Answer<Explained> {
    Ok(Json(Explained { explanations: crate::explain::explain(&state.web, &request.text).await? }))
}

/// Read the settings in force
///
/// Keys and passwords are hidden. Role: admin.
#[utoipa::path(get, path = "/v1/config", tag = "operations",
    responses((status = 200, description = "Named as in the settings file", body = Object)))]
pub async fn config(_: Caller<Admins>, State(state): State<Shared>, _: Input) -> Json<Value> {
    Json(state.shown_settings.clone())
}
