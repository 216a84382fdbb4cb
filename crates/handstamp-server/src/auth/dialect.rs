//! How each proxy describes the request that it asks about. The route picks the dialect, because
//! a client can send any header.

use std::time::Duration;

use handstamp::Result;
use http::uri::PathAndQuery;
use http::{HeaderMap, HeaderName, Request, header};
use hyper::body::Incoming;
use serde::Deserialize;
use utoipa::{IntoParams, IntoResponses};

use crate::loose::Span;
use crate::query;

const ENVOY_PREFIX: &str = "/auth/envoy";

#[derive(Clone, Copy, Debug)]
pub enum Dialect {
    Plain,
    Nginx,
    Envoy,
}

impl Dialect {
    pub fn of(path: &str) -> Option<Self> {
        match path {
            "/auth" => Some(Self::Plain),
            "/auth/nginx" => Some(Self::Nginx),
            _ => {
                let rest = path.strip_prefix(ENVOY_PREFIX)?;
                (rest.is_empty() || rest.starts_with('/')).then_some(Self::Envoy)
            }
        }
    }
}

/// The client's request, and what the proxy demands of it.
pub struct Original<'a> {
    pub method: &'a str,
    /// The path and query.
    pub target: &'a str,
    pub host: Option<&'a str>,
    pub headers: &'a HeaderMap,
    pub max_age: Option<Duration>,
    pub may_redirect: bool,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Demands {
    /// Answers 403 `reauthentication_required` if the last authentication is older than this.
    #[param(value_type = Option<String>, example = "5m")]
    max_age: Option<Span>,
}

#[derive(IntoResponses)]
#[response(
    status = 200,
    description = "A logged-in user. Every value is percent-encoded.",
    headers(("X-User-Id" = String), ("X-Session-Id" = String)),
)]
struct Allowed;

/// Forward auth for Traefik and Caddy
///
/// Takes any method. Reads `X-Forwarded-Method`, `-Proto`, `-Host` and `-Uri`, and may redirect a
/// page load to the login page.
#[utoipa::path(get, path = "/auth", operation_id = "forward_auth", tag = "forward auth",
    security(()), params(Demands), responses(Allowed))]
pub fn plain(request: &Request<Incoming>) -> Result<Original<'_>> {
    let mut original = Original {
        // Unknown, so as unsafe as any.
        method: "",
        target: "",
        host: None,
        headers: request.headers(),
        max_age: None,
        may_redirect: true,
    };
    for (name, value) in request.headers() {
        let text = || str::from_utf8(value.as_bytes()).unwrap_or_default();
        match name.as_str() {
            "x-forwarded-method" => original.method = text(),
            "x-forwarded-uri" => original.target = text(),
            "x-forwarded-host" => original.host = Some(text()),
            _ => {}
        }
    }
    if let Some(asked) = request.uri().query() {
        // Unless told otherwise, Caddy passes the client's query on. That can add a demand, but
        // never lift one: a query in its configuration replaces the client's.
        let is_clients = original.target.split_once('?').is_some_and(|(_, query)| query == asked);
        let demands = match query::parse(asked) {
            Err(_) if is_clients => Demands::default(),
            demands => demands?,
        };
        original.max_age = demands.max_age.map(|span| span.0);
    }
    Ok(original)
}

/// Forward auth for nginx
///
/// As `/auth`, but never redirects, since nginx would turn that into a 500.
#[utoipa::path(get, path = "/auth/nginx", operation_id = "forward_auth_nginx",
    tag = "forward auth", security(()), params(Demands), responses(Allowed))]
pub fn nginx(request: &Request<Incoming>) -> Result<Original<'_>> {
    Ok(Original { may_redirect: false, ..plain(request)? })
}

/// Forward auth for Envoy
///
/// Takes any method. The method, `Host`, path and query are the client's own.
#[utoipa::path(get, path = "/auth/envoy/{path}", operation_id = "forward_auth_envoy",
    tag = "forward auth", security(()), params(("path" = String, Path)), responses(Allowed))]
pub fn envoy(request: &Request<Incoming>, max_age: Option<Duration>) -> Original<'_> {
    let whole = request.uri().path_and_query().map(PathAndQuery::as_str);
    Original {
        method: request.method().as_str(),
        target: whole.and_then(|whole| whole.strip_prefix(ENVOY_PREFIX)).unwrap_or_default(),
        host: text(request.headers(), &header::HOST),
        headers: request.headers(),
        max_age,
        may_redirect: true,
    }
}

pub fn text<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
