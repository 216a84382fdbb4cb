//! What an application may choose about cookies and browsers.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, Result};
use crate::limits;
use crate::settings::as_json;

/// How sessions travel over HTTP. Name the fields to change and end with
/// `..WebSettings::default()`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WebSettings {
    /// The cookie's attributes.
    pub cookie: CookieSettings,
    /// Other origins whose pages may send unsafe requests, such as `https://app.example.com`.
    pub trusted_origins: Vec<String>,
    /// Paths that any site may post to, such as a payment provider's return. One that ends in
    /// `/*` covers all below it.
    pub cross_site_exempt: Vec<String>,
    /// Where a page load that needs a user is sent instead of a 401, with `next` and `reason`
    /// in the query. Default: nowhere.
    pub login_page: Option<String>,
    /// How many proxies of yours append to `X-Forwarded-For`. Default: 0, which ignores it.
    pub trusted_proxies: usize,
    /// Periodic rotation: a cookie whose token is this old gets a new one. Default: never.
    #[serde(skip)]
    pub rotate_every: Option<Duration>,
    /// How long the old token works after the new one is first used. Default: 30 s.
    #[serde(skip)]
    pub rotation_grace: Duration,
}

impl Default for WebSettings {
    fn default() -> Self {
        Self {
            cookie: CookieSettings::default(),
            trusted_origins: Vec::new(),
            cross_site_exempt: Vec::new(),
            login_page: None,
            trusted_proxies: 0,
            rotate_every: None,
            rotation_grace: Duration::from_secs(30),
        }
    }
}

impl WebSettings {
    pub(crate) fn validate(&self) -> Result<()> {
        self.cookie.validate()?;
        for origin in &self.trusted_origins {
            let parts = origin.split_once("://").filter(|(scheme, _)| !scheme.is_empty());
            let host = parts.map_or("", |(_, host)| host.trim_end_matches('/'));
            if host.is_empty() || host.contains(['/', '*', '?', '#', '@']) || !is_visible(origin) {
                let reason = format!("{origin:?} is not an origin such as https://app.example.com");
                return Err(Error::setting("trusted_origins", reason));
            }
        }
        for path in &self.cross_site_exempt {
            let fixed = path.strip_suffix("/*").unwrap_or(path);
            if !path.starts_with('/') || fixed.contains(['*', '?']) {
                let reason = format!("{path:?} is not a path such as /return or /hooks/*");
                return Err(Error::setting("cross_site_exempt", reason));
            }
        }
        if self.login_page.as_deref().is_some_and(|page| !is_visible(page) || page.contains('#')) {
            return Err(Error::setting("login_page", "must be a URL in ASCII, with no fragment"));
        }
        for (name, span) in
            [("rotate_every", self.rotate_every), ("rotation_grace", Some(self.rotation_grace))]
        {
            let checked = span.map(|span| limits::days("it", span, 400)).transpose();
            checked.map_err(|error| Error::setting(name, error))?;
        }
        Ok(())
    }
}

/// The session cookie. It is always `HttpOnly`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CookieSettings {
    /// Default: `__Host-session`, which no other host can set, or `session` under
    /// `insecure_plain_http`.
    pub name: Option<String>,
    /// Shares the cookie with subdomains. Default: this host only.
    pub domain: Option<String>,
    /// Default: `/`.
    pub path: Option<String>,
    /// Default: `Lax`.
    pub same_site: SameSite,
    /// For an application that is embedded in other sites. Default: false.
    pub partitioned: bool,
    /// Leaves out `Secure`, so that the token travels unencrypted. For development only.
    pub insecure_plain_http: bool,
}

/// The cookie's `SameSite` attribute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SameSite {
    /// Never sent from another site, not even by a link.
    #[serde(alias = "Strict", alias = "STRICT")]
    Strict,
    /// Sent from another site only by links and other top-level page loads.
    #[default]
    #[serde(alias = "Lax", alias = "LAX")]
    Lax,
    /// Always sent.
    #[serde(alias = "None", alias = "NONE")]
    None,
}

impl CookieSettings {
    pub(super) fn name(&self) -> &str {
        let default = if self.insecure_plain_http { "session" } else { "__Host-session" };
        self.name.as_deref().unwrap_or(default)
    }

    pub(super) fn path(&self) -> &str {
        self.path.as_deref().unwrap_or("/")
    }

    /// As the browser sees them, so that a default and the same value spelled out agree.
    pub(super) fn shared(&self) -> BTreeMap<String, String> {
        as_json([
            ("cookie.name", json!(self.name())),
            ("cookie.domain", json!(self.domain)),
            ("cookie.path", json!(self.path())),
            ("cookie.same_site", json!(self.same_site)),
            ("cookie.partitioned", json!(self.partitioned)),
            ("cookie.insecure_plain_http", json!(self.insecure_plain_http)),
        ])
    }

    /// Browsers drop such cookies without a word, which would look like a login that never holds.
    fn validate(&self) -> Result<()> {
        let (name, path, insecure) =
            (self.name().to_ascii_lowercase(), self.path(), self.insecure_plain_http);
        let host_only = name.starts_with("__host-");
        let prefixed = host_only || name.starts_with("__secure-") || name.starts_with("__http-");
        let bad_name = !is_visible(&name) || name.contains(|c| "()<>@,;:\\\"/[]?={}".contains(c));
        let bad_domain = |domain: &str| {
            domain.trim_matches('.').is_empty()
                || domain.contains(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c))
        };
        let faults = [
            (name.len() > 256, "name", "must be at most 256 bytes"),
            (bad_name, "name", "must be letters, digits and marks such as _ - ."),
            (self.domain.as_deref().is_some_and(bad_domain), "domain", "must be a host name alone"),
            (
                !path.starts_with('/') || !is_visible(path) || path.contains(';'),
                "path",
                "must begin with / and hold no space or semicolon",
            ),
            (
                host_only && self.domain.is_some(),
                "domain",
                "a __Host- cookie cannot have a Domain: set cookie.name, say to __Secure-session",
            ),
            (
                host_only && path != "/",
                "path",
                "a __Host- cookie's Path must be /: set cookie.name, say to __Secure-session",
            ),
            (
                insecure && prefixed,
                "name",
                "this prefix needs Secure, which insecure_plain_http leaves out",
            ),
            (
                insecure && self.same_site == SameSite::None,
                "same_site",
                "SameSite=None needs Secure, which insecure_plain_http leaves out",
            ),
            (
                insecure && self.partitioned,
                "partitioned",
                "Partitioned needs Secure, which insecure_plain_http leaves out",
            ),
        ];
        match faults.into_iter().find(|(found, ..)| *found) {
            Some((_, setting, reason)) => Err(Error::setting(format!("cookie.{setting}"), reason)),
            None => Ok(()),
        }
    }
}

fn is_visible(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}
