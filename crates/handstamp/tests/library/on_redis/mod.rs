//! What only shows on Redis: its records, connections, faults and leases.
//!
//! testkit's calls block, so these tests run on a multi-threaded runtime.

mod batches;
mod clocks;
mod connecting;
mod failover;
mod leases;
mod memory;
mod messages;
mod outages;
mod records;
mod replicas;
mod slots;
mod watchers;

use handstamp::{Result, Sessions, Token};
use testkit::{Redis, Relay};

use crate::support::{Shortcuts, eventually, open};

/// The key of a token's account, in the app `shop`.
fn key(token: &Token) -> String {
    format!("shop:session:{}", &token.reveal()[4..26])
}

/// A number from `INFO`.
fn stat(redis: &Redis, name: &str) -> u64 {
    let info: String = redis.query(&["INFO"]);
    let value = info.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    value.unwrap().parse().unwrap()
}

fn leases(redis: &Redis, token: &Token) -> Option<String> {
    redis.query(&["HGET", &key(token), "leases"])
}

/// Checks until the record shows a new lease.
async fn hold(redis: &Redis, holder: &Sessions, token: &Token) -> Result<()> {
    let before = leases(redis, token);
    eventually("a lease", async || {
        holder.warm(token).await.map(|()| leases(redis, token) != before)
    })
    .await
}

/// One instance on a direct connection, and one behind a relay.
struct Relayed {
    direct: Sessions,
    relayed: Sessions,
    relay: Relay,
    redis: Redis,
}

impl Relayed {
    async fn start() -> Result<Self> {
        let redis = Redis::start();
        let relay = Relay::to(redis.port());
        let (direct, relayed) = (open(&redis.url()).await?, open(&relay.url()).await?);
        Ok(Self { direct, relayed, relay, redis })
    }
}
