//! Forward auth: a proxy asks whether to let a request through, and as whom.

pub mod dialect;
mod identity;
mod return_url;

use std::collections::BTreeMap;
use std::time::Duration;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use handstamp::web::{self, Reply};
use handstamp::{Error, Web};
use http::Request;
use hyper::body::Incoming;
use serde::{Deserialize, Serialize};

pub use self::dialect::Dialect;
use self::dialect::Original;
use self::identity::Identity;
use self::return_url::ReturnHosts;
use crate::loose::Span;

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ForwardAuthSettings {
    /// The hosts that the login page may be told to return to.
    return_hosts: Vec<String>,
    /// Header names, each with the profile field that it carries.
    profile_headers: BTreeMap<String, String>,
    /// Step-up behind Envoy, whose query string is the client's.
    envoy_max_age: Option<Span>,
}

pub struct ForwardAuth {
    web: Web,
    identity: Identity,
    return_hosts: ReturnHosts,
    envoy_max_age: Option<Duration>,
}

impl ForwardAuth {
    pub fn new(web: Web, settings: &ForwardAuthSettings) -> anyhow::Result<Self> {
        Ok(Self {
            web,
            identity: Identity::new(&settings.profile_headers)?,
            return_hosts: ReturnHosts::new(&settings.return_hosts)?,
            envoy_max_age: settings.envoy_max_age.map(|span| span.0),
        })
    }

    pub async fn answer(&self, dialect: Dialect, request: &Request<Incoming>) -> Response {
        let original = match dialect {
            Dialect::Plain => dialect::plain(request),
            Dialect::Nginx => dialect::nginx(request),
            Dialect::Envoy => Ok(dialect::envoy(request, self.envoy_max_age)),
        };
        let original = match original {
            Ok(original) => original,
            Err(error) => return Reply::from(&error).into_response(),
        };
        let visit = self.web.visit(&as_sent(&original));
        let allowed = visit.user(false).await.and_then(|user| {
            original.max_age.map_or(Ok(()), |max_age| user.session().require_recent(max_age))?;
            self.identity.headers(&user)
        });
        match allowed {
            Ok(headers) => {
                let mut response = Response::new(Body::empty());
                *response.headers_mut() = headers;
                response
            }
            Err(error) => self.deny(&original, &error).into_response(),
        }
    }

    fn deny(&self, original: &Original<'_>, error: &Error) -> Reply {
        match (error, &self.web.settings().login_page) {
            (Error::NoSession(none), Some(page))
                if original.may_redirect && as_sent(original).is_page_load() =>
            {
                Reply::to_login_page(page, self.return_hosts.url_of(original).as_deref(), none)
            }
            (Error::CrossSite | Error::ReauthenticationRequired { .. }, _) => {
                let mut reply = Reply::from(error);
                reply.headers.push(("x-session-reason", error.code().to_owned()));
                reply
            }
            _ => Reply::from(error),
        }
    }
}

fn as_sent<'a>(original: &Original<'a>) -> web::Request<'a> {
    let headers = original.headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes()));
    web::Request::new(original.method, original.target, original.host, headers)
}
