//! The sign-in cookie: a key's name and an expiry, signed with that key.
//!
//! Nothing is stored, so it holds on every server that has the key, whatever the store's state,
//! and no kick reaches it. It dies when the key is changed or removed.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use cookie::{Cookie, SameSite};
use handstamp::Timestamp;
use http::HeaderMap;
use http::header::ORIGIN;
use subtle::ConstantTimeEq;

use crate::console::input::cookies;
use crate::console::page::ROOT;
use crate::keys::{Key, Keyring};

const NAME: &str = "handstamp-console";
const LIFETIME_SECONDS: i64 = 8 * 3600;

/// The `Set-Cookie` value that signs the request's sender in.
pub fn issue(key: &Key, request: &HeaderMap) -> String {
    cookie(signed(key, now() + LIFETIME_SECONDS), request).to_string()
}

pub fn clear(request: &HeaderMap) -> String {
    let mut cookie = cookie(String::new(), request);
    cookie.make_removal();
    cookie.to_string()
}

/// The key that the request is signed in with.
pub fn holder<'a>(request: &HeaderMap, keys: &'a Keyring) -> Option<&'a Key> {
    cookies(request, NAME).find_map(|pass| verify(&pass, keys))
}

fn verify<'a>(pass: &str, keys: &'a Keyring) -> Option<&'a Key> {
    let mut parts = pass.split(':');
    let (key, until) = (keys.named(parts.next()?)?, parts.next()?.parse().ok()?);
    let genuine = bool::from(signed(key, until).as_bytes().ct_eq(pass.as_bytes()));
    (genuine && now() < until).then_some(key)
}

fn signed(key: &Key, until: i64) -> String {
    let claim = format!("{}:{until}", key.name);
    let signature = key.sign(&format!("{NAME} {} {claim}", key.sessions.app()));
    format!("{claim}:{}", BASE64_URL_SAFE_NO_PAD.encode(signature))
}

/// `Secure` unless the browser itself says that the form was on plain HTTP, so that it does not
/// depend on what a proxy adds.
fn cookie(value: String, request: &HeaderMap) -> Cookie<'static> {
    let plain = request.get(ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"http://"));
    let cookie = Cookie::build((NAME, value)).path(ROOT).http_only(true).same_site(SameSite::Lax);
    cookie.secure(!plain).build()
}

#[expect(clippy::disallowed_methods, reason = "a sign-in must hold while the store is down")]
fn now() -> i64 {
    Timestamp::now().as_second()
}
