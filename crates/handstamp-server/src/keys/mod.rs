//! API keys, each with a name and a role.

pub mod generated;
mod secret;

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, bail, ensure};
use handstamp::Sessions;
use serde::{Deserialize, Serialize};

pub use self::secret::Secret;

/// Events say these of what no key did.
const RESERVED_NAMES: [&str; 3] = ["user", "application", "expiry"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Sessions and single users.
    App,
    /// Reads, with no tokens and no session data.
    Viewer,
    Admin,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::App => "app",
            Self::Viewer => "viewer",
            Self::Admin => "admin",
        })
    }
}

/// One entry of the `keys` setting.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct KeySettings {
    key: Secret,
    role: Role,
}

pub struct Key {
    pub name: String,
    pub role: Role,
    /// Acts under the key's name.
    pub sessions: Sessions,
    secret: Secret,
}

impl Key {
    /// A signature that only this key can make, and that does not give the key away.
    pub fn sign(&self, text: &str) -> [u8; 32] {
        self.secret.sign(text)
    }
}

pub struct Keyring(Vec<Key>);

impl Keyring {
    pub fn new(
        admin: Option<Secret>,
        named: &BTreeMap<String, KeySettings>,
        sessions: &Sessions,
    ) -> Result<Self> {
        let admin = admin.map(|key| KeySettings { key, role: Role::Admin });
        let named = named.iter().map(|(name, settings)| (name.as_str(), settings));
        let mut keys: Vec<Key> = Vec::new();
        for (name, &KeySettings { key, role }) in admin.iter().map(|it| ("admin", it)).chain(named)
        {
            check_name(name)?;
            ensure!(keys.iter().all(|it| it.name != name), "keys.{name}: admin_key has this name");
            if let Some(twin) = keys.iter().find(|it| it.secret == key) {
                bail!("keys.{name}.key: is the same as the key named {}", twin.name);
            }
            let sessions = sessions.acting_as(name);
            keys.push(Key { name: name.to_owned(), role, sessions, secret: key });
        }
        Ok(Self(keys))
    }

    pub fn named(&self, name: &str) -> Option<&Key> {
        self.0.iter().find(|key| key.name == name)
    }

    pub fn find(&self, presented: &[u8]) -> Option<&Key> {
        let presented = Secret::of(presented);
        self.0.iter().find(|key| key.secret == presented)
    }
}

fn check_name(name: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.@".contains(&byte);
    ensure!(
        (1..=64).contains(&name.len()) && name.bytes().all(allowed),
        "keys: the name {name:?} must be 1 to 64 of letters, digits and _ - . @"
    );
    ensure!(
        !RESERVED_NAMES.contains(&name.to_lowercase().as_str()),
        "keys.{name}: the name is reserved, since events use it for what no key did"
    );
    Ok(())
}
