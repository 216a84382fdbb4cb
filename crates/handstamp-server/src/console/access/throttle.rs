//! The limit on wrong keys. It is kept in memory, since signing in must work without the store.

use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use quick_cache::unsync::Cache;

const WRONG_PER_WINDOW: u32 = 10;
const WINDOW: Duration = Duration::from_mins(1);
const CLIENTS: usize = 10_000;

/// For each client, when its window began and how many wrong keys came since.
pub struct Throttle(Mutex<Cache<Option<IpAddr>, (Instant, u32)>>);

impl Default for Throttle {
    fn default() -> Self {
        Self(Mutex::new(Cache::new(CLIENTS)))
    }
}

impl Throttle {
    /// Runs `guess`, whose `None` is a wrong key, or gives how long the client must wait.
    pub fn attempt<T>(
        &self,
        address: Option<IpAddr>,
        guess: impl FnOnce() -> Option<T>,
    ) -> Result<Option<T>, Duration> {
        let (client, mut clients) = (address.map(network), self.0.lock());
        let running = clients.get(&client).copied().filter(|(began, _)| began.elapsed() < WINDOW);
        let (began, wrong) = running.unwrap_or((Instant::now(), 0));
        if wrong >= WRONG_PER_WINDOW {
            return Err(WINDOW.saturating_sub(began.elapsed()));
        }
        let found = guess();
        if found.is_none() {
            clients.insert(client, (began, wrong + 1));
        }
        Ok(found)
    }
}

/// All of an IPv6 /64 is one client.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}
