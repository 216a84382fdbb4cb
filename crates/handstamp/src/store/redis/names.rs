//! The names of an app's keys and channels.

use crate::store::Key;
use crate::text::{AccountId, HandleId};

/// Matches the accounts of every app.
pub(super) const ANY_ACCOUNT: &str = "*:session:*";

/// The app whose account this key is, if it has the form of one.
pub(super) fn app_of(key: &[u8]) -> Option<&str> {
    let (app, id) = str::from_utf8(key).ok()?.rsplit_once(":session:")?;
    AccountId::parse(id.as_bytes()).map(|_| app)
}

#[derive(Clone)]
pub(super) struct Names {
    app: String,
    accounts: String,
    pub(super) events: String,
    /// A handle's id completes it.
    pub(super) holders: String,
    pub(super) watchers: String,
}

impl Names {
    pub(super) fn new(app: &str) -> Self {
        Self {
            app: app.to_owned(),
            accounts: format!("{app}:session:"),
            events: format!("{app}:events"),
            holders: format!("{app}:lease:"),
            watchers: format!("{app}:ended"),
        }
    }

    pub(super) fn key(&self, key: Key) -> Vec<u8> {
        match key {
            Key::Account(id) => [self.accounts.as_bytes(), id.as_bytes()].concat(),
            Key::Attempts(id) => format!("{}:attempts:{id}", self.app).into(),
            Key::Status => format!("{}:status", self.app).into(),
        }
    }

    pub(super) fn holder(&self, handle: HandleId) -> String {
        format!("{}{handle}", self.holders)
    }

    pub(super) fn account_pattern(&self) -> String {
        format!("{}*", self.accounts)
    }

    /// An id holds no colon, so the keys of an app named `shop:session` are not those of `shop`.
    pub(super) fn account(&self, key: &[u8]) -> Option<AccountId> {
        AccountId::parse(key.strip_prefix(self.accounts.as_bytes())?)
    }
}
