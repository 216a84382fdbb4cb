//! The extractors. They are wrappers because neither actix-web's trait nor handstamp's types
//! belong to this crate.

use std::ops::Deref;
use std::pin::Pin;

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use handstamp::web::Visit;

use crate::error::{Error, Result};
use crate::middleware::{Fault, describe};

type Extraction<T> = Pin<Box<dyn Future<Output = Result<T>>>>;

/// The request's session: a user's, a guest's, or none yet. See [`handstamp::Session`].
#[derive(Clone, Debug)]
pub struct Session(pub handstamp::Session);

/// A logged-in user. Anyone else gets 401 with the reason, and 503 if the store cannot tell.
/// See [`handstamp::User`].
#[derive(Clone, Debug)]
pub struct User(pub handstamp::User);

/// The user, or `None` for a visitor. If the store cannot tell, the reply is 503 and the handler
/// does not run.
///
/// Prefer it to `Option<User>`. There actix-web hides the fault and runs the handler with `None`;
/// the middleware then replaces the response with the 503, but cannot undo what the handler did.
#[derive(Clone, Debug)]
pub struct MaybeUser(pub Option<handstamp::User>);

/// A [`User`] whose request does not count as activity, for polling.
#[derive(Clone, Debug)]
pub struct Passive(pub handstamp::User);

/// A [`User`] who authenticated within the last `SECONDS`. Anyone else gets 403
/// `reauthentication_required`, until [`handstamp::Session::reauthenticate`].
#[derive(Clone, Debug)]
pub struct Recent<const SECONDS: u64>(handstamp::Recent<SECONDS>);

impl FromRequest for Session {
    type Error = Error;
    type Future = Extraction<Self>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        extract(request, async |visit, request| {
            let peer = request.peer_addr().map(|peer| peer.ip());
            visit.session(&describe(request), peer).await.map(Self)
        })
    }
}

impl FromRequest for User {
    type Error = Error;
    type Future = Extraction<Self>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        extract(request, async |visit, _| visit.user(false).await.map(Self))
    }
}

impl FromRequest for MaybeUser {
    type Error = Error;
    type Future = Extraction<Self>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        extract(request, async |visit, _| visit.optional_user(false).await.map(Self))
    }
}

impl FromRequest for Passive {
    type Error = Error;
    type Future = Extraction<Self>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        extract(request, async |visit, _| visit.user(true).await.map(Self))
    }
}

impl<const SECONDS: u64> FromRequest for Recent<SECONDS> {
    type Error = Error;
    type Future = Extraction<Self>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        extract(request, async |visit, _| visit.user(false).await?.try_into().map(Self))
    }
}

fn extract<T>(
    request: &HttpRequest,
    find: impl AsyncFnOnce(&Visit, &HttpRequest) -> handstamp::Result<T> + 'static,
) -> Extraction<T> {
    let request = request.clone();
    Box::pin(async move {
        let visit = request.extensions().get::<Visit>().cloned().ok_or_else(unwrapped)?;
        find(&visit, &request).await.map_err(|error| {
            let reply = visit.web().refuse(&describe(&request), &error);
            if !is_answer(&error) {
                request.extensions_mut().insert(Fault(reply.clone()));
            }
            reply.into()
        })
    })
}

/// Whether `None` would be a true account of this error.
fn is_answer(error: &handstamp::Error) -> bool {
    use handstamp::Error::{NoSession, ReauthenticationRequired};
    matches!(error, NoSession(_) | ReauthenticationRequired { .. })
}

fn unwrapped() -> handstamp::Error {
    let (name, reason) = ("SessionMiddleware".into(), "it does not wrap this route".into());
    handstamp::Error::Setting { name, reason }
}

impl Deref for Session {
    type Target = handstamp::Session;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Deref for User {
    type Target = handstamp::User;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Deref for Passive {
    type Target = handstamp::User;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<const SECONDS: u64> Deref for Recent<SECONDS> {
    type Target = handstamp::User;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
