//! The fixed limits on input, and the checks that name them.

use std::time::Duration;

use serde_json::value::RawValue;

use crate::duration::IdleTimeout;
use crate::error::{Error, Result};
use crate::time::{Millis, millis};

pub(crate) const KIB: usize = 1024;
pub(crate) const MIB: usize = 1024 * KIB;
pub(crate) const ACCOUNT_BYTES: usize = 16 * MIB;
pub(crate) const SESSIONS_PER_USER: usize = 1000;
/// How many users one batch kick takes.
pub const USERS_PER_KICK: usize = 10_000;
pub(crate) const DAY: Duration = Duration::from_hours(24);
const NESTING: usize = 64;

pub(crate) fn user_id(id: &str) -> Result<()> {
    name("a user id", id, 256)?;
    if matches!(id, "." | "..") {
        return Err(Error::invalid("a user id cannot be . or .., which URL paths swallow"));
    }
    Ok(())
}

pub(crate) fn device(device: &str) -> Result<()> {
    name("a device type", device, 64)
}

pub(crate) fn message(message: Option<&str>) -> Result<()> {
    match message {
        Some(text) if text.len() > KIB => Err(Error::invalid("a message is at most 1024 bytes")),
        _ => Ok(()),
    }
}

pub(crate) fn user_agent(agent: &str) -> &str {
    &agent[..agent.floor_char_boundary(512)]
}

pub(crate) fn sessions(max: usize) -> Result<()> {
    if (1..=SESSIONS_PER_USER).contains(&max) {
        return Ok(());
    }
    Err(Error::invalid(format!("a limit's max is 1 to {SESSIONS_PER_USER} sessions")))
}

pub(crate) fn lifetime(span: Duration) -> Result<Millis> {
    days("a lifetime", span, 400)
}

pub(crate) fn idle_timeout(idle: IdleTimeout) -> Result<Option<Millis>> {
    match idle {
        IdleTimeout::After(span) => days("an idle timeout", span, 400).map(Some),
        IdleTimeout::Never => Ok(None),
    }
}

pub(crate) fn days(what: &str, span: Duration, max: u32) -> Result<Millis> {
    if (Duration::from_secs(1)..=DAY * max).contains(&span) {
        return Ok(millis(span));
    }
    Err(Error::invalid(format!("{what} is 1 s to {max} days")))
}

pub(crate) fn profile(profile: &RawValue) -> Result<()> {
    size("the profile", profile.get().len(), 16 * KIB)?;
    nesting(profile)
}

pub(crate) fn size(what: &str, bytes: usize, max: usize) -> Result<()> {
    if bytes <= max {
        return Ok(());
    }
    Err(Error::TooLarge(format!("{what} would be {bytes} bytes, and the limit is {max}")))
}

pub(crate) fn nesting(value: &RawValue) -> Result<()> {
    let (mut depth, mut quoted, mut escaped) = (0_usize, false, false);
    for byte in value.get().bytes() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            b'[' | b'{' if !quoted => depth += 1,
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > NESTING {
            return Err(Error::invalid(format!("JSON nesting is at most {NESTING} levels")));
        }
    }
    Ok(())
}

fn name(what: &str, text: &str, max: usize) -> Result<()> {
    if !(1..=max).contains(&text.len()) {
        return Err(Error::invalid(format!("{what} is 1 to {max} bytes")));
    }
    if text.chars().any(char::is_control) {
        return Err(Error::invalid(format!("{what} cannot hold control characters")));
    }
    Ok(())
}
