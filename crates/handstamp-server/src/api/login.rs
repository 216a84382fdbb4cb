//! Starting a session.

use std::net::IpAddr;

use axum::Json;
use axum::extract::State;
use handstamp::{IdleTimeout, Limit, Login, Overflow, Settings, Token};
use http::StatusCode;
use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::caller::{Apps, Caller};
use super::input::{Input, Nothing};
use super::unparsed::{Array, Members};
use super::values::{Duration, UserId};
use super::views::Issued;
use crate::loose::Span;
use crate::problem::Problem;
use crate::state::Shared;

/// What is left out comes from the configuration.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LoginRequest {
    /// Leave it out to start a guest session.
    #[serde(default, deserialize_with = "UserId::given")]
    #[schema(nullable = false)]
    user_id: Option<UserId>,
    /// A device type, such as `web` or `app`.
    device: Option<String>,
    /// Replaces the user's profile. Left out, the profile stays.
    #[schema(value_type = Option<Value>)]
    profile: Option<Box<RawValue>>,
    /// Overrides what `previous_token` brings along.
    #[schema(value_type = Option<HashMap<String, Value>>)]
    data: Option<Members>,
    /// Keys to drop from what `previous_token` brings along.
    #[schema(value_type = Option<Vec<String>>)]
    remove: Option<Array<String>>,
    /// Uses the longer timeouts, and a cookie that outlasts the browser.
    remember: Option<bool>,
    #[schema(value_type = Option<Duration>)]
    idle_timeout: Option<IdleTimeout>,
    #[schema(value_type = Option<Duration>)]
    lifetime: Option<Span>,
    /// The token that the client held until now. Its session ends, and brings its data along if
    /// it was a guest's or this user's. A dead one is ignored.
    previous_token: Option<String>,
    #[schema(value_type = Option<String>)]
    ip: Option<IpAddr>,
    /// Cut to 512 bytes.
    user_agent: Option<String>,
    limit: Option<LimitRequest>,
}

/// How many sessions may live at once, for this login.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct LimitRequest {
    #[schema(minimum = 1, maximum = 1000)]
    max: Option<usize>,
    #[schema(inline)]
    per: Option<Per>,
    /// `evict` ends the least recently used session, and `refuse` answers 409.
    #[schema(value_type = Option<String>, pattern = "^(evict|refuse)$")]
    overflow: Option<Overflow>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Per {
    User,
    Device,
}

/// Log in, or start a guest session
///
/// Roles: app, admin.
#[utoipa::path(post, path = "/v1/sessions", tag = "session", request_body = LoginRequest,
    responses((status = 201, description = "The new session", body = Issued)))]
pub async fn login(
    caller: Caller<Apps>,
    State(state): State<Shared>,
    Input(_, request): Input<Nothing, LoginRequest>,
) -> Result<(StatusCode, Json<Issued>), Problem> {
    let issued = caller.sessions.login(request.into_login(caller.sessions.settings())?).await?;
    Ok((StatusCode::CREATED, Json(Issued::new(&issued, &state.web))))
}

impl LoginRequest {
    pub fn into_login(self, settings: &Settings) -> handstamp::Result<Login> {
        let mut login = self.user_id.map_or_else(Login::guest, |id| Login::new(id.0));
        if let Some(limit) = self.limit {
            login = limit.add_to(login, self.device.as_deref(), settings);
        }
        if let Some(profile) = self.profile {
            login = login.profile(&profile)?;
        }
        if let Some(data) = self.data {
            for (key, value) in data.fitting(settings.max_data_bytes, "data", |_| true)? {
                login = login.set(key, &value)?;
            }
        }
        for key in self.remove.iter().flat_map(|keys| keys.items("remove")) {
            login = login.remove(key?);
        }
        login = self.device.into_iter().fold(login, Login::device);
        login = self.remember.into_iter().fold(login, Login::remember);
        login = self.idle_timeout.into_iter().fold(login, Login::idle_timeout);
        login = self.lifetime.map(|span| span.0).into_iter().fold(login, Login::lifetime);
        login = self.previous_token.and_then(Token::parse).into_iter().fold(login, Login::previous);
        login = self.ip.into_iter().fold(login, Login::ip);
        Ok(self.user_agent.as_deref().into_iter().fold(login, Login::user_agent))
    }
}

impl LimitRequest {
    fn add_to(self, login: Login, device: Option<&str>, settings: &Settings) -> Login {
        let over = |configured: &Limit| Limit {
            max: self.max.unwrap_or(configured.max),
            overflow: self.overflow.unwrap_or(configured.overflow),
        };
        match self.per {
            None | Some(Per::User) => login.limit(over(&settings.limit)),
            Some(Per::Device) => {
                let configured = device.and_then(|device| settings.device_limits.get(device));
                login.device_limit(over(configured.unwrap_or(&settings.limit)))
            }
        }
    }
}
