//! Sessions over HTTP, with no framework's types: cookies, bearer tokens and the cross-site check.
//!
//! An adapter makes a [`Request`] of its framework's, starts a [`Visit`] with it, hands out
//! [`Session`] and [`User`] from that visit, and adds its [`headers`](Visit::headers) to the
//! response.

mod cookie;
mod cross_site;
mod reply;
mod request;
mod session;
mod settings;
mod user;
pub(crate) mod visit;

use std::fmt;
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use self::cookie::SessionCookie;
use self::cross_site::CrossSite;
pub use self::reply::Reply;
pub use self::request::Request;
pub use self::session::Session;
pub use self::settings::{CookieSettings, SameSite, WebSettings};
pub use self::user::{Passive, Recent, User};
pub use self::visit::{ResponseHeaders, Visit};
use crate::account::info::Issued;
use crate::error::{Error, Result};
use crate::reason::NoSession;
use crate::sessions::Sessions;

type Denial = dyn Fn(&Request<'_>, &NoSession) -> Option<Reply> + Send + Sync;

/// Sessions with the settings for carrying them over HTTP. Cheap to clone.
#[derive(Clone)]
pub struct Web(Arc<Inner>);

#[derive(Clone)]
struct Inner {
    sessions: Sessions,
    settings: WebSettings,
    cookie: SessionCookie,
    cross_site: CrossSite,
    on_denial: Option<Arc<Denial>>,
}

impl Web {
    /// Fails, with the setting's name and the reason, on what browsers would not accept.
    pub fn new(sessions: Sessions, settings: WebSettings) -> Result<Self> {
        settings.validate()?;
        Ok(Self::unchecked(sessions, settings))
    }

    /// Shapes the 401: `shape` may give another reply for a request that needs a user and has
    /// none. It is never called for a store fault.
    #[must_use]
    pub fn on_denial(
        self,
        shape: impl Fn(&Request<'_>, &NoSession) -> Option<Reply> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(Inner { on_denial: Some(Arc::new(shape)), ..Arc::unwrap_or_clone(self.0) }))
    }

    /// The sessions.
    pub fn sessions(&self) -> &Sessions {
        &self.0.sessions
    }

    /// The settings in force.
    pub fn settings(&self) -> &WebSettings {
        &self.0.settings
    }

    /// Notes what the request presents. Makes no store call.
    pub fn visit(&self, request: &Request<'_>) -> Visit {
        Visit::new(self.clone(), request)
    }

    /// The cookie's name.
    pub fn cookie_name(&self) -> &str {
        self.0.cookie.name()
    }

    /// The `Set-Cookie` value that gives a client its token.
    pub fn set_cookie(&self, issued: &Issued) -> String {
        self.0.cookie.issue(issued)
    }

    /// The `Set-Cookie` value that takes it away.
    pub fn clear_cookie(&self) -> String {
        self.0.cookie.clear()
    }

    /// The reply to a request that an extractor refused.
    pub fn refuse(&self, request: &Request<'_>, error: &Error) -> Reply {
        let Error::NoSession(none) = error else { return Reply::from(error) };
        let shaped = self.0.on_denial.as_ref().and_then(|shape| shape(request, none));
        let login_page = self.0.settings.login_page.as_deref().filter(|_| request.is_page_load());
        // One leading slash only: a browser takes `//host` and `/\host` for another site.
        let next = || format!("/{}", request.target().trim_start_matches(['/', '\\']));
        shaped
            .or_else(|| login_page.map(|page| Reply::to_login_page(page, Some(&next()), none)))
            .unwrap_or_else(|| Reply::from(error))
    }

    pub(crate) fn cookie_values<'a>(&self, header: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        self.0.cookie.values(header)
    }

    fn unchecked(sessions: Sessions, settings: WebSettings) -> Self {
        sessions.declare(settings.cookie.shared());
        let (cookie, cross_site) =
            (SessionCookie::new(&settings.cookie), CrossSite::new(&settings));
        Self(Arc::new(Inner { sessions, settings, cookie, cross_site, on_denial: None }))
    }
}

/// With the default settings.
impl From<Sessions> for Web {
    fn from(sessions: Sessions) -> Self {
        Self::unchecked(sessions, WebSettings::default())
    }
}

impl fmt::Debug for Web {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Web").field("settings", &self.0.settings).finish_non_exhaustive()
    }
}

/// Percent-encodes all but the unreserved characters, so that any text is safe in a header or URL.
pub fn percent_encode(text: &str) -> std::borrow::Cow<'_, str> {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, RESERVED).into()
}
