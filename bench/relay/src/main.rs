//! Adds a delay to every round trip between two loopback ports, without limiting pipelining.
//!
//! It uses threads, since tokio's timers round up to a whole millisecond.

use std::error::Error;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [port, server_port, delay] = args.as_slice() else {
        return Err("arguments: PORT SERVER_PORT DELAY_MILLISECONDS".into());
    };
    let server_port: u16 = server_port.parse()?;
    let delay = Duration::from_millis(delay.parse()?);

    for client in TcpListener::bind((Ipv4Addr::LOCALHOST, port.parse()?))?.incoming() {
        let client = client?;
        let server = TcpStream::connect((Ipv4Addr::LOCALHOST, server_port))?;
        thread::spawn(move || relay(&client, &server, delay));
    }
    Ok(())
}

/// Only replies are held back: one sleep a round trip overshoots less than two.
fn relay(client: &TcpStream, server: &TcpStream, delay: Duration) -> io::Result<()> {
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (queue, replies) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(move || {
            read_chunks(server, |chunk| {
                let reply = (Instant::now() + delay, chunk.to_vec());
                queue.send(reply).map_err(io::Error::other)
            });
        });
        scope.spawn(move || {
            write_when_due(client, replies);
            client.shutdown(Shutdown::Both)
        });
        read_chunks(client, |chunk| { server }.write_all(chunk));
        server.shutdown(Shutdown::Both)
    })
}

fn read_chunks(mut from: &TcpStream, mut pass_on: impl FnMut(&[u8]) -> io::Result<()>) {
    let mut buffer = vec![0; 64 * 1024];
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        if pass_on(&buffer[..length]).is_err() {
            return;
        }
    }
}

fn write_when_due(mut to: &TcpStream, chunks: mpsc::Receiver<(Instant, Vec<u8>)>) {
    for (due, chunk) in chunks {
        thread::sleep(due.saturating_duration_since(Instant::now()));
        if to.write_all(&chunk).is_err() {
            return;
        }
    }
}
