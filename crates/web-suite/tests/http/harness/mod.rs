//! Starts the application, and talks to it.

mod call;
mod instance;
mod jar;
mod reply;

use std::thread;
use std::time::Duration;

use handstamp::{Settings, WebSettings};
use testkit::Redis;

pub use self::call::Call;
pub use self::instance::{Framework, Instance};
pub use self::jar::Jar;
pub use self::reply::Reply;

pub const COOKIE: &str = "__Host-session";

/// Runs a test on both frameworks at once.
pub fn on_both(test: impl AsyncFn(Framework) + Sync) {
    thread::scope(|scope| {
        for framework in [Framework::Axum, Framework::Actix] {
            let (test, thread) = (&test, thread::Builder::new().name(format!("{framework:?}")));
            thread.spawn_scoped(scope, move || runtime().block_on(test(framework))).unwrap();
        }
    });
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// The defaults, with a deadline that a busy machine does not reach and exact lifetimes.
pub fn patient() -> Settings {
    Settings { store_deadline: seconds(20), lifetime_jitter_percent: 0, ..Settings::default() }
}

pub const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// Two instances on one Redis.
pub struct Pair {
    pub a: Instance,
    pub b: Instance,
    pub redis: Redis,
}

impl Pair {
    pub fn start(on: Framework) -> Self {
        Self::with(on, WebSettings::default())
    }

    pub fn with(on: Framework, web: WebSettings) -> Self {
        let redis = Redis::start();
        let [a, b] = [(); 2].map(|()| Instance::start(on, &redis.url(), patient(), web.clone()));
        Self { a, b, redis }
    }

    /// The two in turn.
    pub fn nth(&self, index: usize) -> &Instance {
        [&self.a, &self.b][index % 2]
    }

    /// Reads and writes of records so far, without the connections' own upkeep.
    pub fn store_calls(&self) -> u64 {
        ["hmget", "hgetall", "evalsha", "eval"].map(|name| self.redis.calls(name)).iter().sum()
    }
}
