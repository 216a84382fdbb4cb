//! What every handler can reach.

use std::sync::Arc;
use std::time::Duration;

use handstamp::Web;
use metrics_exporter_prometheus::PrometheusHandle;
use tokio_util::sync::CancellationToken;

use crate::keys::Keyring;

pub type Shared = Arc<State>;

pub struct State {
    pub web: Web,
    pub keys: Keyring,
    pub metrics: PrometheusHandle,
    /// With keys and passwords hidden.
    pub shown_settings: serde_json::Value,
    pub client_timeout: Duration,
    /// Cancelled at shutdown. A response that never ends by itself must end then.
    pub stopping: CancellationToken,
}
