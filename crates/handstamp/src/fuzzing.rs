//! Ways in for the fuzzers, to parsers that are not public. Built only by cargo-fuzz.

use crate::account::login::{Inherit, login};
use crate::account::rotate::{Rotation, rotate};
use crate::account::{Context, Decision, Field, Fields, data, kick, logout, overview, renew};
use crate::text::{SessionId, Version};
use crate::{Change, Kick, Login, Result, SessionInfo, Settings, Token, WebSettings};

const TOKEN: &str = "hs1_AAAAAAAAAAAAAAAAAAAAAABBBBBBBBBBBBBBBBCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCC";

/// Parses a Redis URL without connecting.
pub fn store_url(url: &str) -> Result<()> {
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    crate::store::redis::url::parse(scheme, rest).map(drop)
}

/// Runs the checks of start-up.
pub fn settings(settings: &Settings, web: &WebSettings) -> Result<()> {
    settings.validate().and(web.validate())
}

/// Runs every rule on a record whose values are the input's lines.
pub fn record(input: &[u8]) {
    let Some(token) = &Token::parse(TOKEN) else { return };
    let other = Field::Session(SessionId::spell([0; 16]));
    let names = Field::of_session(token.session).into_iter().chain([other]);
    let values = names.zip(input.split(|byte| *byte == b'\n').map(<[u8]>::to_vec));
    let values = values.filter(|(_, value)| !value.is_empty()).collect();
    let fields = Fields { values, all_heads: true };
    let cx = &Context { now: 1000, version: Version::spell([0; 8]), dice: 0.5, actor: None };

    let change = Change::new().increment("n", 1);
    let periodic = Rotation::Periodic { every: 1, grace: 1 };
    describe(renew::renew(fields.clone(), token, cx));
    describe(renew::set_timeouts(fields.clone(), token, (Some(Some(1)), Some(1)), cx));
    describe(data::write(fields.clone(), token, (&change, 1 << 20), cx));
    describe(rotate(fields.clone(), (token, token), periodic, cx));
    let _ = overview::overview(&fields, cx);
    let _ = logout::logout(fields.clone(), token, cx);
    let _ = kick::kick(fields.clone(), &Kick::all(), cx);

    // Only a newer format or a ban may stand in the way of a login.
    let command = (&Login::new("a").previous(token.clone()), token, &Inherit::Own(token.clone()));
    let outcome = login(fields, command, &Settings::default(), cx);
    let refusal = outcome.as_ref().err().map(crate::Error::code);
    assert!(matches!(refusal, None | Some("unavailable" | "banned" | "too_large")), "{refusal:?}");
    describe(outcome);
}

fn describe(outcome: Result<Decision<SessionInfo>>) {
    if let Ok(Decision::Commit(_, session) | Decision::Done(session)) = outcome {
        let _ = (session.expires_at(), session.time_left(), session.lifetime_left());
        let _ = (session.get::<u8>("n"), session.require_recent(std::time::Duration::ZERO));
    }
}
