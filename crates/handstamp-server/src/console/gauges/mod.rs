//! The overview's figures, made off the request's path.

mod activity;
mod latency;
mod refreshed;

use std::sync::Arc;
use std::time::Duration;

use handstamp::inspect::StoreReport;
use handstamp::{Error, Result, Sessions};

pub use self::activity::Activity;
pub use self::latency::Latency;
pub use self::refreshed::Reading;
use self::refreshed::Refreshed;
use crate::doctor::{self, Finding};

/// How far back the charts go.
const MINUTES: usize = 60;

pub struct Gauges {
    pub latency: Arc<Latency>,
    activity: Arc<Refreshed<(Activity, Option<Error>)>>,
    store: Arc<Refreshed<Result<StoreReport>>>,
    findings: Arc<Refreshed<Vec<Finding>>>,
}

impl Gauges {
    pub fn new(latency: Arc<Latency>) -> Self {
        Self {
            latency,
            activity: Refreshed::new(Duration::from_secs(2)),
            store: Refreshed::new(Duration::from_secs(4)),
            findings: Refreshed::new(Duration::from_secs(30)),
        }
    }

    /// After a store fault, what was counted before it, and the fault.
    pub async fn activity(&self, sessions: Sessions) -> Option<Reading<(Activity, Option<Error>)>> {
        let refresh = |before: Option<(Activity, _)>| async move {
            let before = before.map(|(activity, _)| activity).unwrap_or_default();
            match before.clone().caught_up(&sessions).await {
                Ok(activity) => (activity, None),
                Err(error) => (before, Some(error)),
            }
        };
        self.activity.read(refresh).await
    }

    pub async fn store(&self, sessions: Sessions) -> Option<Reading<Result<StoreReport>>> {
        self.store.read(|_| async move { sessions.inspect().store().await }).await
    }

    pub async fn findings(&self, sessions: Sessions) -> Option<Reading<Vec<Finding>>> {
        self.findings.read(|_| async move { doctor::examine(&sessions).await }).await
    }
}
