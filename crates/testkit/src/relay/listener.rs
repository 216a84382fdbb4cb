use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use super::Shared;
use super::link::Link;
use crate::wait::{PATIENCE, wait_for};

/// Accepts connections until it is dropped, which closes the port.
#[derive(Debug)]
pub(super) struct Listener {
    port: u16,
    closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    pub fn open(port: u16, state: Shared) -> Self {
        // A child that is being spawned may hold the previous socket for a moment.
        let socket = wait_for("the relay's port", PATIENCE, || {
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).ok()
        });
        let closing = Arc::new(AtomicBool::new(false));
        let closed = Arc::clone(&closing);
        let thread = thread::spawn(move || {
            let clients = socket.incoming().take_while(|_| !closed.load(Ordering::SeqCst));
            for client in clients.flatten() {
                let target = crate::lock(&state).target;
                // If the server is down, the client is hung up on.
                let _ = Link::open(client, target, &state);
            }
        });
        Self { port, closing, thread: Some(thread) }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.closing.store(true, Ordering::SeqCst);
        // A connection is the portable way to wake a thread from `accept`.
        if TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).is_ok()
            && let Some(thread) = self.thread.take()
        {
            let _ = thread.join();
        }
    }
}
