//! Who gets in, and what every response promises the browser.

mod operator;
pub mod pass;

use askama::Template;
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use handstamp::web;
use http::{Method, StatusCode};

pub use self::operator::Operator;
use self::operator::SignedIn;
use super::page::{Failure, Frame};
use super::state::State;

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    // Under `no-referrer`, a form's `Origin` would be `null`.
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

#[derive(Template)]
#[template(path = "failure.html")]
struct Framed<'a> {
    frame: Frame,
    failure: &'a Failure,
    retry: Option<String>,
}

#[derive(Template)]
#[template(path = "failure-outside.html")]
struct Bare<'a> {
    failure: &'a Failure,
}

/// Runs around every route of the console.
pub async fn gate(console: State, mut request: Request, next: Next) -> Response {
    let signed_in = SignedIn::of(&request, &console.server);
    let frame = signed_in.as_ref().map(|it| it.frame.clone());
    let retry = (request.method() == Method::GET).then(|| request.uri().to_string());
    request.extensions_mut().insert(signed_in);
    let mut response = if is_cross_site(&request) {
        let detail = "The form was sent by another site's page, so nothing was done.";
        Failure::new(StatusCode::FORBIDDEN, "Not allowed", detail).into_response()
    } else {
        next.run(request).await
    };
    if let Some(failure) = &response.extensions_mut().remove::<Failure>() {
        let retry = retry.filter(|_| failure.status.is_server_error());
        let page = match frame {
            Some(frame) => failure.with_page(&Framed { frame, failure, retry }),
            None => failure.with_page(&Bare { failure }),
        };
        response = page.into_response();
    }
    (HEADERS, response).into_response()
}

/// The origins and paths that the application trusts count for nothing here.
fn is_cross_site(request: &Request) -> bool {
    let headers = request.headers().iter().map(|(name, value)| (name.as_str(), value.as_bytes()));
    let sent = web::Request::new(request.method().as_str(), request.uri().path(), None, headers);
    sent.is_cross_site()
}
