//! Starting servers and calling them.

mod call;
mod launch;
mod program;
mod raw;
mod server;

use std::thread;
use std::time::Duration;

use testkit::Redis;

pub use self::call::{Answer, Call};
pub use self::launch::{ADMIN_KEY, APP_KEY, Launch, VIEWER_KEY};
pub use self::program::{Program, Ran};
pub use self::raw::Raw;
pub use self::server::{Server, Session};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Two servers on one Redis.
pub fn pair() -> (Redis, [Server; 2]) {
    let redis = Redis::start();
    let servers = [(); 2].map(|()| Launch::on(&redis.url()).start());
    (redis, servers)
}

pub fn in_parallel<T: Send>(count: usize, task: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let task = &task;
    thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|n| scope.spawn(move || task(n))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

pub fn sleep(seconds: f64) {
    thread::sleep(Duration::from_secs_f64(seconds));
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in: {text}");
}
