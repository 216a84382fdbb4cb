//! Sessions as JSON.

use std::net::IpAddr;

use handstamp::{SessionInfo, Timestamp, Web};
use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::values::Duration;

#[derive(Serialize, ToSchema)]
pub struct Session {
    /// The public id. It survives rotation and is not a credential.
    id: String,
    /// Null for a guest.
    #[schema(required)]
    user_id: Option<String>,
    #[schema(required)]
    device: Option<String>,
    /// What all the user's sessions show, exactly as it was given.
    #[schema(required, value_type = Value)]
    profile: Option<Box<RawValue>>,
    /// Left out in lists and for a `viewer` key.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(required = false, value_type = HashMap<String, Value>)]
    data: Option<Data>,
    /// Opaque. Changes when `data` does, and only then.
    version: String,
    created_at: Timestamp,
    last_seen_at: Timestamp,
    authenticated_at: Timestamp,
    /// The nearer of the idle deadline and the end of the lifetime.
    expires_at: Timestamp,
    /// Seconds, or `never`.
    idle_timeout: Duration,
    remember: bool,
    #[schema(required, value_type = Option<String>)]
    ip: Option<IpAddr>,
    #[schema(required)]
    user_agent: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Data {
    Stored(Box<RawValue>),
    Empty {},
}

impl Session {
    pub fn whole(session: &SessionInfo) -> Self {
        let data = session.data_json().map_or(Data::Empty {}, |json| Data::Stored(json.to_owned()));
        Self { data: Some(data), ..Self::without_data(session) }
    }

    pub fn without_data(session: &SessionInfo) -> Self {
        Self {
            id: session.id().to_owned(),
            user_id: session.user_id().map(str::to_owned),
            device: session.device().map(str::to_owned),
            profile: session.profile_json().map(RawValue::to_owned),
            data: None,
            version: session.version().to_owned(),
            created_at: session.created_at(),
            last_seen_at: session.last_seen_at(),
            authenticated_at: session.authenticated_at(),
            expires_at: session.expires_at(),
            idle_timeout: session.idle_timeout().into(),
            remember: session.is_remembered(),
            ip: session.ip(),
            user_agent: session.user_agent().map(str::to_owned),
        }
    }
}

/// A session with its new token, which cannot be had again.
#[derive(Serialize, ToSchema)]
pub struct Issued {
    token: String,
    /// The `Set-Cookie` value that gives a browser the token.
    set_cookie: String,
    session: Session,
}

impl Issued {
    pub fn new(issued: &handstamp::Issued, web: &Web) -> Self {
        Self {
            token: issued.token.reveal(),
            set_cookie: web.set_cookie(issued),
            session: Session::whole(&issued.session),
        }
    }
}
