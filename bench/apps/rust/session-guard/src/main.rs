//! The benchmark application on session-guard, which keeps no data: no profile and no `/write`.

use std::error::Error;
use std::net::SocketAddr;
use std::time::Duration;

use app_common::{Args, IDLE_TIMEOUT, LoginQuery, no_delay};
use axum::Router;
use axum::extract::Query;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use session_guard::{AuthSession, Guard, GuardConfig, GuardError, RotationConfig, ValkeyStore};
use tokio::net::TcpListener;

type Sessions = session_guard::Sessions<ValkeyStore, String>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    // wrk does not follow a rotated cookie, and would pass for a thief ten minutes into a run.
    let rotation =
        RotationConfig { interval: Duration::from_secs(24 * 60 * 60), ..RotationConfig::default() };
    let config = GuardConfig::builder().idle_timeout(IDLE_TIMEOUT).rotation(rotation).build()?;
    let store = ValkeyStore::connect(&args.store_url).await?;
    let guard = Guard::builder(store, config).subject::<String>().build();

    let app = Router::new()
        .route("/profile", get(profile))
        .layer(guard.layer())
        .route("/login", post(login))
        .route("/logout", post(logout))
        .with_state(guard)
        .into_make_service_with_connect_info::<SocketAddr>();
    let listener = TcpListener::bind(args.address).await?.tap_io(no_delay);
    Ok(axum::serve(listener, app).await?)
}

async fn login(
    sessions: Sessions,
    Query(query): Query<LoginQuery>,
) -> Result<impl IntoResponse, GuardError> {
    Ok((sessions.login(&query.user).await?, "ok"))
}

async fn profile(session: AuthSession<String>) -> String {
    session.subject
}

async fn logout(sessions: Sessions) -> Result<impl IntoResponse, GuardError> {
    Ok((sessions.logout().await?, "ok"))
}
