//! The middleware. Conversions only: the logic is in [`handstamp::web`].

use std::future::{Ready, ready};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use actix_web::body::EitherBody;
use actix_web::dev::{Service, ServiceRequest, ServiceResponse, Transform, forward_ready};
use actix_web::http::header::{CACHE_CONTROL, HeaderMap, HeaderValue, SET_COOKIE, VARY};
use actix_web::{HttpMessage, HttpRequest};
use handstamp::Web;
use handstamp::web::{Reply, Request, ResponseHeaders, Visit};
use pin_project_lite::pin_project;

use crate::Error;

/// Lets handlers take a [`Session`](crate::Session) or a [`User`](crate::User), and sets their
/// cookies, on error responses too. A route that takes neither costs no store call.
#[derive(Clone, Debug)]
pub struct SessionMiddleware {
    web: Web,
}

impl SessionMiddleware {
    /// Takes [`Sessions`](handstamp::Sessions) for the defaults, or a [`Web`] for other settings.
    pub fn new(web: impl Into<Web>) -> Self {
        Self { web: web.into() }
    }
}

impl<S, B> Transform<S, ServiceRequest> for SessionMiddleware
where
    S: Service<ServiceRequest, Response = ServiceResponse<B>, Error = actix_web::Error>,
{
    type Response = ServiceResponse<EitherBody<B>>;
    type Error = actix_web::Error;
    type Transform = SessionService<S>;
    type InitError = ();
    type Future = Ready<Result<SessionService<S>, ()>>;

    fn new_transform(&self, inner: S) -> Self::Future {
        ready(Ok(SessionService { web: self.web.clone(), inner }))
    }
}

/// The service that a [`SessionMiddleware`] makes.
#[derive(Debug)]
pub struct SessionService<S> {
    web: Web,
    inner: S,
}

impl<S, B> Service<ServiceRequest> for SessionService<S>
where
    S: Service<ServiceRequest, Response = ServiceResponse<B>, Error = actix_web::Error>,
{
    type Response = ServiceResponse<EitherBody<B>>;
    type Error = actix_web::Error;
    type Future = SessionFuture<S::Future>;

    forward_ready!(inner);

    fn call(&self, request: ServiceRequest) -> Self::Future {
        let visit = self.web.visit(&describe(request.request()));
        request.extensions_mut().insert(visit.clone());
        SessionFuture { inner: self.inner.call(request), visit }
    }
}

pin_project! {
    /// The future of a [`SessionService`].
    #[derive(Debug)]
    pub struct SessionFuture<F> {
        #[pin]
        inner: F,
        visit: Visit,
    }
}

impl<F, B> Future for SessionFuture<F>
where
    F: Future<Output = actix_web::Result<ServiceResponse<B>>>,
{
    type Output = actix_web::Result<ServiceResponse<EitherBody<B>>>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        let outcome = ready!(this.inner.poll(cx));
        let added = this.visit.headers();
        Poll::Ready(match outcome {
            Ok(response) => {
                let mut response = restore_fault(response);
                add(&added, response.headers_mut());
                Ok(response)
            }
            // From an inner middleware, perhaps after a login that has ended the old token.
            Err(mut error) => {
                error.add_response_mapper(move |mut response| {
                    add(&added, response.headers_mut());
                    response
                });
                Err(error)
            }
        })
    }
}

/// Left in the request by an extractor that could not tell who the client is.
pub(crate) struct Fault(pub(crate) Reply);

/// actix-web's `Option<T>` turns every error into `None`, which would pass for "logged out".
fn restore_fault<B>(response: ServiceResponse<B>) -> ServiceResponse<EitherBody<B>> {
    let fault = response.request().extensions().get::<Fault>().map(|fault| fault.0.clone());
    match fault.filter(|reply| reply.status != response.status().as_u16()) {
        Some(reply) => response.error_response(Error::from(reply)).map_into_right_body(),
        None => response.map_into_left_body(),
    }
}

fn add(added: &ResponseHeaders, headers: &mut HeaderMap) {
    if added.vary_cookie {
        headers.append(VARY, const { HeaderValue::from_static("Cookie") });
    }
    if let Some(Ok(mut cookie)) = added.set_cookie.as_deref().map(HeaderValue::from_str) {
        cookie.set_sensitive(true);
        headers.append(SET_COOKIE, cookie);
    }
    if added.no_store {
        headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
}

pub(crate) fn describe(request: &HttpRequest) -> Request<'_> {
    Request::new(
        request.method().as_str(),
        request.uri().path_and_query().map_or("/", |target| target.as_str()),
        request.uri().authority().map(|authority| authority.as_str()),
        request.headers().iter().map(|(name, value)| (name.as_str(), value.as_bytes())),
    )
}
