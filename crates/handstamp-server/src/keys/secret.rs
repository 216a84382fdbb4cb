//! An API key's secret, of which only a digest is kept.

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize, Serializer};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

const MIN_LENGTH: usize = 16;

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Secret([u8; 32]);

impl Secret {
    pub(super) fn of(presented: &[u8]) -> Self {
        Self(Sha256::digest(presented).into())
    }

    pub(super) fn sign(&self, text: &str) -> [u8; 32] {
        // HMAC pads a shorter key with zeros itself, but only this form cannot fail.
        let mut key = [0; 64];
        key[..32].copy_from_slice(&self.0);
        Hmac::<Sha256>::new(&key.into()).chain_update(text).finalize().into_bytes().into()
    }
}

impl TryFrom<String> for Secret {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let key = crate::text::trim(&text);
        if key.len() < MIN_LENGTH || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!(
                "a key is at least {MIN_LENGTH} ASCII characters with no spaces: \
                 make one with `openssl rand -hex 32`"
            ));
        }
        Ok(Self::of(key.as_bytes()))
    }
}

/// Too short to be a key, so shown settings cannot start a server that anyone could call.
impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str("***")
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}
