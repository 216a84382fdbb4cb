//! How long this server takes over a check, from samples.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::MINUTES;

/// Any other check costs one look at the clock, and writes nothing that threads share.
const BETWEEN_SAMPLES: Duration = Duration::from_millis(20);

pub struct Latency {
    started: Instant,
    /// In microseconds since `started`.
    next_sample: AtomicU64,
    /// The microseconds that each sample took, by minutes since `started`.
    samples: Mutex<BTreeMap<u64, Vec<u32>>>,
}

impl Default for Latency {
    fn default() -> Self {
        Self { started: Instant::now(), next_sample: 0.into(), samples: Mutex::default() }
    }
}

impl Latency {
    /// When a check began, if it is to be measured.
    pub fn begin(&self) -> Option<Instant> {
        let (began, due) = (Instant::now(), self.next_sample.load(Relaxed));
        let now = micros(began - self.started);
        let claim = || {
            let next = now + micros(BETWEEN_SAMPLES);
            self.next_sample.compare_exchange(due, next, Relaxed, Relaxed).is_ok()
        };
        (now >= due && claim()).then_some(began)
    }

    pub fn end(&self, began: Instant) {
        let took = u32::try_from(began.elapsed().as_micros()).unwrap_or(u32::MAX);
        let (now, mut samples) = (self.minute(), self.samples.lock());
        samples.entry(now).or_default().push(took);
        if samples.len() > MINUTES {
            samples.pop_first();
        }
    }

    /// For each percentile, its microseconds in each minute, oldest first: of the last hour, or
    /// of the tens of minutes that the server has run.
    pub fn series<const N: usize>(&self, percentiles: [usize; N]) -> [Vec<Option<u64>>; N] {
        let (now, mut samples) = (self.minute(), self.samples.lock().clone());
        let minutes = (now + 1).next_multiple_of(10).min(MINUTES as u64);
        percentiles.map(|percentile| {
            let of_minute = |age| {
                let samples = samples.get_mut(&now.checked_sub(age)?)?;
                let rank = (samples.len() * percentile).div_ceil(100).checked_sub(1)?;
                Some(u64::from(*samples.select_nth_unstable(rank).1))
            };
            (0..minutes).rev().map(of_minute).collect()
        })
    }

    fn minute(&self) -> u64 {
        self.started.elapsed().as_secs() / 60
    }
}

fn micros(span: Duration) -> u64 {
    u64::try_from(span.as_micros()).unwrap_or(u64::MAX)
}
