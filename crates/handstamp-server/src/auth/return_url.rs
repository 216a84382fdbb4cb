//! Where the login page may send a user back to.

use anyhow::{Result, ensure};
use http::{HeaderName, header};

use super::dialect::{Original, text};

const FORWARDED_PROTO: HeaderName = HeaderName::from_static("x-forwarded-proto");

/// Host names in lower case. One that begins with `*.` covers all below it.
pub struct ReturnHosts(Vec<String>);

impl ReturnHosts {
    pub fn new(hosts: &[String]) -> Result<Self> {
        for host in hosts {
            ensure!(
                is_host_name(host.strip_prefix("*.").unwrap_or(host)),
                "forward_auth.return_hosts: {host:?} is not a host name such as app.example.com \
                 or *.example.com, with no scheme or port"
            );
        }
        Ok(Self(hosts.iter().map(|host| host.to_ascii_lowercase()).collect()))
    }

    /// The URL that the client asked for. The client chooses the host, so without the list the
    /// login page could be made to send users anywhere.
    pub fn url_of(&self, original: &Original<'_>) -> Option<String> {
        let host = original.host.or_else(|| text(original.headers, &header::HOST))?;
        let is_plain = text(original.headers, &FORWARDED_PROTO) == Some("http");
        let scheme = if is_plain { "http" } else { "https" };
        (self.allows(host) && original.target.starts_with('/'))
            .then(|| format!("{scheme}://{host}{}", original.target))
    }

    fn allows(&self, authority: &str) -> bool {
        let with_port = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
        let host = with_port.map_or(authority, |(host, _)| host).to_ascii_lowercase();
        is_host_name(&host)
            && self.0.iter().any(|allowed| match allowed.strip_prefix('*') {
                Some(suffix) => host.ends_with(suffix),
                None => host == *allowed,
            })
    }
}

fn is_host_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-._".contains(&it))
}
