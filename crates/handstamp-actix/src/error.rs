//! handstamp's errors as actix-web's responses.

use std::fmt;

use actix_web::http::StatusCode;
use actix_web::{HttpResponse, ResponseError};
use handstamp::NoSession;
use handstamp::web::Reply;

/// What a handler returns, so that `?` works on handstamp's errors and on actix-web's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A [`handstamp::Error`] or an [`actix_web::Error`], as a response.
#[derive(Debug)]
pub struct Error(Cause);

#[derive(Debug)]
enum Cause {
    Sessions(Reply),
    Actix(actix_web::Error),
}

impl From<Reply> for Error {
    fn from(reply: Reply) -> Self {
        Self(Cause::Sessions(reply))
    }
}

impl From<handstamp::Error> for Error {
    fn from(error: handstamp::Error) -> Self {
        Reply::from(&error).into()
    }
}

impl From<NoSession> for Error {
    fn from(none: NoSession) -> Self {
        handstamp::Error::from(none).into()
    }
}

impl From<actix_web::Error> for Error {
    fn from(error: actix_web::Error) -> Self {
        Self(Cause::Actix(error))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Cause::Sessions(reply) => write!(f, "{} {}", reply.status, reply.body),
            Cause::Actix(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl ResponseError for Error {
    fn status_code(&self) -> StatusCode {
        match &self.0 {
            Cause::Sessions(reply) => {
                StatusCode::from_u16(reply.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
            }
            Cause::Actix(error) => error.as_response_error().status_code(),
        }
    }

    fn error_response(&self) -> HttpResponse {
        match &self.0 {
            Cause::Sessions(reply) => {
                let mut response = HttpResponse::build(self.status_code());
                for (name, value) in &reply.headers {
                    response.append_header((*name, value.as_str()));
                }
                response.body(reply.body.clone())
            }
            Cause::Actix(error) => error.error_response(),
        }
    }
}
