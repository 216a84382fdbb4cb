//! A value that takes too long to make within a request.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::time::timeout;

/// Lets a quick refresh show on the page that asked for it.
const PATIENCE: Duration = Duration::from_millis(120);

/// Made anew in the background when a page finds it stale, and so never while nobody looks.
pub struct Refreshed<T> {
    max_age: Duration,
    latest: Mutex<Option<Reading<T>>>,
    refreshing: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Clone)]
pub struct Reading<T> {
    pub value: T,
    pub taken: Instant,
}

impl<T: Clone + Send + 'static> Refreshed<T> {
    pub fn new(max_age: Duration) -> Arc<Self> {
        Arc::new(Self { max_age, latest: Mutex::default(), refreshing: Arc::default() })
    }

    /// The latest reading, if there is one yet. `refresh` is given the value before.
    pub async fn read<F>(
        self: &Arc<Self>,
        refresh: impl FnOnce(Option<T>) -> F,
    ) -> Option<Reading<T>>
    where
        F: Future<Output = T> + Send + 'static,
    {
        if let Ok(turn) = self.refreshing.clone().try_lock_owned() {
            let before = self.latest.lock().clone();
            if before.as_ref().is_some_and(|reading| reading.taken.elapsed() < self.max_age) {
                return before;
            }
            let (this, work) = (self.clone(), refresh(before.map(|reading| reading.value)));
            let task = tokio::spawn(async move {
                let value = work.await;
                *this.latest.lock() = Some(Reading { value, taken: Instant::now() });
                drop(turn);
            });
            let _ = timeout(PATIENCE, task).await;
        }
        self.latest.lock().clone()
    }
}
