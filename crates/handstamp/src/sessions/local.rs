//! What this process remembers or waits for, and how the store's messages reach it.

use std::sync::Arc;

use tokio::sync::{Notify, watch};

use crate::lease::{Cache, Recalls};
use crate::registry::Registry;
use crate::settings::Settings;
use crate::store::Inbox;
use crate::text::{AccountId, HandleId};

pub(super) struct Local {
    pub(super) cache: Cache,
    pub(super) recalls: Recalls,
    pub(super) watchers: Arc<Registry<AccountId, Notify>>,
    pub(super) listening: watch::Sender<bool>,
}

impl Local {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            cache: Cache::new(settings),
            recalls: Recalls::new(),
            watchers: Registry::new(),
            listening: watch::Sender::new(false),
        }
    }
}

impl Inbox for Local {
    fn recalled(&self, account: AccountId) {
        self.cache.recall(account);
    }

    fn released(&self, holder: HandleId, sequence: u64) {
        self.recalls.released(holder, sequence);
    }

    fn woken(&self, account: AccountId) {
        if let Some(watchers) = self.watchers.get(&account) {
            watchers.notify_waiters();
        }
    }

    fn listening(&self, listening: bool) {
        self.cache.set_listening(listening);
        self.listening.send_if_modified(|was| std::mem::replace(was, listening) != listening);
    }

    fn primary_changed(&self) {
        self.cache.recall_all();
    }
}
