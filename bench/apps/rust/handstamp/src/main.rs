//! The benchmark application on handstamp, with its default settings.

use std::error::Error;

use app_common::{Args, LoginQuery, Profile, fresh_value};
use axum::Router;
use axum::extract::Query;
use axum::routing::{get, post};
use handstamp::{Login, Session, SessionLayer, Sessions, User};

type Reply = handstamp::Result<&'static str>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let sessions = Sessions::open("bench", &args.store_url).await?;
    let app = Router::new()
        .route("/login", post(login))
        .route("/profile", get(profile))
        .route("/write", post(write))
        .route("/logout", post(logout))
        .layer(SessionLayer::new(sessions));
    Ok(app_common::serve(&args, app).await?)
}

async fn login(session: Session, Query(query): Query<LoginQuery>) -> Reply {
    let profile = Profile::of(&query.user);
    session.login(Login::new(query.user).profile(&profile)?).await?;
    Ok("ok")
}

async fn profile(user: User) -> String {
    user.id().to_owned()
}

async fn write(session: Session) -> Reply {
    session.info()?;
    session.set("seen", &fresh_value()).await?;
    Ok("ok")
}

async fn logout(session: Session) -> Reply {
    session.logout().await?;
    Ok("ok")
}
