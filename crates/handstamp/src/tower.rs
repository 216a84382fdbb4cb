//! The tower layer. Conversions only: the logic is in [`web`](crate::web).

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use axum::extract::OriginalUri;
use http::header::{CACHE_CONTROL, SET_COOKIE, VARY};
use http::{Extensions, HeaderMap, HeaderValue, Method, Uri};
use pin_project_lite::pin_project;

use crate::web::{Request, Visit, Web};

/// Lets handlers take a [`Session`](crate::Session) or a [`User`](crate::User), and sets their
/// cookies. A route that takes neither costs no store call.
///
/// Plain tower services find the request's [`Visit`] in its extensions.
#[derive(Clone, Debug)]
pub struct SessionLayer {
    web: Web,
}

impl SessionLayer {
    /// Takes [`Sessions`](crate::Sessions) for the defaults, or a [`Web`] for other settings.
    pub fn new(web: impl Into<Web>) -> Self {
        Self { web: web.into() }
    }
}

impl<S> tower::Layer<S> for SessionLayer {
    type Service = SessionService<S>;

    fn layer(&self, inner: S) -> Self::Service {
        SessionService { web: self.web.clone(), inner }
    }
}

/// The service that a [`SessionLayer`] makes.
#[derive(Clone, Debug)]
pub struct SessionService<S> {
    web: Web,
    inner: S,
}

impl<S, In, Out> tower::Service<http::Request<In>> for SessionService<S>
where
    S: tower::Service<http::Request<In>, Response = http::Response<Out>>,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = SessionFuture<S::Future>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, mut request: http::Request<In>) -> Self::Future {
        let visit = self.web.visit(&describe(
            request.method(),
            request.uri(),
            request.headers(),
            request.extensions(),
        ));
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

impl<F: Future<Output = Result<http::Response<B>, E>>, B, E> Future for SessionFuture<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        let mut response = ready!(this.inner.poll(cx))?;
        let (added, headers) = (this.visit.headers(), response.headers_mut());
        if added.vary_cookie {
            headers.append(VARY, const { HeaderValue::from_static("Cookie") });
        }
        if let Some(Ok(mut cookie)) = added.set_cookie.map(HeaderValue::try_from) {
            cookie.set_sensitive(true);
            headers.append(SET_COOKIE, cookie);
        }
        if added.no_store {
            headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        }
        Poll::Ready(Ok(response))
    }
}

pub(crate) fn describe<'a>(
    method: &'a Method,
    uri: &'a Uri,
    headers: &'a HeaderMap,
    extensions: &'a Extensions,
) -> Request<'a> {
    // A nested router has cut its prefix off the request's own.
    let uri = extensions.get::<OriginalUri>().map_or(uri, |original| &original.0);
    Request::new(
        method.as_str(),
        uri.path_and_query().map_or("/", |target| target.as_str()),
        uri.authority().map(|authority| authority.as_str()),
        headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes())),
    )
}
