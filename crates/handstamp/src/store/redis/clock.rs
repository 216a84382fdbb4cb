//! A node's clock, followed with this process's monotonic one.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use tokio::time::Instant;

use crate::time::{Millis, millis};

const UNKNOWN: Millis = Millis::MIN;

#[derive(Debug)]
pub(super) struct Clock {
    origin: Instant,
    /// What the node's clock showed at `origin`.
    at_origin: AtomicI64,
}

impl Clock {
    pub(super) fn new() -> Self {
        Self { origin: Instant::now(), at_origin: AtomicI64::new(UNKNOWN) }
    }

    pub(super) fn at(&self, moment: Instant) -> Option<Millis> {
        let at_origin = self.at_origin.load(Ordering::Relaxed);
        (at_origin != UNKNOWN).then(|| at_origin.saturating_add(millis(moment - self.origin)))
    }

    /// Takes a reply to `TIME` that was asked for at `sent` and has just come.
    pub(super) fn follow(&self, (seconds, micros): (i64, i64), sent: Instant) {
        let told = seconds.saturating_mul(1000).saturating_add(micros / 1000);
        let round_trip = sent.elapsed();
        let midway = sent + round_trip / 2;
        // A slow reply is a vague one: it corrects only an error that it can prove.
        let vagueness = millis(round_trip / 2 + Duration::from_millis(1)).unsigned_abs();
        if self.at(midway).is_none_or(|guess| guess.abs_diff(told) > vagueness) {
            let at_origin = told.saturating_sub(millis(midway - self.origin));
            self.at_origin.store(at_origin, Ordering::Relaxed);
        }
    }
}
