//! What every page shares: its frame, and the way it fails.

use askama::Template;
use axum::Extension;
use axum::response::{Html, IntoResponse, Response};
use handstamp::Error;
use http::StatusCode;

use super::show::sentence;
use crate::api::caller::{Admins, Apps, Audience, Viewers};
use crate::keys::Role;

pub const ROOT: &str = "/console";

pub type Page = Result<Response, Failure>;

/// What surrounds a signed-in operator's page.
#[derive(Clone)]
pub struct Frame {
    pub app: String,
    pub key: String,
    pub role: Role,
    pub path: String,
}

impl Frame {
    /// Whether the role may look at everyone.
    pub fn browses(&self) -> bool {
        Viewers::ROLES.contains(&self.role)
    }

    /// Whether the role may read session data, and kick or ban one user.
    pub fn acts(&self) -> bool {
        Apps::ROLES.contains(&self.role)
    }

    pub fn is_admin(&self) -> bool {
        Admins::ROLES.contains(&self.role)
    }
}

pub fn render(template: &impl Template) -> Page {
    Ok(Html(template.render()?).into_response())
}

/// An error page. It travels in the response until the gate, which knows the frame, renders it.
#[derive(Clone)]
pub struct Failure {
    pub status: StatusCode,
    pub title: &'static str,
    pub detail: String,
}

impl Failure {
    pub fn new(status: StatusCode, title: &'static str, detail: impl Into<String>) -> Self {
        Self { status, title, detail: detail.into() }
    }

    pub fn invalid(detail: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "That cannot be used", sentence(detail))
    }

    pub fn no_such_page() -> Self {
        Self::new(StatusCode::NOT_FOUND, "No such page", "Check the address.")
    }

    /// A form's page once more, so that what was typed is not lost.
    pub fn with_page(&self, template: &impl Template) -> Page {
        Ok((self.status, render(template)?).into_response())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let unavailable = StatusCode::SERVICE_UNAVAILABLE;
        match error {
            Error::Invalid(_) | Error::TooLarge(_) => Self::invalid(error),
            Error::Unavailable(_) => {
                let detail = format!("{} This logs nobody out.", sentence(error));
                Self::new(unavailable, "The store is not answering", detail)
            }
            _ => Self::new(unavailable, "The store could not finish", sentence(error)),
        }
    }
}

impl From<askama::Error> for Failure {
    fn from(error: askama::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "The page cannot be shown", sentence(error))
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Extension(self)).into_response()
    }
}
