use std::sync::{Arc, Condvar, Mutex};

use crate::lock;
use crate::wait::{PATIENCE, wait_until};

/// A request that the relay holds back, or will. Dropping this releases it.
#[derive(Debug)]
#[must_use = "dropping it releases the request"]
pub struct Held(pub(super) Arc<Gate>);

impl Held {
    /// Blocks until the request has been caught.
    #[track_caller]
    pub fn wait_caught(&self) {
        wait_until("the relay to catch the request", PATIENCE, || self.is_caught());
    }

    /// Whether the request has been caught, for polling where blocking would stall the client.
    pub fn is_caught(&self) -> bool {
        lock(&self.0.state).caught
    }

    /// Sends the request on, even if its client has hung up, and does not wait for it to run.
    /// If none has been caught yet, none will be.
    pub fn release(&self) {
        lock(&self.0.state).released = true;
        self.0.changed.notify_all();
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.release();
    }
}

#[derive(Debug, Default)]
pub(super) struct Gate {
    state: Mutex<GateState>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct GateState {
    caught: bool,
    released: bool,
}

impl Gate {
    /// Returns false if it is too late to catch anything.
    pub fn catch(&self) -> bool {
        let mut state = lock(&self.state);
        state.caught = !state.released;
        state.caught
    }

    pub fn wait_released(&self) {
        drop(self.changed.wait_while(lock(&self.state), |state| !state.released));
    }
}
