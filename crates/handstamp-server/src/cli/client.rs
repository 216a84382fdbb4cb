//! Finding the server, and calling its HTTP API.

use std::io::{BufRead, BufReader};
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fmt};

use anyhow::{Context, Result, bail, ensure};
use handstamp::inspect::validate_user_id;
use handstamp::web::percent_encode;
use http::header::AUTHORIZATION;
use http::{HeaderValue, Method, Request, Uri};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::misuse::Misuse;
use crate::config::LocalServer;

pub const FINDING_THE_SERVER: &str = "All commands but serve, doctor and completions call the \
    server at HANDSTAMP_URL with HANDSTAMP_API_KEY.\nWith neither, they find the local server and \
    its admin key.";
/// Longer than the pause between an event stream's keep-alives.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

/// The flags of every command that calls the server. The key has none, since `ps` would show it.
#[derive(clap::Args)]
#[command(next_help_heading = "Server and output")]
pub struct Remote {
    /// The server [default: HANDSTAMP_URL, or the local server]
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// The local server's folder, with its saved key [default: ./handstamp-data]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<String>,
    /// The local server's TOML file of settings
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print JSON, for programs
    #[arg(long)]
    pub json: bool,
}

impl Remote {
    pub fn client(&self) -> Result<Client> {
        let variable = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        let local = || LocalServer::find(self.config.clone(), self.data_dir.clone());
        let given = self.url.clone().or_else(|| variable("HANDSTAMP_URL"));
        let url = given.clone().map_or_else(|| local().map(|local| local.url()), Ok)?;
        let url = url.trim().trim_end_matches('/').to_owned();
        let is_local = is_loopback(&url)? || given.is_none();
        let key = match variable("HANDSTAMP_API_KEY") {
            Some(key) => key,
            None if is_local => local()?.key()?,
            // The saved key is this machine's, and no other's business.
            None => bail!("no API key for {url}: set HANDSTAMP_API_KEY"),
        };
        let key = format!("Bearer {}", key.trim_start_matches('\u{feff}').trim());
        let key = HeaderValue::try_from(key).context("the API key holds a control character")?;
        Ok(Client { agent: agent(is_local), url, key, silence: Some(LONGEST_SILENCE) })
    }
}

fn is_loopback(url: &str) -> Result<bool> {
    const FORM: &str = "the server's URL must have the form http://HOST:PORT or https://HOST, \
                        with no user, password or query";
    let uri: Uri = url.parse().ok().context(FORM)?;
    let is_http = matches!(uri.scheme_str(), Some("http" | "https"));
    ensure!(is_http && !url.contains(['@', '?', '#']), FORM);
    let host = uri.host().context(FORM)?.trim_matches(['[', ']']);
    Ok(host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()))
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

#[derive(Clone)]
pub struct Client {
    pub url: String,
    agent: Agent,
    key: HeaderValue,
    silence: Option<Duration>,
}

impl Client {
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

/// A successful answer's JSON, kept as text so that users' numbers stay exact.
pub struct Reply(pub String);

impl Reply {
    pub fn read<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        serde_json::from_str(&self.0).context("the answer is not one that handstamp gives")
    }

    /// Prints it as it came, or lets `for_people` show it. Either way it must be a `T`.
    pub fn show<T: DeserializeOwned>(
        &self,
        remote: &Remote,
        for_people: impl FnOnce(T) -> Result<()>,
    ) -> Result<()> {
        let value = self.read()?;
        if remote.json { super::output::json(&self.0) } else { for_people(value) }
    }
}

/// An error as the server tells it.
#[derive(Debug, Deserialize)]
pub struct Refusal {
    pub status: u16,
    code: String,
    detail: String,
    /// What else it says, such as how far a batch kick came.
    #[serde(flatten)]
    pub rest: Value,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.detail, self.code)
    }
}

impl std::error::Error for Refusal {}

pub fn user_path(id: &str) -> Result<String> {
    validate_user_id(id).map_err(Misuse::of)?;
    Ok(format!("/v1/users/{}", percent_encode(id)))
}
