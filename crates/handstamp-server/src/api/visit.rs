//! The session of a request that an application received, so that middleware in another language
//! needs no rule about cookies, bearer tokens or other sites.

use std::net::IpAddr;

use axum::Json;
use axum::extract::State;
use handstamp::web::{self, Request};
use handstamp::{NoSession, Settings};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Answer;
use super::caller::{Apps, Caller};
use super::input::{Input, Nothing};
use super::login::LoginRequest;
use super::session::{RotateRequest, WriteRequest};
use super::unparsed::Array;
use super::views::Session;
use crate::state::Shared;

const MAX_HEADERS: usize = 1000;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct VisitRequest {
    method: String,
    /// As it was sent, without the query.
    path: String,
    /// Pairs of a name and a value. These are read: `Authorization`, `Cookie`, `Host`, `Origin`,
    /// `Sec-Fetch-Site`, `Sec-WebSocket-Key`, `Sec-WebSocket-Version`, `Upgrade`, `User-Agent`
    /// and `X-Forwarded-For`.
    #[schema(value_type = Vec<Vec<String>>, max_items = 1000)]
    headers: Array<(String, String)>,
    /// The address at the other end of the connection.
    #[schema(value_type = Option<String>)]
    peer: Option<IpAddr>,
    /// The token that an earlier action for this request gave. It stands in for the headers' own.
    token: Option<String>,
    action: Option<Action>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    /// Ends every session that the request presents, and starts another.
    Login(Box<LoginRequest>),
    /// Starts a guest if there is no session. Where an earlier call found one, use
    /// `PATCH /v1/session/data`, which is refused if it has ended since.
    Write(WriteRequest),
    Rotate(RotateRequest),
    /// Ends every session that the request presents.
    Logout(Nothing),
}

/// Either `token` and `session`, or `reason`.
#[derive(Default, Serialize, ToSchema)]
pub struct Visited {
    #[schema(required)]
    token: Option<String>,
    #[schema(required)]
    session: Option<Session>,
    /// Why there is no session.
    #[schema(required)]
    reason: Option<&'static str>,
    /// What the kick or the ban said.
    #[schema(required)]
    message: Option<String>,
    /// The `Set-Cookie` value that the response must carry.
    #[schema(required)]
    set_cookie: Option<String>,
}

/// Find the session of a request, and act on it
///
/// For middleware. It picks the token among the cookies, checks and renews the session, and
/// answers 403 `cross_site` where another site may not use or set the cookie. Roles: app, admin.
#[utoipa::path(post, path = "/v1/visit", tag = "session", request_body = VisitRequest,
    responses((status = 200, description = "The session after any action", body = Visited)))]
pub async fn visit(
    caller: Caller<Apps>,
    State(state): State<Shared>,
    Input(_, body): Input<Nothing, VisitRequest>,
) -> Answer<Visited> {
    let mut headers = body.headers.at_most(MAX_HEADERS, "headers")?;
    headers.iter_mut().for_each(|(name, _)| name.make_ascii_lowercase());
    let headers = headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes()));
    let request = Request::new(&body.method, &body.path, None, headers);
    let request = request.holding(body.token.as_deref());
    let visit = state.web.visit(&request);
    let session = visit.session(&request, body.peer).await?;
    if let Some(action) = body.action {
        action.apply(&session, caller.sessions.settings()).await?;
    }
    let found = Visited::of(&session).unwrap_or_else(Visited::none);
    Ok(Json(Visited { set_cookie: visit.headers().set_cookie, ..found }))
}

impl Action {
    async fn apply(self, session: &web::Session, settings: &Settings) -> handstamp::Result<()> {
        match self {
            Self::Login(login) => session.login(login.into_login(settings)?).await.map(drop),
            Self::Write(write) => session.write(write.into_change(settings)?).await.map(drop),
            Self::Rotate(RotateRequest { reauthenticated: Some(true) }) => {
                session.reauthenticate().await.map(drop)
            }
            Self::Rotate(_) => session.rotate().await.map(drop),
            Self::Logout(Nothing {}) => session.logout().await,
        }
    }
}

impl Visited {
    fn of(session: &web::Session) -> Result<Self, NoSession> {
        let (token, session) = (session.token()?.reveal(), Session::whole(&session.info()?));
        Ok(Self { token: Some(token), session: Some(session), ..Self::default() })
    }

    fn none(none: NoSession) -> Self {
        Self { reason: Some(none.reason.as_str()), message: none.message, ..Self::default() }
    }
}
