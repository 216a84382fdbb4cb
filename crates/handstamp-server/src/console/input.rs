//! What a browser's form sends.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Request};
use cookie::Cookie;
use http::HeaderMap;
use http::header::COOKIE;
use http::request::Parts;
use serde::de::DeserializeOwned;

use super::page::Failure;
use super::state::Console;
use crate::body;

/// Unlike the API's, it takes empty parameters, which is how forms send empty fields.
pub struct Query<T>(pub T);

/// The default limit has room for the largest selection.
pub struct Form<T, const MAX_BYTES: usize = { 8 * 1024 * 1024 }>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let query = parts.uri.query().unwrap_or_default();
        serde_html_form::from_str(query).map(Self).map_err(Failure::invalid)
    }
}

impl<T: DeserializeOwned, const MAX_BYTES: usize> FromRequest<Arc<Console>> for Form<T, MAX_BYTES> {
    type Rejection = Failure;

    async fn from_request(request: Request, console: &Arc<Console>) -> Result<Self, Failure> {
        let body = body::read(request.into_body(), MAX_BYTES, console.server.client_timeout).await;
        let fields = serde_html_form::from_bytes(&body.map_err(Failure::invalid)?);
        fields.map(Self).map_err(Failure::invalid)
    }
}

/// A field that was left empty was not given.
pub fn given(field: &str) -> Option<&str> {
    Some(field).filter(|text| !text.is_empty())
}

/// The values of the request's cookies of that name.
pub fn cookies(request: &HeaderMap, name: &str) -> impl Iterator<Item = String> {
    let lines = request.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let all = lines.flat_map(Cookie::split_parse).flatten();
    all.filter(move |cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
}
