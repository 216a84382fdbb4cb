use std::time::Instant;

use super::{Call, Reply};

/// Keeps one cookie as a browser would, until its Max-Age has passed.
#[derive(Default)]
pub struct Jar {
    pair: Option<String>,
    until: Option<Instant>,
}

impl Jar {
    pub async fn send(&mut self, call: Call) -> Reply {
        let fresh = self.until.is_none_or(|until| Instant::now() < until);
        let reply = match self.pair.as_ref().filter(|_| fresh) {
            Some(pair) => call.header("cookie", pair).await,
            None => call.await,
        };
        if let Some(cookie) = reply.set_cookie() {
            self.pair = Some(cookie.stripped().to_string());
            self.until = cookie.max_age().map(|max_age| Instant::now() + max_age.unsigned_abs());
        }
        reply
    }
}
