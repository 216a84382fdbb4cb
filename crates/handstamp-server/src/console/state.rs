//! What the console's handlers can reach.

use std::sync::Arc;

use super::gauges::{Gauges, Latency};
use crate::state::Shared;

pub type State = axum::extract::State<Arc<Console>>;

pub struct Console {
    pub server: Shared,
    pub gauges: Gauges,
}

impl Console {
    pub fn new(server: Shared, latency: Arc<Latency>) -> Self {
        Self { server, gauges: Gauges::new(latency) }
    }
}
