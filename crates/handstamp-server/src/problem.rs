//! Errors as `application/problem+json`.

use axum::response::{IntoResponse, Response};
use handstamp::Error;
use handstamp::web::Reply;

/// The error of every handler.
#[derive(Debug)]
pub struct Problem(pub Reply);

impl Problem {
    pub fn new(status: u16, code: &str, detail: &str) -> Self {
        Self(Reply::problem(status, code, detail, []))
    }

    pub fn invalid(detail: &str) -> Self {
        Self::new(400, "invalid", detail)
    }
}

impl<E: Into<Error>> From<E> for Problem {
    fn from(error: E) -> Self {
        Self(match error.into() {
            // 401 is kept for the API key, so that a bad key is never taken for "logged out".
            error @ Error::NoSession(_) => Reply::with_status(404, &error),
            error => Reply::from(&error),
        })
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        self.0.into_response()
    }
}
