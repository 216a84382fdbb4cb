//! Real servers on loopback, for tests: [`Redis`], [`Sentinel`], [`Cluster`] and a fault [`Relay`].
//! The `browser` feature adds `Browser`, a headless Chromium.
//!
//! Every call blocks, and panics with the reason when it cannot do what it says. Dropping a value
//! kills its processes and removes their data.
//!
//! The server is `redis-server` from `PATH`, or the Redis or Valkey binary that the variable
//! `HANDSTAMP_TEST_REDIS` names.
//!
//! ```
//! let redis = testkit::Redis::start();
//! redis.query::<()>(&["SET", "greeting", "hello"]);
//! assert_eq!(redis.keys(), ["greeting"]);
//! ```

#[cfg(feature = "browser")]
mod browser;
mod cluster;
mod info;
mod node;
mod options;
mod port;
mod process;
mod relay;
mod sentinel;
mod setup;
mod tls;
mod wait;

#[cfg(feature = "browser")]
pub use browser::{Browser, Cookie, Element};
pub use cluster::Cluster;
pub use node::Redis;
pub use options::Options;
pub use port::free_port;
pub use process::Process;
pub use relay::{Held, Relay};
pub use sentinel::Sentinel;
pub use tls::TlsFiles;
pub use wait::wait_until;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores poisoning, since clean-up must still run after a test has panicked.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
