//! Reading, issuing and clearing the cookie.

use cookie::Cookie;

use super::settings::{CookieSettings, SameSite};
use crate::account::info::Issued;

/// Issuing and clearing start from one template, so their attributes cannot differ.
#[derive(Clone, Debug)]
pub(super) struct SessionCookie {
    template: Cookie<'static>,
}

impl SessionCookie {
    pub(super) fn new(settings: &CookieSettings) -> Self {
        let mut template = Cookie::build(Cookie::new(settings.name().to_owned(), ""))
            .http_only(true)
            .secure(!settings.insecure_plain_http)
            .partitioned(settings.partitioned)
            .path(settings.path().to_owned())
            .same_site(match settings.same_site {
                SameSite::Strict => cookie::SameSite::Strict,
                SameSite::Lax => cookie::SameSite::Lax,
                SameSite::None => cookie::SameSite::None,
            });
        if let Some(domain) = &settings.domain {
            template = template.domain(domain.clone());
        }
        Self { template: template.build() }
    }

    pub(super) fn name(&self) -> &str {
        self.template.name()
    }

    /// Our values in a `Cookie` header. It works on bytes, since a neighbour need not be text,
    /// and a parser that gave up on one would log the user out.
    pub(super) fn values<'a>(&self, header: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let name = self.name().as_bytes();
        header.split(|byte| *byte == b';').filter_map(move |pair| {
            let rest = pair.trim_ascii().strip_prefix(name)?.trim_ascii_start();
            Some(match rest.strip_prefix(b"=")?.trim_ascii_start() {
                [b'"', quoted @ .., b'"'] => quoted,
                plain => plain,
            })
        })
    }

    /// A Max-Age would have to slide with the session, so only remembered logins have one: all
    /// that is left of the lifetime.
    pub(super) fn issue(&self, Issued { token, session }: &Issued) -> String {
        let left = session.lifetime_left().as_millis().div_ceil(1000);
        let max_age = session.is_remembered().then(|| i64::try_from(left).unwrap_or(i64::MAX));
        self.render(token.reveal(), max_age)
    }

    pub(super) fn clear(&self) -> String {
        self.render(String::new(), Some(0))
    }

    fn render(&self, value: String, max_age: Option<i64>) -> String {
        let mut cookie = self.template.clone();
        cookie.set_value(value);
        cookie.set_max_age(max_age.map(cookie::time::Duration::seconds));
        cookie.to_string()
    }
}
