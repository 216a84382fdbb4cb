//! Who is signed in, and whether their role allows the page.

use std::marker::PhantomData;

use axum::extract::{FromRequestParts, Request};
use axum::response::{IntoResponse, Redirect, Response};
use handstamp::Sessions;
use handstamp::web::percent_encode;
use http::request::Parts;
use http::{Method, StatusCode};

use super::pass;
use crate::api::caller::{Audience, refusal};
use crate::console::page::{Failure, Frame, ROOT};
use crate::console::show::sentence;
use crate::state::State;

#[derive(Clone)]
pub struct SignedIn {
    pub frame: Frame,
    sessions: Sessions,
}

impl SignedIn {
    pub fn of(request: &Request, server: &State) -> Option<Self> {
        let key = pass::holder(request.headers(), &server.keys)?;
        let (app, path) = (key.sessions.app().to_owned(), request.uri().path().to_owned());
        let frame = Frame { app, key: key.name.clone(), role: key.role, path };
        Some(Self { frame, sessions: key.sessions.clone() })
    }
}

/// A handler's first argument, so that nothing else is read for someone who may not be there.
pub struct Operator<A> {
    /// Acts under the key's name.
    pub sessions: Sessions,
    pub frame: Frame,
    audience: PhantomData<A>,
}

impl<A: Audience, S: Sync> FromRequestParts<S> for Operator<A> {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Response> {
        let Some(Some(SignedIn { frame, sessions })) = parts.extensions.remove() else {
            let asked = parts.uri.path_and_query().filter(|_| parts.method == Method::GET);
            let next = asked.map(|asked| asked.as_str()).filter(|asked| *asked != ROOT);
            let query = next.map(|next| format!("?next={}", percent_encode(next)));
            let sign_in = format!("/console/sign-in{}", query.unwrap_or_default());
            return Err(Redirect::to(&sign_in).into_response());
        };
        if let Some(refusal) = refusal::<A>(&frame.key, frame.role) {
            let failure = Failure::new(StatusCode::FORBIDDEN, "Not allowed", sentence(refusal));
            return Err(failure.into_response());
        }
        Ok(Self { sessions, frame, audience: PhantomData })
    }
}
