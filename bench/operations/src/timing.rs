//! Timing calls, one after another or from many clients.

use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};

pub const CLIENTS: usize = 64;

pub async fn timed<T>(call: impl Future<Output = Result<T>>) -> Result<Duration> {
    let began = Instant::now();
    call.await?;
    Ok(began.elapsed())
}

/// The median time of `count` calls, made one at a time.
pub async fn median<T>(
    count: usize,
    mut call: impl AsyncFnMut(usize) -> Result<T>,
) -> Result<Duration> {
    let mut times = Vec::with_capacity(count);
    for number in 0..count {
        times.push(timed(call(number)).await?);
    }
    Ok(middle(times))
}

pub fn middle(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// The results of `count` calls from [`CLIENTS`] clients, and how many were made a second.
pub async fn crowd<T>(
    count: usize,
    call: impl AsyncFn(usize) -> Result<T>,
) -> Result<(Vec<T>, String)> {
    let began = Instant::now();
    let results = stream::iter(0..count).map(|number| call(number)).buffer_unordered(CLIENTS);
    let results = results.try_collect().await?;
    Ok((results, format!("{:.0}/s", count as f64 / began.elapsed().as_secs_f64())))
}

pub fn show(time: Duration) -> String {
    match time.as_micros() {
        0..10 => format!("{time:.1?}"),
        10..1000 | 10_000..1_000_000 => format!("{time:.0?}"),
        _ => format!("{time:.1?}"),
    }
}
