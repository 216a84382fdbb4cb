//! What the Rust applications share, so that they differ only in how they keep sessions.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{env, io, process};

use axum::Router;
use axum::serve::ListenerExt;
use serde::{Deserialize, Serialize};
use tokio::net::{TcpListener, TcpStream};

pub const IDLE_TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// The command line: `PORT STORE_URL [FLAG...]`.
pub struct Args {
    pub address: SocketAddr,
    pub store_url: String,
    flags: Vec<String>,
}

impl Args {
    pub fn parse() -> Self {
        let mut words = env::args().skip(1);
        let port = words.next().and_then(|port| port.parse().ok());
        let (Some(port), Some(store_url)) = (port, words.next()) else {
            eprintln!("arguments: PORT STORE_URL [FLAG...]");
            process::exit(2);
        };
        Self { address: (Ipv4Addr::LOCALHOST, port).into(), store_url, flags: words.collect() }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|given| given == flag)
    }
}

#[derive(Deserialize)]
pub struct LoginQuery {
    pub user: String,
}

/// About 120 bytes as JSON.
#[derive(Serialize)]
pub struct Profile {
    name: String,
    email: String,
    role: &'static str,
    locale: &'static str,
    timezone: &'static str,
}

impl Profile {
    pub fn of(user: &str) -> Self {
        Self {
            name: format!("User {user}"),
            email: format!("user{user}@example.com"),
            role: "customer",
            locale: "en-GB",
            timezone: "Europe/Amsterdam",
        }
    }
}

/// A value for `/write`. It never repeats, since some libraries skip a write that changes nothing.
pub fn fresh_value() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub async fn serve(args: &Args, app: Router) -> io::Result<()> {
    let listener = TcpListener::bind(args.address).await?.tap_io(no_delay);
    axum::serve(listener, app).await
}

pub fn no_delay(stream: &mut TcpStream) {
    stream.set_nodelay(true).expect("TCP_NODELAY is refused");
}
