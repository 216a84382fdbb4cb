//! Calling the server's HTTP API.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use handstamp::inspect::validate_user_id;
use handstamp::web::percent_encode;
use http::header::AUTHORIZATION;
use http::{HeaderValue, Method, Request};
use serde::Deserialize;
use serde_json::Value;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::misuse::Misuse;
use crate::text;

/// Longer than the pause between an event stream's keep-alives.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Client {
    pub url: String,
    agent: Agent,
    key: HeaderValue,
    silence: Option<Duration>,
}

impl Client {
    /// A local server is never called through a proxy.
    pub fn new(url: String, key: &str, is_local: bool) -> Result<Self> {
        let key = HeaderValue::try_from(format!("Bearer {}", text::trim(key)));
        let key = key.context("the API key holds a control character")?;
        Ok(Self { agent: agent(is_local), url, key, silence: Some(LONGEST_SILENCE) })
    }

    /// For a call whose time grows with the number of users.
    pub fn without_timeout(&self) -> Self {
        Self { silence: None, ..self.clone() }
    }

    pub fn get(&self, path: &str) -> Result<Reply> {
        self.call(Method::GET, path, None)
    }

    pub fn call(&self, method: Method, path: &str, body: Option<Value>) -> Result<Reply> {
        let mut answer = self.open(method, path, body)?;
        let text = answer.with_config().limit(u64::MAX).read_to_string();
        Ok(Reply(text.with_context(|| format!("the answer of {} broke off", self.url))?))
    }

    pub fn stream(&self, path: &str) -> Result<impl BufRead + use<>> {
        Ok(BufReader::new(self.open(Method::GET, path, None)?.into_reader()))
    }

    fn open(&self, method: Method, path: &str, body: Option<Value>) -> Result<Body> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = request.header(AUTHORIZATION, &self.key);
        let request = request.body(body.map(|body| body.to_string()).unwrap_or_default())?;
        let request = self.agent.configure_request(request).timeout_per_read(self.silence).build();
        let silent = || format!("no answer from {}, where `handstamp serve` should run", self.url);
        let (head, mut body) = self.agent.run(request).with_context(silent)?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        match body.read_json::<Refusal>() {
            Ok(refusal) => Err(refusal.into()),
            Err(_) => bail!("{} answered {}, and not as handstamp does", self.url, head.status),
        }
    }
}

fn agent(is_local: bool) -> Agent {
    #[allow(deprecated, reason = "ring is the provider that builds everywhere")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(Some(Duration::from_secs(10)))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
    if is_local { config.proxy(None) } else { config }.build().into()
}

/// A successful answer's JSON, kept as text so that users' numbers stay exact.
pub struct Reply(pub String);

impl Reply {
    pub fn read<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        serde_json::from_str(&self.0).context("the answer is not one that handstamp gives")
    }
}

/// An error as the server tells it.
#[derive(Debug, Deserialize, thiserror::Error)]
#[error("{detail} ({code})")]
pub struct Refusal {
    pub status: u16,
    code: String,
    detail: String,
    /// What else it says, such as how far a batch kick came.
    #[serde(flatten)]
    pub rest: Value,
}

pub fn user_path(id: &str) -> Result<String> {
    validate_user_id(id).map_err(Misuse::of)?;
    Ok(format!("/v1/users/{}", percent_encode(id)))
}
