//! The shop's users and their passwords. Yours would be a table in a database.

use std::collections::HashMap;
use std::sync::Arc;

use argon2::Argon2;
use argon2::password_hash::{self, PasswordHasher, PasswordVerifier, phc::PasswordHash};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

/// Each user's id, password and full name.
pub const DEMO: [(&str, &str, &str); 2] =
    [("alice", "wonderland", "Alice"), ("bob", "builder", "Bob")];

/// A check takes 19 MiB, so a crowd of logins has to queue.
static CHECKS: Semaphore = Semaphore::const_new(4);

/// Kept with the user's sessions, so that pages need no database.
#[derive(Clone, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    pub email: String,
}

pub struct Users {
    known: HashMap<&'static str, (PasswordHash, Profile)>,
    /// Checked for unknown names, so that the time of a reply does not tell who has an account.
    decoy: PasswordHash,
}

impl Users {
    pub fn demo() -> password_hash::Result<Self> {
        let hash = |password: &str| Argon2::default().hash_password(password.as_bytes());
        let mut known = HashMap::new();
        for (id, password, name) in DEMO {
            let profile = Profile { name: name.into(), email: format!("{id}@example.com") };
            known.insert(id, (hash(password)?, profile));
        }
        Ok(Self { known, decoy: hash("decoy")? })
    }

    /// The user's profile, if the password is theirs.
    pub async fn verify(self: Arc<Self>, id: String, password: String) -> Option<Profile> {
        let turn = CHECKS.acquire().await.ok()?;
        let check = move || {
            let _turn = turn;
            let user = self.known.get(id.as_str());
            let hash = user.map_or(&self.decoy, |(hash, _)| hash);
            Argon2::default().verify_password(password.as_bytes(), hash).ok()?;
            user.map(|(_, profile)| profile.clone())
        };
        spawn_blocking(check).await.ok()?
    }
}
