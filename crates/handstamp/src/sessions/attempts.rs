//! The login throttle.

use std::net::{IpAddr, Ipv6Addr};

use super::Sessions;
use super::write::Target;
use crate::account::{Decision, attempts};
use crate::error::{Error, Result};
use crate::store::Key;
use crate::text::Digest;
use crate::time::millis;

/// Who is trying a password. The store keeps only digests of the name and the address.
///
/// ```
/// use handstamp::{Attempt, Sessions};
///
/// # #[tokio::main] async fn main() -> handstamp::Result<()> {
/// # let sessions = Sessions::open("shop", "memory:").await?;
/// # let password_is_right = true;
/// let attempt = Attempt::new().name("alice").ip([203, 0, 113, 7].into());
/// sessions.count_attempt(&attempt).await?; // first, so that parallel guesses count too
/// if password_is_right {
///     sessions.reset_attempts(&attempt).await?;
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Attempt {
    name: Option<Key>,
    address: Option<Key>,
}

impl Attempt {
    /// Give it a name, an address or both.
    pub fn new() -> Self {
        Self::default()
    }

    /// The name that was typed. Letter case and spaces around it make no difference.
    pub fn name(self, name: &str) -> Self {
        Self { name: key(format!("name {}", name.trim().to_lowercase())), ..self }
    }

    /// The client's address. All of an IPv6 /64 is one client.
    pub fn ip(self, ip: IpAddr) -> Self {
        let client = match ip.to_canonical() {
            IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
            v4 => v4,
        };
        Self { address: key(format!("address {client}")), ..self }
    }

    fn validate(&self) -> Result<()> {
        self.name
            .or(self.address)
            .map(drop)
            .ok_or_else(|| Error::invalid("an attempt needs a name or an address"))
    }
}

impl Sessions {
    /// Counts a login attempt, across all instances. Call it before checking the password.
    /// Past the limit it fails with [`Error::Throttled`].
    pub async fn count_attempt(&self, attempt: &Attempt) -> Result<()> {
        attempt.validate()?;
        let settings = self.settings();
        let window = millis(settings.attempt_window);
        // The address first, so that one that is blocked cannot lock names out.
        let counts = [
            (attempt.address, settings.attempts_per_ip),
            (attempt.name, settings.attempts_per_name),
        ];
        for (key, max) in counts.into_iter().filter_map(|(key, max)| Some((key?, max))) {
            self.apply(Target::record(key), move |fields, cx| {
                attempts::count(&fields, (max, window), cx)
            })
            .await?;
        }
        Ok(())
    }

    /// Resets the count after a right password. With both a name and an address, the address
    /// gets back only this one attempt, or a guesser could reset it with an account of their own.
    pub async fn reset_attempts(&self, attempt: &Attempt) -> Result<()> {
        attempt.validate()?;
        let for_address = if attempt.name.is_some() { 1 } else { u32::MAX };
        let counts = [(attempt.name, u32::MAX), (attempt.address, for_address)];
        for (key, count) in counts.into_iter().filter_map(|(key, count)| Some((key?, count))) {
            let forgive =
                move |fields, cx: &_| Ok::<Decision<()>, _>(attempts::forgive(&fields, count, cx));
            self.apply(Target::record(key), forgive).await?;
        }
        Ok(())
    }
}

fn key(subject: String) -> Option<Key> {
    Some(Key::Attempts(Digest::of(subject)))
}
