use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use super::request::{Requests, is_subscribe};
use super::{Shared, Trap};
use crate::lock;

/// What the server sent, and when the client may have it.
type Reply = (Vec<u8>, Instant);

/// One relayed connection. Replies are read and written by separate threads, so that one reply's
/// delay does not add to the next one's.
#[derive(Debug)]
pub(super) struct Link {
    pub client: TcpStream,
    server: TcpStream,
    state: Shared,
    subscribed: AtomicBool,
    muted: AtomicBool,
}

impl Link {
    pub fn open(client: TcpStream, target: u16, state: &Shared) -> io::Result<()> {
        let server = TcpStream::connect((Ipv4Addr::LOCALHOST, target))?;
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        let link = Arc::new(Self {
            client,
            server,
            state: Arc::clone(state),
            subscribed: AtomicBool::new(false),
            muted: AtomicBool::new(false),
        });
        let mut state = lock(state);
        state.links.retain(|link| link.strong_count() > 0);
        state.links.push(Arc::downgrade(&link));

        let (sender, receiver) = mpsc::channel();
        let (reader, writer) = (Arc::clone(&link), Arc::clone(&link));
        thread::spawn(move || reader.read_replies(&sender));
        thread::spawn(move || writer.write_replies(receiver));
        thread::spawn(move || {
            let _ = link.forward_requests();
            // Only half, so that the server runs what it has been sent before it hangs up.
            let _ = link.server.shutdown(Shutdown::Write);
        });
        Ok(())
    }

    fn forward_requests(&self) -> io::Result<()> {
        let mut requests = Requests::default();
        while let Some(chunk) = read(&self.client) {
            // What came together leaves together, unless a hold splits it.
            let mut batch = Vec::new();
            for request in requests.feed(&chunk) {
                let trap = lock(&self.state).spring_trap(&request);
                match trap {
                    Some(Trap::Hold(gate)) => {
                        (&self.server).write_all(&std::mem::take(&mut batch))?;
                        gate.wait_released();
                    }
                    Some(Trap::DropReply) => self.muted.store(true, Ordering::SeqCst),
                    None => {}
                }
                self.subscribed.fetch_or(is_subscribe(&request), Ordering::SeqCst);
                batch.extend(request);
            }
            (&self.server).write_all(&batch)?;
            if self.muted.load(Ordering::SeqCst) {
                break;
            }
        }
        Ok(())
    }

    /// Reads on after the client is gone, since a reset could make the server discard a request.
    fn read_replies(&self, replies: &mpsc::Sender<Reply>) {
        while let Some(chunk) = read(&self.server) {
            if !self.muted.load(Ordering::SeqCst) {
                let _ = replies.send((chunk, Instant::now() + lock(&self.state).delay));
            }
        }
    }

    fn write_replies(&self, replies: mpsc::Receiver<Reply>) {
        for (chunk, due) in replies {
            sleep(due.saturating_duration_since(Instant::now()));
            while self.subscribed.load(Ordering::SeqCst) && lock(&self.state).block_subscribers {
                sleep(Duration::from_millis(2));
            }
            if (&self.client).write_all(&chunk).is_err() {
                // No shutdown: requests that the client sent before it left are still due.
                return;
            }
        }
        let _ = self.client.shutdown(Shutdown::Both);
    }
}

/// The next bytes, or `None` once the stream has ended for any reason.
fn read(mut stream: &TcpStream) -> Option<Vec<u8>> {
    let mut buffer = [0; 16 * 1024];
    loop {
        match stream.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return None,
            Ok(length) => return Some(buffer[..length].to_vec()),
        }
    }
}
