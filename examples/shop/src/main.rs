//! A small shop that shows handstamp with axum. Run it with `cargo run -p shop`.
//!
//! To see two instances share their sessions, give each `--store redis://127.0.0.1` and its own
//! `--port`. Browsers send a host's cookies to all of its ports.

mod account;
mod cart;
mod login;
mod page;
mod users;

use std::error::Error;
use std::net::{Ipv4Addr, SocketAddr};
use std::process::ExitCode;
use std::time::Duration;

use axum::Router;
use axum::routing::{get, post};
use clap::Parser;
use handstamp::{CookieSettings, Limit, SessionLayer, Sessions, Settings, Web, WebSettings};
use tokio::net::TcpListener;

/// A small shop that shows handstamp with axum.
#[derive(Parser)]
struct Options {
    /// The port on localhost.
    #[arg(long, default_value_t = 3000)]
    port: u16,
    /// Where sessions are kept: memory:, file:PATH or redis://HOST.
    #[arg(long, default_value = "memory:")]
    store: String,
    /// How long to wait for the store before answering 503.
    #[arg(long, default_value = "1s", value_parser = handstamp::duration::parse)]
    store_deadline: Duration,
    /// A login signs the user's other browser out.
    #[arg(long)]
    one_web_login: bool,
    /// How many proxies in front of the shop append to X-Forwarded-For.
    #[arg(long, default_value_t = 0)]
    trusted_proxies: usize,
    /// Leaves Secure off the cookie, for a browser that refuses it on http://localhost.
    #[arg(long)]
    insecure_plain_http: bool,
}

#[tokio::main]
async fn main() -> ExitCode {
    let Err(error) = serve(Options::parse()).await else { return ExitCode::SUCCESS };
    eprintln!("shop: {error}");
    ExitCode::FAILURE
}

async fn serve(options: Options) -> Result<(), Box<dyn Error>> {
    let mut settings = Settings { store_deadline: options.store_deadline, ..Settings::default() };
    if options.one_web_login {
        settings.device_limits.insert("web".into(), Limit::evict(1));
    }
    let sessions = Sessions::builder("shop", &options.store).settings(settings).open().await?;
    let web = WebSettings {
        login_page: Some("/login".into()),
        trusted_proxies: options.trusted_proxies,
        cookie: CookieSettings {
            insecure_plain_http: options.insecure_plain_http,
            ..CookieSettings::default()
        },
        ..WebSettings::default()
    };

    let app = Router::new()
        .route("/", get(cart::show))
        .route("/cart/add", post(cart::add))
        .route("/cart/remove", post(cart::remove))
        .route("/login", get(login::form).post(login::submit))
        .route("/logout", post(login::logout))
        .route("/profile", get(account::profile))
        .route("/devices", get(account::devices))
        .route("/devices/sign-out", post(account::sign_out))
        .route("/devices/sign-out-others", post(account::sign_out_others))
        .route("/ended", get(account::ended))
        .route("/shop.css", get(page::STYLE))
        .route("/ended.js", get(page::SCRIPT))
        .layer(SessionLayer::new(Web::new(sessions.clone(), web)?))
        .with_state(login::Gate { sessions, users: users::Users::demo()?.into() });

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port)).await;
    let listener = listener.map_err(|error| format!("port {}: {error}", options.port))?;
    println!("The shop is open at http://localhost:{}", listener.local_addr()?.port());
    // The connection's address is what the login throttle and the list of devices go by.
    Ok(axum::serve(listener, app.into_make_service_with_connect_info::<SocketAddr>()).await?)
}
