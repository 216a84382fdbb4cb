//! A request's path, query and body, read strictly.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use http::request::Parts;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::body::{self, Unread};
use crate::problem::Problem;
use crate::query;
use crate::state::Shared;

const MAX_BODY_BYTES: usize = 2 * 1024 * 1024;

/// The query and the body. Every endpoint takes both, if only to refuse them: a kick's `device`
/// in the wrong one of the two would otherwise end every session.
pub struct Input<Q = Nothing, B = Nothing>(pub Q, pub B);

/// An empty object.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

/// No query, and a body that may be any JSON value.
pub struct AnyJson(pub Box<RawValue>);

/// The path's parameters.
pub struct Path<T>(pub T);

impl<Q: DeserializeOwned + Send, B: DeserializeOwned> FromRequest<Shared> for Input<Q, B> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &Shared) -> Result<Self, Problem> {
        let (query, body) = read(request, state).await?;
        match json_in(&body) {
            [] => Ok(Self(query, parse(b"{}")?)),
            json @ [b'{', ..] => Ok(Self(query, parse(json)?)),
            // serde would fill a struct from an array, by position.
            _ => Err(Problem::invalid("the body must be a JSON object")),
        }
    }
}

impl FromRequest<Shared> for AnyJson {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &Shared) -> Result<Self, Problem> {
        let (Nothing {}, body) = read(request, state).await?;
        parse(json_in(&body)).map(Self)
    }
}

impl<T: DeserializeOwned + Send> FromRequestParts<Shared> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &Shared) -> Result<Self, Problem> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|rejection| Problem::invalid(&rejection.body_text()))
    }
}

/// Any `Content-Type` will do, since `curl -d` calls JSON a form.
async fn read<Q: DeserializeOwned>(
    request: Request,
    state: &Shared,
) -> Result<(Q, Bytes), Problem> {
    let query = query::parse(request.uri().query().unwrap_or_default())?;
    let body = body::read(request.into_body(), MAX_BODY_BYTES, state.client_timeout).await;
    let body = body.map_err(|unread| match unread {
        Unread::TooLarge(_) => Problem::new(413, "too_large", &unread.to_string()),
        Unread::Late => Problem::new(408, "timeout", &unread.to_string()),
        Unread::Incomplete(_) => Problem::invalid(&unread.to_string()),
    })?;
    Ok((query, body))
}

fn json_in(body: &[u8]) -> &[u8] {
    body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii_start()
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, Problem> {
    let mut reader = serde_json::Deserializer::from_slice(json);
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| refusal(error.inner(), &error.path().to_string()))?;
    reader.end().map_err(|error| refusal(&error, "."))?;
    Ok(value)
}

fn refusal(error: &serde_json::Error, path: &str) -> Problem {
    if !error.is_data() {
        return Problem::invalid(&format!("the body is not JSON: {error}"));
    }
    let subject = if path == "." { "the body".to_owned() } else { format!("field {path}") };
    Problem::invalid(&format!("{subject}: {}", complaint(error)))
}

/// serde quotes a value that it did not expect, and that may be a token.
pub fn complaint(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let quotes_value = ["invalid ", "unknown variant"].iter().any(|start| text.starts_with(start));
    let expected = text.rfind("expected ").filter(|_| quotes_value).and_then(|at| text.get(at..));
    expected.unwrap_or(&text).to_owned()
}
