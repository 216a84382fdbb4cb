//! The check against cross-site request forgery, by what browsers say of a request's origin.

use super::request::Request;
use super::settings::WebSettings;

/// Browsers leave a scheme's default port out of `Origin`.
const DEFAULT_PORTS: [(&str, &str); 2] = [("https://", ":443"), ("http://", ":80")];

#[derive(Clone, Debug)]
pub(super) struct CrossSite {
    trusted: Vec<String>,
    exempt: Vec<String>,
}

impl CrossSite {
    pub(super) fn new(settings: &WebSettings) -> Self {
        let trusted = settings.trusted_origins.iter().map(|origin| as_browsers_send(origin));
        Self { trusted: trusted.collect(), exempt: settings.cross_site_exempt.clone() }
    }

    /// Whether the request may neither use the cookie nor set it.
    pub(super) fn refuses(&self, request: &Request<'_>) -> bool {
        request.is_cross_site() && !self.trusts(request.origin) && !self.exempts(request.target())
    }

    fn trusts(&self, origin: Option<&[u8]>) -> bool {
        let trusted = |origin: &[u8]| {
            self.trusted.iter().any(|known| origin.eq_ignore_ascii_case(known.as_bytes()))
        };
        origin.is_some_and(trusted)
    }

    fn exempts(&self, target: &str) -> bool {
        let path = target.split('?').next().unwrap_or_default();
        // Behind a proxy, `/hooks/../admin` may be served as `/admin`.
        let climbs = || path.contains("..") || path.to_ascii_lowercase().contains("%2e");
        self.exempt.iter().any(|exempt| match exempt.strip_suffix('*') {
            Some(prefix) => path.starts_with(prefix) && !climbs(),
            None => path == exempt,
        })
    }
}

impl Request<'_> {
    /// Whether a browser sent an unsafe request or a WebSocket handshake for another origin's
    /// page. Knows nothing of trusted origins and exempt paths.
    pub fn is_cross_site(&self) -> bool {
        if matches!(self.method, "GET" | "HEAD" | "OPTIONS") && !self.websocket {
            return false;
        }
        match (self.fetch_site, self.origin) {
            (Some(site), _) => site != b"same-origin" && site != b"none",
            (None, Some(origin)) => !self.host.is_some_and(|host| is_origin_of(origin, host)),
            // Not a browser.
            (None, None) => false,
        }
    }
}

fn as_browsers_send(origin: &str) -> String {
    let origin = origin.trim_end_matches('/').to_ascii_lowercase();
    let default = DEFAULT_PORTS.iter().find(|(scheme, _)| origin.starts_with(scheme));
    default.and_then(|(_, port)| origin.strip_suffix(port)).unwrap_or(&origin).to_owned()
}

fn is_origin_of(origin: &[u8], host: &[u8]) -> bool {
    DEFAULT_PORTS.iter().any(|(scheme, port)| {
        let host = host.strip_suffix(port.as_bytes()).unwrap_or(host);
        let origin = origin.strip_prefix(scheme.as_bytes());
        origin.is_some_and(|origin| origin.eq_ignore_ascii_case(host))
    })
}
