//! Bare axum with one `GET` a check, and no token, parsing or renewal: the ceiling for any check
//! that has to ask Redis.

use std::error::Error;

use app_common::{Args, IDLE_TIMEOUT, LoginQuery};
use axum::Router;
use axum::extract::{Query, State};
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use redis::aio::MultiplexedConnection;
use redis::io::tcp::TcpSettings;
use redis::{AsyncConnectionConfig, AsyncTypedCommands, Client, IntoConnectionInfo};

type Redis = State<MultiplexedConnection>;
type Reply<T> = Result<T, StatusCode>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let no_delay = TcpSettings::default().set_nodelay(true);
    let client =
        Client::open((*args.store_url).into_connection_info()?.set_tcp_settings(no_delay))?;
    let config = AsyncConnectionConfig::new().set_response_timeout(None);
    let app = Router::new()
        .route("/login", post(login))
        .route("/profile", get(profile))
        .route("/logout", post(logout))
        .with_state(client.get_multiplexed_async_connection_with_config(&config).await?);
    Ok(app_common::serve(&args, app).await?)
}

async fn login(mut redis: Redis, Query(query): Query<LoginQuery>) -> Reply<impl IntoResponse> {
    let cookie = format!("id={:0>43}", query.user);
    redis.set_ex(&cookie, query.user, IDLE_TIMEOUT.as_secs()).await.map_err(fault)?;
    Ok(([(SET_COOKIE, cookie)], "ok"))
}

async fn profile(mut redis: Redis, headers: HeaderMap) -> Reply<String> {
    redis.get(key(&headers)?).await.map_err(fault)?.ok_or(StatusCode::UNAUTHORIZED)
}

async fn logout(mut redis: Redis, headers: HeaderMap) -> Reply<()> {
    redis.del(key(&headers)?).await.map(drop).map_err(fault)
}

fn key(headers: &HeaderMap) -> Reply<&[u8]> {
    Ok(headers.get(COOKIE).ok_or(StatusCode::UNAUTHORIZED)?.as_bytes())
}

fn fault(error: redis::RedisError) -> StatusCode {
    eprintln!("{error}");
    StatusCode::INTERNAL_SERVER_ERROR
}
