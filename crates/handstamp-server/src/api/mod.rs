//! The HTTP API. Each endpoint sits beside its OpenAPI description.

mod account;
mod attempts;
mod bans;
mod browse;
pub mod caller;
pub mod diagnosis;
mod event_stream;
mod events;
mod input;
mod kicks;
mod login;
mod openapi;
mod operations;
mod session;
pub mod stats;
mod token;
mod unparsed;
mod users;
mod values;
mod views;
mod visit;

use axum::Router;
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::get;
use http::HeaderValue;
use http::header::{CACHE_CONTROL, CONTENT_TYPE};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::problem::Problem;
use crate::state::Shared;

type Answer<T> = Result<axum::Json<T>, Problem>;

pub fn router() -> anyhow::Result<Router<Shared>> {
    let (router, described) = OpenApiRouter::with_openapi(openapi::base())
        .routes(routes!(login::login))
        .routes(routes!(session::check, session::set_timeouts, session::logout))
        .routes(routes!(session::write))
        .routes(routes!(session::rotate))
        .routes(routes!(visit::visit))
        .routes(routes!(users::list_sessions, users::kick))
        .routes(routes!(users::get_session, users::kick_session))
        .routes(routes!(users::set_profile))
        .routes(routes!(bans::get_ban, bans::ban, bans::unban))
        .routes(routes!(kicks::kick_many))
        .routes(routes!(events::list_events))
        .routes(routes!(events::latest_events))
        .routes(routes!(event_stream::stream_events))
        .routes(routes!(attempts::count_attempt))
        .routes(routes!(attempts::reset_attempts))
        .routes(routes!(account::get_account))
        .routes(routes!(browse::browse_sessions))
        .routes(routes!(browse::browse_bans))
        .routes(routes!(stats::stats))
        .routes(routes!(diagnosis::explain))
        .routes(routes!(diagnosis::config))
        .routes(routes!(operations::healthz))
        .routes(routes!(operations::readyz))
        .routes(routes!(operations::metrics))
        .split_for_parts();
    let document = ([(CONTENT_TYPE, "application/json")], openapi::render(described)?);
    Ok(router
        .route("/openapi.json", get(document))
        .fallback(async || Problem::new(404, "not_found", "no such path: see /openapi.json"))
        .method_not_allowed_fallback(async || {
            Problem::new(405, "method_not_allowed", "this path takes only the methods in Allow")
        })
        .layer(map_response(forbid_caching)))
}

/// A session's URL is the same for every token, so a cache would give it to the wrong user.
async fn forbid_caching(mut response: Response) -> Response {
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}
