//! Who gets in, and what every response promises the browser.

mod operator;
pub mod pass;
mod throttle;

use std::net::{IpAddr, SocketAddr};

use askama::Template;
use axum::extract::{ConnectInfo, Request};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use handstamp::web;
use http::{Method, StatusCode};

pub use self::operator::Operator;
use self::operator::SignedIn;
pub use self::throttle::Throttle;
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

/// The client's address, as far as it can be trusted.
#[derive(Clone, Copy)]
pub struct Client(pub Option<IpAddr>);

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
    let (cross_site, client) = examine(&request, console.server.web.settings().trusted_proxies);
    request.extensions_mut().insert(client);
    request.extensions_mut().insert(signed_in);
    let mut response = if cross_site {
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
fn examine(request: &Request, trusted_proxies: usize) -> (bool, Client) {
    let headers = request.headers().iter().map(|(name, value)| (name.as_str(), value.as_bytes()));
    let sent = web::Request::new(request.method().as_str(), request.uri().path(), None, headers);
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
    (sent.is_cross_site(), Client(sent.client(peer, trusted_proxies)))
}
