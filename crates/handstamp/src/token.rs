//! The credential that a client holds.

use std::fmt;

use crate::error::Result;
use crate::text::{AccountId, Digest, SessionId, Text};

/// A session token: `hs1_`, the account's id, the session's public id and a 192-bit secret.
///
/// It has no `Display`, and `Debug` prints nothing of it, so it reaches a log only through
/// [`Token::reveal`].
///
/// ```
/// assert!(handstamp::Token::parse("s%3Aanother.framework").is_none());
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Token {
    pub(crate) account: AccountId,
    pub(crate) session: SessionId,
    secret: Text<32>,
}

impl Token {
    pub(crate) const TAG: &str = "hs1_";

    /// Reads a token, or gives `None` if the text does not have a token's form.
    pub fn parse(text: impl AsRef<[u8]>) -> Option<Self> {
        let rest = text.as_ref().strip_prefix(Self::TAG.as_bytes())?;
        let (account, rest) = rest.split_at_checked(22)?;
        let (session, secret) = rest.split_at_checked(16)?;
        Some(Self {
            account: Text::parse(account)?,
            session: Text::parse(session)?,
            secret: Text::parse(secret)?,
        })
    }

    /// The text to give to the client, and to nobody else.
    pub fn reveal(&self) -> String {
        let (account, session) = (self.account.as_str(), self.session.as_str());
        [Self::TAG, account, session, self.secret.as_str()].concat()
    }

    pub(crate) fn of_new_session(account: AccountId) -> Result<Self> {
        let (session, secret) = Text::random_pair()?;
        Ok(Self { account, session, secret })
    }

    pub(crate) fn issue(account: AccountId, session: SessionId) -> Result<Self> {
        Ok(Self { account, session, secret: Text::random()? })
    }

    /// All that the store ever sees of the secret.
    pub(crate) fn digest(&self) -> Digest {
        Digest::of(self.secret.as_bytes())
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_bit_of_a_secret_varies() -> Result<()> {
        let (account, session) = (AccountId::of("42"), SessionId::random()?);
        let mut seen = HashSet::new();
        // Enough that a fair source misses a character at some place less than once in 10^20.
        for _ in 0..4000 {
            let text = Token::issue(account, session)?.reveal();
            seen.extend(text.bytes().skip(4 + 22 + 16).enumerate());
        }
        assert_eq!(seen.len(), 32 * 64);
        Ok(())
    }
}
