//! Who is calling, by API key, and whether their role allows the call.

use std::marker::PhantomData;

use axum::extract::FromRequestParts;
use handstamp::Sessions;
use http::header::AUTHORIZATION;
use http::request::Parts;

use crate::keys::Role;
use crate::problem::Problem;
use crate::state::Shared;

/// The roles that an endpoint lets in.
pub trait Audience {
    const ROLES: &[Role];
}

pub struct Apps;
pub struct Viewers;
pub struct Admins;
pub struct AnyRole;

impl Audience for Apps {
    const ROLES: &[Role] = &[Role::App, Role::Admin];
}

impl Audience for Viewers {
    const ROLES: &[Role] = &[Role::Viewer, Role::Admin];
}

impl Audience for Admins {
    const ROLES: &[Role] = &[Role::Admin];
}

impl Audience for AnyRole {
    const ROLES: &[Role] = &[Role::App, Role::Viewer, Role::Admin];
}

/// A handler's first argument, so that nothing else is read for a caller who may not call.
pub struct Caller<A> {
    /// Acts under the key's name.
    pub sessions: Sessions,
    pub role: Role,
    audience: PhantomData<A>,
}

impl<A: Audience> FromRequestParts<Shared> for Caller<A> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &Shared) -> Result<Self, Problem> {
        let bad_key = |detail| Problem::new(401, "bad_api_key", detail);
        let presented = bearer(parts)
            .ok_or_else(|| bad_key("send the header Authorization: Bearer <API key>"))?;
        let key = state.keys.find(presented).ok_or_else(|| bad_key("the API key is not known"))?;
        if let Some(detail) = refusal::<A>(&key.name, key.role) {
            return Err(Problem::new(403, "forbidden", &detail));
        }
        Ok(Self { sessions: key.sessions.clone(), role: key.role, audience: PhantomData })
    }
}

/// Why the key is not let in, if it is not.
pub fn refusal<A: Audience>(name: &str, role: Role) -> Option<String> {
    (!A::ROLES.contains(&role)).then(|| {
        let needed = A::ROLES.iter().map(Role::to_string).collect::<Vec<_>>().join(" or ");
        format!("the key {name} has the role {role}, and this needs {needed}")
    })
}

fn bearer(parts: &Parts) -> Option<&[u8]> {
    let (scheme, key) = parts.headers.get(AUTHORIZATION)?.as_bytes().split_at_checked(7)?;
    scheme.eq_ignore_ascii_case(b"bearer ").then(|| key.trim_ascii())
}
