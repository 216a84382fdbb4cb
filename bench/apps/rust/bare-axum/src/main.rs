//! The same routes and replies with no sessions: the ceiling for any axum middleware.

use std::io;

use app_common::{Args, LoginQuery};
use axum::Router;
use axum::extract::Query;
use axum::http::header::SET_COOKIE;
use axum::response::IntoResponse;
use axum::routing::{get, post};

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    let app = Router::new()
        .route("/login", post(login))
        .route("/profile", get(async || "1000000"))
        .route("/write", post(async || "ok"))
        .route("/logout", post(async || "ok"));
    app_common::serve(&Args::parse(), app).await
}

/// The cookie is never read. It gives requests the size and variety that the others' have.
async fn login(Query(query): Query<LoginQuery>) -> impl IntoResponse {
    ([(SET_COOKIE, format!("id={:0>43}", query.user))], "ok")
}
