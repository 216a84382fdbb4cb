//! Opening a handle.

use std::fmt;
use std::sync::Arc;

use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use super::local::Local;
use super::{Inner, Listener, Sessions, heartbeat};
use crate::account::event::Event;
use crate::error::{Error, Result};
use crate::registry::Registry;
use crate::settings::Settings;
use crate::store::{self, LEASE, Opening};
use crate::telemetry;
use crate::text::HandleId;

/// The options of [`Sessions::builder`].
///
/// ```
/// use handstamp::{Limit, Sessions, Settings};
///
/// # #[tokio::main] async fn main() -> handstamp::Result<()> {
/// let sessions = Sessions::builder("shop", "memory:")
///     .settings(Settings { limit: Limit::evict(3), ..Settings::default() })
///     .on_event(|event| println!("{:?} by {}", event.kind, event.by))
///     .open()
///     .await?;
/// # Ok(()) }
/// ```
#[must_use]
pub struct Builder {
    app: String,
    url: String,
    settings: Settings,
    listeners: Vec<Listener>,
    heartbeat: bool,
}

impl Builder {
    pub(super) fn new(app: &str, url: &str) -> Self {
        let (app, url) = (app.to_owned(), url.to_owned());
        Self { app, url, settings: Settings::default(), listeners: Vec::new(), heartbeat: true }
    }

    /// Replaces the default settings.
    pub fn settings(mut self, settings: Settings) -> Self {
        self.settings = settings;
        self
    }

    /// Calls `listener` with each event that this instance causes, once it is stored, so each
    /// event is heard on one instance. It must not block.
    pub fn on_event(mut self, listener: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        self.listeners.push(Box::new(listener));
        self
    }

    /// Not part of the API: for this project's tests, which count the keys and commands on Redis.
    #[doc(hidden)]
    pub fn without_heartbeat(mut self) -> Self {
        self.heartbeat = false;
        self
    }

    /// Opens the store, and fails if it does not answer.
    pub async fn open(self) -> Result<Sessions> {
        let sessions = self.open_without_waiting().await?;
        first_answer(&sessions).await.map(|()| sessions)
    }

    pub(crate) async fn open_to_inspect(self) -> Result<Sessions> {
        if let Some(path) = store::store_file(&self.url) {
            let missing = |cause| Error::setting("store", format!("{}: {cause}", path.display()));
            path.metadata().map_err(missing)?;
        }
        let sessions = self.without_heartbeat().open_without_waiting().await?;
        // Whatever is asked next fails with the same cause.
        let _ = first_answer(&sessions).await;
        Ok(sessions)
    }

    /// Checks the settings and connects in the background, for a program that may start before
    /// Redis does. Calls fail as unavailable until then; [`Sessions::ready`] tells.
    pub async fn open_without_waiting(self) -> Result<Sessions> {
        let Self { app, url, settings, listeners, heartbeat } = self;
        let allowed =
            |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b'.' | b':');
        if !(1..=64).contains(&app.len()) || !app.bytes().all(allowed) {
            return Err(Error::setting("app", "must be 1 to 64 of a-z 0-9 _ - . :"));
        }
        settings.validate()?;
        let (handle, local) = (HandleId::random()?, Arc::new(Local::new(&settings)));
        let inbox = local.clone();
        let store =
            store::open(Opening { app: &app, url: &url, settings: &settings, handle, inbox })?;
        let purged = local.clone();
        let purger = tokio::spawn(async move {
            loop {
                sleep(LEASE).await;
                purged.cache.purge();
            }
        });
        let inner = Arc::new(Inner {
            app,
            shown_url: store.shown_url(url.trim()),
            declared: settings.shared().into(),
            settings,
            handle,
            store,
            local,
            listeners,
            queues: Registry::new(),
            sequence: 1.into(),
            dice: fastrand::Rng::with_seed(handle.as_number()).into(),
            renewals: Registry::new(),
            guests_paid_until: Instant::now().into(),
            _purger: AbortOnDropHandle::new(purger),
        });
        telemetry::describe();
        if heartbeat && inner.store.is_shared() {
            tokio::spawn(heartbeat::run(Arc::downgrade(&inner)));
        }
        Ok(Sessions { inner, actor: None })
    }
}

async fn first_answer(sessions: &Sessions) -> Result<()> {
    // A first connection takes several round trips.
    let give_up_at = sessions.deadline() + 2 * sessions.settings().store_deadline;
    loop {
        match sessions.ready().await {
            Err(Error::Unavailable(_)) if Instant::now() < give_up_at => sleep(LEASE / 20).await,
            ready => return ready,
        }
    }
}

/// Leaves out the URL, which may hold a password.
impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("app", &self.app).finish_non_exhaustive()
    }
}
