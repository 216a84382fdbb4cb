//! The console: pages for operators, rendered here, with nothing loaded from elsewhere.

mod access;
mod chart;
mod gauges;
mod input;
mod page;
mod pages;
mod show;
mod state;
mod user_agent;

use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::response::Redirect;
use axum::routing::{any, get, post};
use http::StatusCode;
use http::header::CONTENT_TYPE;

pub use self::gauges::Latency;
use self::page::Failure;
pub use self::page::ROOT;
use self::pages::{actions, bans, events, everyone, explain, overview, selection};
use self::pages::{sessions, sign_in, user};
use self::state::Console;
use crate::state::Shared;

const ASSETS: [(&str, &str, &str); 7] = [
    ("base.css", "text/css", include_str!("../../assets/base.css")),
    ("layout.css", "text/css", include_str!("../../assets/layout.css")),
    ("parts.css", "text/css", include_str!("../../assets/parts.css")),
    ("tables.css", "text/css", include_str!("../../assets/tables.css")),
    ("charts.css", "text/css", include_str!("../../assets/charts.css")),
    ("console.js", "text/javascript", include_str!("../../assets/console.js")),
    ("icon.svg", "image/svg+xml", include_str!("../../assets/icon.svg")),
];

pub fn router(server: Shared, latency: Arc<Latency>) -> Router<Shared> {
    let console = Arc::new(Console::new(server, latency));
    let mut router = Router::new()
        .route(ROOT, get(overview::show))
        .route("/console/", get(Redirect::to(ROOT)))
        .route("/console/sign-in", get(sign_in::ask).post(sign_in::sign_in))
        .route("/console/sign-out", post(sign_in::sign_out))
        .route("/console/sessions", get(sessions::show))
        .route("/console/selection", post(selection::ask))
        .route("/console/selection/kick", post(selection::kick))
        .route("/console/everyone", get(everyone::ask).post(everyone::kick))
        .route("/console/find", get(user::find))
        .route("/console/user", get(user::show))
        .route("/console/user/{action}", get(actions::ask).post(actions::act))
        .route("/console/bans", get(bans::show))
        .route("/console/events", get(events::show))
        .route("/console/explain", get(explain::ask).post(explain::answer))
        .route("/console/{*rest}", any(Failure::no_such_page()))
        .method_not_allowed_fallback(Failure::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "This page cannot be opened on its own",
            "Go back to the page that leads here.",
        ));
    for (name, media_type, text) in ASSETS {
        let header = [(CONTENT_TYPE, format!("{media_type}; charset=utf-8"))];
        router = router.route(&format!("/console/assets/{name}"), get((header, text)));
    }
    router.layer(from_fn_with_state(console.clone(), access::gate)).with_state(console)
}
