//! The parts of a request that sessions care about.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use smallvec::SmallVec;

use crate::token::Token;

/// A request's method, target and the headers that matter here, borrowed from a framework's.
#[derive(Default)]
pub struct Request<'a> {
    pub(super) method: &'a str,
    target: &'a str,
    pub(super) host: Option<&'a [u8]>,
    pub(super) cookies: SmallVec<[&'a [u8]; 2]>,
    /// Only one with our tag. Any other is the backend's business.
    pub(super) bearer: Option<&'a [u8]>,
    pub(super) issued: Option<&'a [u8]>,
    pub(super) origin: Option<&'a [u8]>,
    pub(super) fetch_site: Option<&'a [u8]>,
    pub(super) websocket: bool,
    fetch_mode: Option<&'a [u8]>,
    accept: Option<&'a [u8]>,
    pub(super) user_agent: Option<&'a [u8]>,
    forwarded_for: SmallVec<[&'a [u8]; 2]>,
}

impl<'a> Request<'a> {
    /// `target` is the path and query, and header names are in lower case. `host` is for HTTP/2
    /// and proxies, and overrides the `Host` header.
    pub fn new(
        method: &'a str,
        target: &'a str,
        host: Option<&'a str>,
        headers: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> Self {
        let mut request = Self { method, target, host: host.map(str::as_bytes), ..Self::default() };
        for (name, value) in headers {
            match name {
                "cookie" => request.cookies.push(value),
                "host" => request.host = request.host.or(Some(value)),
                "authorization" => request.bearer = request.bearer.or(our_bearer(value)),
                "origin" => request.origin = Some(value),
                "sec-fetch-site" => request.fetch_site = Some(value),
                "sec-fetch-mode" => request.fetch_mode = Some(value),
                // Proxies drop `Upgrade` from what they ask about, but not the handshake's own.
                "sec-websocket-key" | "sec-websocket-version" => request.websocket = true,
                "upgrade" => request.websocket |= value.eq_ignore_ascii_case(b"websocket"),
                "accept" => request.accept = Some(value),
                "user-agent" => request.user_agent = Some(value),
                "x-forwarded-for" => request.forwarded_for.push(value),
                _ => {}
            }
        }
        request
    }

    /// For a request that has been given `token` since it arrived, by an earlier
    /// [`Visit`](super::Visit): that token stands in for those that it presented.
    #[must_use]
    pub fn holding(self, token: Option<&'a str>) -> Self {
        Self { issued: token.map(str::as_bytes), ..self }
    }

    /// The path and query.
    pub fn target(&self) -> &str {
        self.target
    }

    /// Whether it presents a bearer token that is meant for us, and so its cookies are not read.
    pub fn has_bearer(&self) -> bool {
        self.bearer.is_some()
    }

    /// Whether a browser is loading a page, and so could follow a redirect to a login form.
    pub fn is_page_load(&self) -> bool {
        let wants_html = |accept: &[u8]| accept.windows(9).any(|part| part == b"text/html");
        matches!(self.method, "GET" | "HEAD")
            && self.bearer.is_none()
            && self
                .fetch_mode
                .map_or(self.accept.is_some_and(wants_html), |mode| mode == b"navigate")
    }

    /// The address that the outermost trusted proxy saw. Entries before that are the client's own
    /// claims.
    pub(super) fn client(&self, peer: Option<IpAddr>, trusted_proxies: usize) -> Option<IpAddr> {
        let Some(skipped) = trusted_proxies.checked_sub(1) else { return peer };
        let entries = self.forwarded_for.iter().flat_map(|line| line.split(|byte| *byte == b','));
        let entry =
            entries.rev().nth(skipped).and_then(|entry| str::from_utf8(entry.trim_ascii()).ok());
        let parse = |entry: &str| {
            entry.parse().or_else(|_| entry.parse().map(|at: SocketAddr| at.ip())).ok()
        };
        entry.and_then(parse).or(peer)
    }
}

/// Leaves out the headers, which hold the token.
impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").field("method", &self.method).finish_non_exhaustive()
    }
}

fn our_bearer(authorization: &[u8]) -> Option<&[u8]> {
    let (scheme, token) = authorization.split_at_checked(7)?;
    let token = token.trim_ascii();
    (scheme.eq_ignore_ascii_case(b"bearer ") && token.starts_with(Token::TAG.as_bytes()))
        .then_some(token)
}
