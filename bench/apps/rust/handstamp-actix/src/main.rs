//! The benchmark application on handstamp and actix-web, with the default settings.

use std::error::Error;

use actix_web::{App, HttpServer, web};
use app_common::{Args, LoginQuery, Profile, fresh_value};
use handstamp::{Login, Sessions};
use handstamp_actix::{Result, Session, SessionMiddleware, User};

#[actix_web::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let sessions = Sessions::open("bench", &args.store_url).await?;
    let server = HttpServer::new(move || {
        App::new()
            .wrap(SessionMiddleware::new(sessions.clone()))
            .route("/login", web::post().to(login))
            .route("/profile", web::get().to(profile))
            .route("/write", web::post().to(write))
            .route("/logout", web::post().to(logout))
    });
    let server = server.workers(1).tcp_nodelay(true).bind(args.address)?;
    Ok(server.run().await?)
}

async fn login(session: Session, query: web::Query<LoginQuery>) -> Result<&'static str> {
    let profile = Profile::of(&query.user);
    session.login(Login::new(&query.user).profile(&profile)?).await?;
    Ok("ok")
}

async fn profile(user: User) -> String {
    user.id().to_owned()
}

async fn write(session: Session) -> Result<&'static str> {
    session.info().map_err(handstamp::Error::from)?;
    session.set("seen", &fresh_value()).await?;
    Ok("ok")
}

async fn logout(session: Session) -> Result<&'static str> {
    session.logout().await?;
    Ok("ok")
}
