//! Signing in and out.

use std::sync::Arc;

use askama::Template;
use axum::Form;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::{IntoResponse, Redirect, Response};
use handstamp::{Attempt, Error, Login, Reason, Result, Session, Sessions};
use serde::Deserialize;

use crate::page::{Page, explain};
use crate::users::Users;

#[derive(Clone)]
pub struct Gate {
    pub sessions: Sessions,
    pub users: Arc<Users>,
}

#[derive(Default, Template)]
#[template(path = "login.html")]
pub struct LoginPage {
    name: String,
    next: String,
    notice: Option<&'static str>,
}

/// The layer puts both in the query when it sends a visitor here.
#[derive(Deserialize)]
pub struct Arrival {
    #[serde(default)]
    next: String,
    reason: Option<Reason>,
}

#[derive(Deserialize)]
pub struct Credentials {
    name: String,
    password: String,
    #[serde(default)]
    remember: bool,
    #[serde(default)]
    next: String,
}

pub async fn form(Query(Arrival { next, reason }): Query<Arrival>) -> Page<LoginPage> {
    Page(LoginPage { next, notice: reason.and_then(explain), ..LoginPage::default() })
}

pub async fn submit(
    State(gate): State<Gate>,
    session: Session,
    Form(Credentials { name, password, remember, next }): Form<Credentials>,
) -> Result<Response> {
    let id = name.trim().to_lowercase();
    let again = |notice| Page(LoginPage { name, next: next.clone(), notice: Some(notice) });

    // Counted before the password is checked, so that parallel guesses cannot pass the limit.
    let attempt = Attempt::new().name(&id);
    let attempt = session.client_ip().map_or(attempt, |ip| attempt.ip(ip));
    match gate.sessions.count_attempt(&attempt).await {
        Err(Error::Throttled { retry_after, .. }) => {
            let wait = [(RETRY_AFTER, retry_after.as_secs() + 1)];
            let page = again("Too many attempts. Try again later.");
            return Ok((StatusCode::TOO_MANY_REQUESTS, wait, page).into_response());
        }
        counted => counted?,
    }
    let Some(profile) = gate.users.verify(id.clone(), password).await else {
        return Ok((StatusCode::FORBIDDEN, again("Wrong name or password.")).into_response());
    };
    gate.sessions.reset_attempts(&attempt).await?;

    session.login(Login::new(id).device("web").remember(remember).profile(&profile)?).await?;
    Ok(Redirect::to(if is_local(&next) { &next } else { "/" }).into_response())
}

pub async fn logout(session: Session) -> Result<Redirect> {
    session.logout().await?;
    Ok(Redirect::to("/login?reason=logged_out"))
}

/// Anyone can write `next` into a link. Browsers take `//host` and `/\host` for another site, and
/// skip tabs and line breaks.
fn is_local(next: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_graphic() && byte != b'\\';
    next.starts_with('/') && !next.starts_with("//") && next.bytes().all(plain)
}
