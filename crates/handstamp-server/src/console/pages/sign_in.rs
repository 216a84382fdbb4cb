//! Signing in with an API key, and out.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use http::header::SET_COOKIE;
use http::{HeaderMap, StatusCode};
use serde::Deserialize;

use crate::console::access::pass;
use crate::console::input::{Form, Query};
use crate::console::page::{Page, ROOT, render};
use crate::console::state::State;
use crate::text;

/// Low, since anyone may send this form.
const MAX_FORM_BYTES: usize = 64 * 1024;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    key: String,
    /// The page that was asked for.
    next: String,
}

#[derive(Template)]
#[template(path = "sign-in.html")]
struct SignIn<'a> {
    next: &'a str,
    error: Option<&'a str>,
}

pub async fn ask(Query(fields): Query<Fields>) -> Page {
    render(&SignIn { next: within_console(&fields.next), error: None })
}

pub async fn sign_in(
    console: State,
    headers: HeaderMap,
    Form(Fields { key, next }): Form<Fields, MAX_FORM_BYTES>,
) -> Page {
    let (key, next) = (text::trim(&key), within_console(&next));
    let Some(key) = console.server.keys.find(key.as_bytes()) else {
        let page = render(&SignIn { next, error: Some("This server does not know that key.") })?;
        return Ok((StatusCode::FORBIDDEN, page).into_response());
    };
    tracing::info!(key = key.name, "signed in to the console");
    Ok(([(SET_COOKIE, pass::issue(key, &headers))], Redirect::to(next)).into_response())
}

pub async fn sign_out(headers: HeaderMap) -> impl IntoResponse {
    ([(SET_COOKIE, pass::clear(&headers))], Redirect::to("/console/sign-in"))
}

fn within_console(next: &str) -> &str {
    let plain = next.bytes().all(|byte| byte.is_ascii_graphic());
    if plain && next.starts_with("/console/") { next } else { ROOT }
}
