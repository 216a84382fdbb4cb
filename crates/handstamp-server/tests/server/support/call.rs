use std::sync::LazyLock;

use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::header::HeaderMap;
use reqwest::redirect::Policy;
use serde_json::Value;

use super::{PATIENCE, Session, assert_contains};

/// With no pool, since servers restart on their ports.
static CLIENT: LazyLock<Client> = LazyLock::new(|| {
    let builder = Client::builder().no_proxy().redirect(Policy::none());
    builder.pool_max_idle_per_host(0).timeout(PATIENCE).build().unwrap()
});

#[must_use]
pub struct Call(RequestBuilder);

impl Call {
    /// `line` is a method and a path.
    pub fn to(port: u16, line: &str) -> Self {
        let (method, path) = line.split_once(' ').unwrap();
        Self(CLIENT.request(method.parse().unwrap(), format!("http://127.0.0.1:{port}{path}")))
    }

    pub fn header(self, name: &str, value: impl AsRef<[u8]>) -> Self {
        Self(self.0.header(name, value.as_ref()))
    }

    pub fn bearer(self, credential: &str) -> Self {
        Self(self.0.bearer_auth(credential))
    }

    pub fn of(self, session: &Session) -> Self {
        self.header("x-session-token", &session.token)
    }

    pub fn cookie(self, session: &Session) -> Self {
        self.header("cookie", &session.cookie)
    }

    pub fn page_load(self) -> Self {
        self.header("accept", "text/html").header("sec-fetch-mode", "navigate")
    }

    /// Sends it with a body, and no `Content-Type`.
    pub fn body(self, body: impl ToString) -> Answer {
        Self(self.0.body(body.to_string())).send()
    }

    pub fn send(self) -> Answer {
        let response = self.open();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Answer { status, headers, text: response.text().unwrap() }
    }

    /// Sends it and leaves the body unread.
    pub fn open(self) -> Response {
        self.0.send().unwrap()
    }
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub text: String,
    headers: HeaderMap,
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!(matches!(self.status, 200 | 201), "{} {}", self.status, self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        assert_eq!(self.header("content-type"), Some("application/problem+json"));
        let problem: Value = serde_json::from_str(&self.text).unwrap();
        assert_eq!((&problem["status"], &problem["code"]), (&status.into(), &code.into()));
        problem
    }

    /// A 400 whose detail holds `cause`.
    #[track_caller]
    pub fn invalid(&self, cause: &str) {
        assert_contains(self.problem(400, "invalid")["detail"].as_str().unwrap(), cause);
    }

    /// A 413 whose detail holds `limit`.
    #[track_caller]
    pub fn too_large(&self, limit: &str) {
        assert_contains(self.problem(413, "too_large")["detail"].as_str().unwrap(), limit);
    }

    /// The parameters of a redirect to `/login`, decoded.
    #[track_caller]
    pub fn login_redirect(&self) -> Vec<String> {
        assert_eq!(self.status, 303, "{}", self.text);
        let query = self.header("location").unwrap().strip_prefix("/login?").unwrap();
        let decode = |pair| percent_encoding::percent_decode_str(pair).decode_utf8().unwrap();
        query.split('&').map(|pair| decode(pair).into()).collect()
    }
}
