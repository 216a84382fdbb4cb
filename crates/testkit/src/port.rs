use std::fs::{self, File};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::ops::Range;

use rustix::net::{self, AddressFamily, SocketType, sockopt};

/// Below the default ephemeral ranges of Linux and macOS, so that no outgoing connection takes the
/// port of a server that is about to start or restart.
const RANGE: Range<u16> = 20_000..32_768;

/// An unused loopback port, which no other test gets for as long as this process lives.
pub fn free_port() -> u16 {
    let port = Port::reserve();
    let number = port.number;
    std::mem::forget(port);
    number
}

/// A port reserved by a file lock, which the kernel lifts however the process ends.
#[derive(Debug)]
pub(crate) struct Port {
    pub number: u16,
    _lock: File,
}

impl Port {
    pub fn reserve() -> Self {
        let user = rustix::process::getuid().as_raw();
        let dir = std::env::temp_dir().join(format!("handstamp-test-ports-{user}"));
        fs::create_dir_all(&dir).expect("create the folder of port locks");
        // At random, so that a port is rarely reused while its last owner's clients still redial.
        for _ in RANGE {
            let number = fastrand::u16(RANGE);
            let lock = File::create(dir.join(number.to_string())).expect("create a port's lock");
            if lock.try_lock().is_ok() && is_unused(number) {
                return Self { number, _lock: lock };
            }
        }
        panic!("no free port in {RANGE:?}");
    }
}

/// Binds without listening. A child that another thread is spawning shares our sockets for a
/// moment, and a listening one would keep the real server off the port.
fn is_unused(port: u16) -> bool {
    let socket = net::socket(AddressFamily::INET, SocketType::STREAM, None).expect("open a socket");
    sockopt::set_socket_reuseaddr(&socket, true).expect("set SO_REUSEADDR");
    net::bind(&socket, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, port)).is_ok()
}
