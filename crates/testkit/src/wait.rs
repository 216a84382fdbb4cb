use std::thread::sleep;
use std::time::{Duration, Instant};

/// The limit of our own waits. Only a failing test reaches it, so it allows for a busy machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `done` returns true, and panics, naming `what`, if `timeout` passes first.
#[track_caller]
pub fn wait_until(what: &str, timeout: Duration, mut done: impl FnMut() -> bool) {
    wait_for(what, timeout, || done().then_some(()));
}

#[track_caller]
pub(crate) fn wait_for<T>(
    what: &str,
    timeout: Duration,
    mut attempt: impl FnMut() -> Option<T>,
) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        let waited = start.elapsed();
        assert!(waited < timeout, "gave up after {timeout:?} waiting for: {what}");
        // Short waits end promptly, and long ones leave the CPU to other tests.
        sleep((waited / 10).clamp(Duration::from_millis(1), Duration::from_millis(25)));
    }
}
