//! Reading the event log.

use super::Sessions;
use crate::error::{Error, Result};
use crate::store::EventPage;

const MAX_LIMIT: usize = 1000;

impl Sessions {
    /// Up to `limit` (1 to 1,000) events of all instances, oldest first, after a cursor or from
    /// the oldest that is kept.
    ///
    /// ```
    /// use handstamp::{EventKind, Login, Sessions};
    ///
    /// # #[tokio::main] async fn main() -> handstamp::Result<()> {
    /// # let sessions = Sessions::open("shop", "memory:").await?;
    /// let cursor = sessions.events_cursor().await?;
    /// sessions.login(Login::new(42)).await?;
    /// let page = sessions.events(Some(&cursor), 100).await?;
    /// assert_eq!(page.events[0].1.kind, EventKind::SessionStarted);
    /// # Ok(()) }
    /// ```
    pub async fn events(&self, after: Option<&str>, limit: usize) -> Result<EventPage> {
        self.inner.store.events(after, page_size(limit)?, self.deadline()).await
    }

    /// A cursor past every event so far.
    pub async fn events_cursor(&self) -> Result<String> {
        self.inner.store.last_event(self.deadline()).await
    }
}

pub(super) fn page_size(limit: usize) -> Result<usize> {
    let allowed = Some(limit).filter(|limit| (1..=MAX_LIMIT).contains(limit));
    allowed.ok_or_else(|| Error::invalid(format!("limit is 1 to {MAX_LIMIT} events")))
}
