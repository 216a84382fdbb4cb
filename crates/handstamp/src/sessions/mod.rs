//! The public handle. It reads, lets a rule decide, commits, and recalls leases.

mod attempts;
mod builder;
mod check;
mod crowd;
mod events;
mod heartbeat;
mod inspect;
mod local;
mod login;
mod read;
mod renew;
mod session;
mod sweep;
mod user;
mod watch;
mod write;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

pub use self::attempts::Attempt;
pub use self::builder::Builder;
pub use self::crowd::Kicked;
pub use self::inspect::{AccountPage, Inspector, StoreSample};
use self::local::Local;
pub use self::sweep::Sweeper;
pub use self::user::UserSessions;
use crate::account::event::Event;
use crate::error::Result;
use crate::registry::Registry;
use crate::settings::Settings;
use crate::store::{Key, Lane, Store};
use crate::text::{HandleId, SessionId};
use crate::time::timestamp;

type Listener = Box<dyn Fn(&Event) + Send + Sync>;

/// An application's sessions. Open it once and clone it freely.
///
/// ```
/// use handstamp::{Login, Reason, Sessions};
///
/// # #[tokio::main] async fn main() -> handstamp::Result<()> {
/// let sessions = Sessions::open("shop", "memory:").await?;
/// let token = sessions.login(Login::new("42")).await?.token;
/// assert_eq!(sessions.check(&token).await??.user_id(), Some("42"));
///
/// sessions.user("42")?.kick().await?;
/// assert_eq!(sessions.check(&token).await?.unwrap_err().reason, Reason::Kicked);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Sessions {
    inner: Arc<Inner>,
    actor: Option<Arc<str>>,
}

struct Inner {
    app: String,
    shown_url: String,
    settings: Settings,
    handle: HandleId,
    store: Box<dyn Store>,
    local: Arc<Local>,
    listeners: Vec<Listener>,
    /// Writers to one record take turns, so that only other instances can make them retry.
    queues: Arc<Registry<(Key, Lane), tokio::sync::Mutex<()>>>,
    sequence: AtomicU64,
    /// For versions and jitter, which must differ between handles but are no secrets.
    dice: Mutex<fastrand::Rng>,
    renewals: Arc<Registry<SessionId, ()>>,
    /// When the allowance for new guests will be whole again.
    guests_paid_until: Mutex<Instant>,
    /// The settings on which all instances should agree.
    declared: Mutex<BTreeMap<String, String>>,
    _purger: AbortOnDropHandle<()>,
}

impl Sessions {
    /// Opens the store with the default [`Settings`], and fails if it does not answer.
    ///
    /// Instances with the same `app` name on one Redis share their sessions. The name is up to 64
    /// of `a-z 0-9 _ - . :`. The store is `redis://host`, `rediss://host`, `redis+unix:///path`,
    /// `redis+sentinel://h1,h2/name`, `redis+cluster://h1,h2`, `file:PATH` or `memory:`.
    pub async fn open(app: &str, store: &str) -> Result<Self> {
        Self::builder(app, store).open().await
    }

    /// Like [`open`](Self::open), with settings and listeners.
    pub fn builder(app: &str, store: &str) -> Builder {
        Builder::new(app, store)
    }

    /// Succeeds if the store answers. [`Error::Setting`](crate::Error::Setting) means that waiting
    /// will not help, as with a wrong password.
    pub async fn ready(&self) -> Result<()> {
        self.inner.store.ready(self.deadline()).await
    }

    /// The same sessions, with `name` as who did it in [events](crate::Event::by).
    #[must_use]
    pub fn acting_as(&self, name: &str) -> Self {
        Self { inner: self.inner.clone(), actor: Some(name.into()) }
    }

    /// The app's name.
    pub fn app(&self) -> &str {
        &self.inner.app
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.inner.settings
    }

    pub(crate) async fn now(&self) -> Result<Timestamp> {
        self.clock(self.deadline()).await.map(timestamp)
    }

    fn deadline(&self) -> Instant {
        Instant::now() + self.inner.settings.store_deadline
    }
}

impl fmt::Debug for Sessions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sessions").field("app", &self.inner.app).finish_non_exhaustive()
    }
}
