//! The benchmark application on actix-session. `--sliding` renews on every request.

use std::error::Error;

use actix_session::config::{BrowserSession, TtlExtensionPolicy};
use actix_session::storage::RedisSessionStore;
use actix_session::{Session, SessionMiddleware};
use actix_web::cookie::Key;
use actix_web::error::ErrorUnauthorized;
use actix_web::{App, HttpServer, Result, web};
use app_common::{Args, IDLE_TIMEOUT, LoginQuery, Profile, fresh_value};

#[actix_web::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let renewal = if args.has("--sliding") {
        TtlExtensionPolicy::OnEveryRequest
    } else {
        TtlExtensionPolicy::OnStateChanges
    };
    // The faster of its two lifecycles: a persistent cookie is encrypted anew on each renewal.
    let lifecycle = BrowserSession::default()
        .state_ttl(IDLE_TIMEOUT.try_into()?)
        .state_ttl_extension_policy(renewal);
    let store = RedisSessionStore::new(&args.store_url).await?;
    // Fixed, so that several instances accept each other's cookies.
    let key = Key::from(&[7; 64]);

    let server = HttpServer::new(move || {
        let sessions = SessionMiddleware::builder(store.clone(), key.clone())
            .session_lifecycle(lifecycle.clone())
            .build();
        App::new()
            .wrap(sessions)
            .route("/login", web::post().to(login))
            .route("/profile", web::get().to(profile))
            .route("/write", web::post().to(write))
            .route("/logout", web::post().to(logout))
    });
    let server = server.workers(1).tcp_nodelay(true).bind(args.address)?;
    Ok(server.run().await?)
}

async fn login(session: Session, query: web::Query<LoginQuery>) -> Result<&'static str> {
    session.renew();
    session.insert("user", &query.user)?;
    session.insert("profile", Profile::of(&query.user))?;
    Ok("ok")
}

async fn profile(session: Session) -> Result<String> {
    user_id(&session)
}

async fn write(session: Session) -> Result<&'static str> {
    user_id(&session)?;
    session.insert("seen", fresh_value())?;
    Ok("ok")
}

async fn logout(session: Session) -> &'static str {
    session.purge();
    "ok"
}

fn user_id(session: &Session) -> Result<String> {
    session.get("user")?.ok_or_else(|| ErrorUnauthorized(""))
}
