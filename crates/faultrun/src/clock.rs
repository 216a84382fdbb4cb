//! The one clock of a history: the machine's monotonic one, which all its processes share.

use rustix::time::{ClockId, clock_gettime};

/// A moment or a span, in microseconds.
pub type Micros = i64;

pub const MILLISECOND: Micros = 1000;
pub const SECOND: Micros = 1000 * MILLISECOND;

pub(crate) fn now() -> Micros {
    let time = clock_gettime(ClockId::Monotonic);
    time.tv_sec * SECOND + time.tv_nsec / 1000
}

pub(crate) fn duration(span: Micros) -> std::time::Duration {
    std::time::Duration::from_micros(span.try_into().unwrap_or(0))
}

pub(crate) fn pause(span: Micros) {
    std::thread::sleep(duration(span));
}

pub(crate) fn seconds(span: Micros) -> f64 {
    span as f64 / SECOND as f64
}
