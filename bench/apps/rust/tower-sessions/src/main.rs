//! The benchmark application on tower-sessions. `--sliding` renews on every request.

use std::error::Error;

use app_common::{Args, IDLE_TIMEOUT, LoginQuery, Profile, fresh_value};
use axum::Router;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::routing::{get, post};
use tower_sessions::{Expiry, Session, SessionManagerLayer, session};
use tower_sessions_redis_store::RedisStore;
use tower_sessions_redis_store::fred::prelude::{ClientLike, Config, Pool};

/// As in the store's README.
const POOL_SIZE: usize = 6;

type Reply<T = &'static str> = Result<T, StatusCode>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let config = Config::from_url(&args.store_url)?;
    let pool = Pool::new(config, None, None, None, POOL_SIZE)?;
    pool.init().await?;

    // Reading is not activity here: without `always_save`, only a write moves the expiry.
    let sessions = SessionManagerLayer::new(RedisStore::new(pool))
        .with_expiry(Expiry::OnInactivity(IDLE_TIMEOUT.try_into()?))
        .with_always_save(args.has("--sliding"));
    let app = Router::new()
        .route("/login", post(login))
        .route("/profile", get(profile))
        .route("/write", post(write))
        .route("/logout", post(logout))
        .layer(sessions);
    Ok(app_common::serve(&args, app).await?)
}

async fn login(session: Session, Query(query): Query<LoginQuery>) -> Reply {
    // Cycling costs a DEL, and a request with no session has no id to fixate.
    if session.id().is_some() {
        session.cycle_id().await.map_err(fault)?;
    }
    let profile = Profile::of(&query.user);
    session.insert("user", query.user).await.map_err(fault)?;
    session.insert("profile", profile).await.map_err(fault)?;
    Ok("ok")
}

async fn profile(session: Session) -> Reply<String> {
    user_id(&session).await
}

async fn write(session: Session) -> Reply {
    user_id(&session).await?;
    session.insert("seen", fresh_value()).await.map_err(fault)?;
    Ok("ok")
}

async fn logout(session: Session) -> Reply {
    session.flush().await.map_err(fault)?;
    Ok("ok")
}

async fn user_id(session: &Session) -> Reply<String> {
    let user = session.get("user").await.map_err(fault)?;
    user.ok_or(StatusCode::UNAUTHORIZED)
}

fn fault(error: session::Error) -> StatusCode {
    eprintln!("{error}");
    StatusCode::INTERNAL_SERVER_ERROR
}
