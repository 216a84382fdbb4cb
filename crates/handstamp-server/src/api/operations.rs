//! Health and metrics. They need no key and name no user.

use axum::extract::State;
use axum::response::IntoResponse;
use http::header::CONTENT_TYPE;

use crate::problem::Problem;
use crate::state::Shared;

/// Whether the process runs
#[utoipa::path(get, path = "/healthz", tag = "operations", security(()),
    responses((status = 200, description = "It does, whatever the store's state", body = String)))]
pub async fn healthz() -> &'static str {
    "ok\n"
}

/// Whether the store answers
#[utoipa::path(get, path = "/readyz", tag = "operations", security(()),
    responses((status = 200, description = "It does. Otherwise 503", body = String)))]
pub async fn readyz(State(state): State<Shared>) -> Result<&'static str, Problem> {
    match state.web.sessions().ready().await {
        Ok(()) => Ok("ok\n"),
        Err(error) => Err(Problem::new(503, "unavailable", &error.to_string())),
    }
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "operations", security(()),
    responses((status = 200, description = "The text format", body = String)))]
pub async fn metrics(State(state): State<Shared>) -> impl IntoResponse {
    ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], state.metrics.render())
}
