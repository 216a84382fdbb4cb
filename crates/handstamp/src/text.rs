//! Fixed-length URL-safe text: the form of every id, version, digest and secret.

use std::array::from_fn;
use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest as _, Sha256};

use crate::error::{Result, StoreError};

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// `N` characters of the base64url alphabet, six bits each.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Text<const N: usize>([u8; N]);

/// The first 128 bits of a SHA-256.
pub(crate) type Digest = Text<22>;
/// Names an account's record: the digest of a user id, or random for a guest.
pub(crate) type AccountId = Digest;
/// A session's public id.
pub(crate) type SessionId = Text<16>;
/// Random, because a counter would repeat after a record expires.
pub(crate) type Version = Text<8>;
/// Names one open handle among all that share a store.
pub(crate) type HandleId = Text<8>;

impl<const N: usize> Text<N> {
    pub(crate) fn random() -> Result<Self> {
        Self::random_pair::<0>().map(|(text, _)| text)
    }

    /// Two for one system call.
    pub(crate) fn random_pair<const M: usize>() -> Result<(Self, Text<M>)> {
        const { assert!(N + M <= 64) };
        let mut bytes = [0; 64];
        getrandom::fill(&mut bytes[..N + M])
            .map_err(|cause| StoreError::caused("the system gave no random bytes", cause))?;
        Ok((Self::spell(from_fn(|at| bytes[at])), Text::spell(from_fn(|at| bytes[N + at]))))
    }

    /// Six bits of each byte.
    pub(crate) fn spell(bytes: [u8; N]) -> Self {
        Self(bytes.map(|byte| ALPHABET[usize::from(byte % 64)]))
    }

    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        let bytes: [u8; N] = text.try_into().ok()?;
        // No early exit, so that the compiler checks many bytes at a time.
        let valid = bytes.iter().fold(true, |valid, byte| {
            valid & (byte.is_ascii_alphanumeric() | (*byte == b'-') | (*byte == b'_'))
        });
        valid.then_some(Self(bytes))
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The first eight characters, as a seed or for a hash.
    pub(crate) fn as_number(&self) -> u64 {
        u64::from_le_bytes(self.0.first_chunk().copied().unwrap_or_default())
    }

    pub(crate) fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl Digest {
    pub(crate) fn of(bytes: impl AsRef<[u8]>) -> Self {
        let mut text = [b'A'; 22];
        // Cannot fail: 16 bytes are 22 characters.
        let _ = URL_SAFE_NO_PAD.encode_slice(&Sha256::digest(bytes)[..16], &mut text);
        Self(text)
    }
}

impl<const N: usize> fmt::Display for Text<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl<const N: usize> fmt::Debug for Text<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl<const N: usize> Serialize for Text<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de, const N: usize> Deserialize<'de> for Text<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = <&str>::deserialize(deserializer)?;
        Self::parse(text.as_bytes()).ok_or_else(|| de::Error::custom("malformed id"))
    }
}
