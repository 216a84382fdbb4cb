//! A writer's wait for the other holders.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::registry::{Entered, Registry};
use crate::store::Receipt;
use crate::text::HandleId;

/// The commits that may be answered, by their sequence numbers.
pub(crate) struct Recalls(Arc<Registry<u64, Answers>>);

#[derive(Default)]
struct Answers {
    released: Mutex<Vec<HandleId>>,
    arrived: Notify,
}

pub(crate) struct Recall(Entered<u64, Answers>);

impl Recalls {
    pub(crate) fn new() -> Self {
        Self(Registry::new())
    }

    /// Call before sending the commit: an answer can overtake its reply.
    pub(crate) fn expect(&self, sequence: u64) -> Recall {
        Recall(self.0.enter(sequence))
    }

    pub(crate) fn released(&self, holder: HandleId, sequence: u64) {
        if let Some(answers) = self.0.get(&sequence) {
            answers.released.lock().push(holder);
            answers.arrived.notify_one();
        }
    }
}

impl Recall {
    /// Returns when no other handle can answer from what it read before the commit.
    pub(crate) async fn wait(self, receipt: &Receipt) {
        let began = Instant::now();
        for (holder, lease_ends) in &receipt.holders {
            while !self.0.released.lock().contains(holder) {
                if timeout_at(*lease_ends, self.0.arrived.notified()).await.is_err() {
                    metrics::counter!("handstamp_recall_timeouts_total").increment(1);
                    break;
                }
            }
        }
        metrics::histogram!("handstamp_recall_wait_seconds").record(began.elapsed());
    }
}
