//! The axum extractors. Conversions only: the logic is in [`web`](crate::web).

use std::net::SocketAddr;

use axum::extract::{ConnectInfo, FromRequestParts, OptionalFromRequestParts};
use axum::response::{AppendHeaders, IntoResponse, Response};
use http::StatusCode;
use http::request::Parts;

use crate::error::{Error, Result};
use crate::tower::describe;
use crate::web::{Passive, Recent, Reply, Request, Session, User, Visit};

impl<S: Sync> FromRequestParts<S> for Session {
    type Rejection = Reply;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Reply> {
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
        let session = visit(parts)?.session(&request(parts), peer);
        session.await.map_err(|error| Reply::from(&error))
    }
}

impl<S: Sync> FromRequestParts<S> for User {
    type Rejection = Reply;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Reply> {
        required(parts, false).await
    }
}

impl<S: Sync> OptionalFromRequestParts<S> for User {
    type Rejection = Reply;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Option<Self>, Reply> {
        visit(parts)?.optional_user(false).await.map_err(|error| Reply::from(&error))
    }
}

impl<S: Sync> FromRequestParts<S> for Passive {
    type Rejection = Reply;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Reply> {
        required(parts, true).await.map(Self)
    }
}

impl<S: Sync> OptionalFromRequestParts<S> for Passive {
    type Rejection = Reply;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Option<Self>, Reply> {
        Ok(visit(parts)?.optional_user(true).await.map_err(|error| Reply::from(&error))?.map(Self))
    }
}

impl<S: Sync, const SECONDS: u64> FromRequestParts<S> for Recent<SECONDS> {
    type Rejection = Reply;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Reply> {
        required(parts, false).await?.try_into().map_err(|error| Reply::from(&error))
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, AppendHeaders(self.headers), axum::body::Body::from(self.body)).into_response()
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        Reply::from(&self).into_response()
    }
}

async fn required(parts: &Parts, passive: bool) -> Result<User, Reply> {
    let visit = visit(parts)?;
    visit.user(passive).await.map_err(|error| visit.web().refuse(&request(parts), &error))
}

fn visit(parts: &Parts) -> Result<&Visit, Reply> {
    let missing =
        || Reply::from(&Error::setting("SessionLayer", "this route is not under the layer"));
    parts.extensions.get().ok_or_else(missing)
}

fn request(parts: &Parts) -> Request<'_> {
    describe(&parts.method, &parts.uri, &parts.headers, &parts.extensions)
}
