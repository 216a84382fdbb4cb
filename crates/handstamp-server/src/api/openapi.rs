//! What the OpenAPI document says of all endpoints alike.

use axum::body::Bytes;
use handstamp::Timestamp;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, ResponseBuilder};
use utoipa::{OpenApi, ToSchema};

use crate::auth::dialect;

#[derive(OpenApi)]
#[openapi(
    info(title = "handstamp", description = "Login sessions shared by every instance of an application."),
    paths(dialect::plain, dialect::nginx, dialect::envoy),
    components(schemas(Problem)),
    security(("api_key" = [])),
)]
struct Document;

#[derive(ToSchema)]
#[expect(dead_code, reason = "only describes the library's replies")]
struct Problem {
    status: u16,
    /// Stable: `no_session`, `bad_api_key`, `forbidden`, `banned`, `cross_site`,
    /// `reauthentication_required`, `limit_reached`, `version_conflict`, `ban_not_durable`,
    /// `invalid`, `too_large`, `throttled`, `unavailable`, `unconfirmed`, `timeout`, `not_found`,
    /// `method_not_allowed` or `internal`. Only `no_session` means "logged out".
    code: String,
    /// The cause, for people.
    detail: String,
    /// With `no_session`: `missing`, `unknown`, `guest`, `expired`, `idle`, `logged_out`, `kicked`,
    /// `replaced`, `banned`, `rotated` or `stolen`.
    reason: Option<String>,
    /// What the kick or the ban said.
    message: Option<String>,
    /// With `banned`: when the ban lapses.
    until: Option<Timestamp>,
    /// With `reauthentication_required`: the seconds that were demanded.
    max_age: Option<u64>,
    /// From a batch kick: the users who may still have sessions.
    failed: Option<Vec<String>>,
    /// From a batch kick: how many sessions did end.
    ended: Option<usize>,
    /// From a batch kick: the users who had no session.
    without_session: Option<Vec<String>>,
}

pub fn base() -> openapi::OpenApi {
    let mut document = Document::openapi();
    let scheme = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("api_key", scheme);
    document
}

/// Gives every operation the one form of error.
pub fn render(mut document: openapi::OpenApi) -> serde_json::Result<Bytes> {
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let error = ResponseBuilder::new().description("An error");
    let error = error.content("application/problem+json", problem).build();
    for path in document.paths.paths.values_mut() {
        let methods =
            [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete];
        for operation in methods.into_iter().flatten() {
            operation.responses.responses.insert("default".to_owned(), error.clone().into());
        }
    }
    Ok((document.to_pretty_json()? + "\n").into())
}
