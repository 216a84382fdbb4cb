//! The first look at a request. Forward auth runs on every request of the sites behind a proxy,
//! so it is answered here, before the router and its middleware.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, Method, Request};
use hyper::body::Incoming;
use tower::Service;

use crate::auth::{Dialect, ForwardAuth};
use crate::console::Latency;
use crate::problem::Problem;

pub const MAX_HEADER_BYTES: usize = 64 * 1024;

pub struct Dispatch {
    pub auth: ForwardAuth,
    pub router: Router,
    pub latency: Arc<Latency>,
}

impl Dispatch {
    pub async fn answer(&self, request: Request<Incoming>) -> Result<Response, Infallible> {
        if size(request.headers()) > MAX_HEADER_BYTES {
            let detail = format!("a request's headers are at most {MAX_HEADER_BYTES} bytes");
            return Ok(Problem::new(431, "too_large", &detail).into_response());
        }
        let path = request.uri().path();
        let dialect = Dialect::of(path);
        let is_check =
            dialect.is_some() || path == "/v1/session" && request.method() == Method::GET;
        let sampled = is_check.then(|| self.latency.begin()).flatten();
        let response = match dialect {
            Some(dialect) => Ok(self.auth.answer(dialect, &request).await),
            // Boxed, so that forward auth does not carry the router's state around.
            None => Box::pin(self.router.clone().call(request)).await,
        };
        if let Some(began) = sampled {
            self.latency.end(began);
        }
        response
    }
}

/// As they were sent, each with its `: ` and its line end.
fn size(headers: &HeaderMap) -> usize {
    headers.iter().map(|(name, value)| name.as_str().len() + value.len() + 4).sum()
}
