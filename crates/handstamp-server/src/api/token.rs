//! The session token of a call.

use axum::extract::FromRequestParts;
use handstamp::{Reason, Token};
use http::request::Parts;
use utoipa::IntoParams;

use crate::problem::Problem;

#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
pub struct SessionToken {
    /// The token that login or rotation gave.
    #[param(rename = "X-Session-Token", value_type = String)]
    token: Result<Token, Reason>,
}

impl SessionToken {
    /// The token, or why it is plain that there is no session.
    pub fn get(&self) -> Result<&Token, Reason> {
        self.token.as_ref().map_err(|reason| *reason)
    }
}

impl<S: Sync> FromRequestParts<S> for SessionToken {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let mut values = parts.headers.get_all("x-session-token").iter();
        let token = match (values.next().filter(|value| !value.is_empty()), values.next()) {
            (_, Some(_)) => return Err(Problem::invalid("X-Session-Token must not be sent twice")),
            (Some(value), None) => Token::parse(value).ok_or(Reason::Unknown),
            (None, None) => Err(Reason::Missing),
        };
        Ok(Self { token })
    }
}
