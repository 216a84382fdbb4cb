mod held;
mod link;
mod listener;
mod request;

use std::net::Shutdown;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use crate::lock;
use crate::port::Port;
use held::Gate;
pub use held::Held;
use link::Link;
use listener::Listener;

/// A TCP relay that injects faults between a client and a server.
///
/// Faults that look for a request need plain text, so they never fire under TLS.
#[derive(Debug)]
pub struct Relay {
    listener: Mutex<Option<Listener>>,
    state: Shared,
    port: Port,
}

type Shared = Arc<Mutex<State>>;

#[derive(Debug, Default)]
struct State {
    target: u16,
    delay: Duration,
    block_subscribers: bool,
    /// Each fires once, on the first request that holds its bytes.
    traps: Vec<(Vec<u8>, Trap)>,
    links: Vec<Weak<Link>>,
}

#[derive(Debug)]
enum Trap {
    DropReply,
    Hold(Arc<Gate>),
}

impl Relay {
    /// Starts relaying to this loopback port.
    pub fn to(target: u16) -> Self {
        let relay = Self {
            listener: Mutex::default(),
            state: Arc::new(Mutex::new(State { target, ..State::default() })),
            port: Port::reserve(),
        };
        relay.refuse(false);
        relay
    }

    /// `redis://127.0.0.1:port`.
    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port())
    }

    /// The port for clients.
    pub fn port(&self) -> u16 {
        self.port.number
    }

    /// Leads new connections to another port, as a changed DNS name would. Open ones stay.
    pub fn retarget(&self, target: u16) {
        lock(&self.state).target = target;
    }

    /// Delivers all that the server sends from now on this much later. Delays do not add up.
    pub fn delay_replies(&self, delay: Duration) {
        lock(&self.state).delay = delay;
    }

    /// Lets the next request that holds `needle` run, swallows its reply and cuts its connection.
    /// Other replies still due on that connection are lost too.
    pub fn drop_next_reply_to(&self, needle: &[u8]) {
        lock(&self.state).traps.push((needle.to_vec(), Trap::DropReply));
    }

    /// Holds back the next request that holds `needle`, and what follows it on its connection.
    pub fn hold_next_request(&self, needle: &[u8]) -> Held {
        let gate = Arc::<Gate>::default();
        lock(&self.state).traps.push((needle.to_vec(), Trap::Hold(Arc::clone(&gate))));
        Held(gate)
    }

    /// Closes all connections. A held request is still delivered on release.
    pub fn cut(&self) {
        for link in lock(&self.state).links.drain(..).filter_map(|link| link.upgrade()) {
            let _ = link.client.shutdown(Shutdown::Both);
        }
    }

    /// While on, new connections are refused. Open ones go on working until [`cut`](Self::cut).
    pub fn refuse(&self, on: bool) {
        let mut listener = lock(&self.listener);
        if on {
            *listener = None;
        } else if listener.is_none() {
            *listener = Some(Listener::open(self.port(), Arc::clone(&self.state)));
        }
    }

    /// While on, connections that have subscribed stay open and receive nothing. As on a stalled
    /// network, what they missed arrives afterwards.
    pub fn block_subscribers(&self, on: bool) {
        lock(&self.state).block_subscribers = on;
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.refuse(true);
        self.cut();
        self.block_subscribers(false);
    }
}

impl State {
    fn spring_trap(&mut self, request: &[u8]) -> Option<Trap> {
        loop {
            let index = self.traps.iter().position(|(needle, _)| {
                needle.is_empty() || request.windows(needle.len()).any(|part| part == needle)
            })?;
            match self.traps.remove(index).1 {
                // Released before it caught anything.
                Trap::Hold(gate) if !gate.catch() => {}
                trap => return Some(trap),
            }
        }
    }
}
