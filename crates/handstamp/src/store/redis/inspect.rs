//! The primaries' state, from `INFO` alone.

use std::time::Duration;

use futures_util::future::join_all;
use redis::Value;
use tokio::time::Instant;

use super::Redis;
use super::cluster::LAST_SLOT;
use super::fault::Fault;
use super::info::Info;
use super::node::Node;
use crate::error::Result;
use crate::store::{PrimaryReport, StoreReport, Topology};

const ROUND_TRIPS: usize = 3;

impl Redis {
    pub(super) async fn report(&self, deadline: Instant) -> Result<StoreReport> {
        // Only waits for connections that are being opened. Those that fail are reported below.
        let _ = self.layout.links(deadline).await;
        let nodes = self.layout.primaries().map_err(|outage| outage.fault)?;
        let deadline = deadline.max(Instant::now() + self.layout.around.dialer.patience / 2);
        let answers = join_all(nodes.iter().map(|node| self.examine(node, deadline))).await;
        let mut report = StoreReport { topology: self.topology(), ..StoreReport::default() };
        for (node, answer) in nodes.iter().zip(answers) {
            match answer {
                Ok((primary, unserved_slots)) => {
                    report.primaries.push(primary);
                    report.unserved_slots = report.unserved_slots.max(unserved_slots);
                }
                Err(fault) => {
                    report.unreachable.push((node.state.address.to_string(), fault.into()));
                }
            }
        }
        match report.unreachable.first() {
            Some((_, error)) if report.primaries.is_empty() => Err(error.clone()),
            _ => Ok(report),
        }
    }

    fn topology(&self) -> Topology {
        match self.layout.around.sentinels {
            Some(_) => Topology::Sentinel,
            None if self.layout.is_cluster() => Topology::Cluster,
            None => Topology::Standalone,
        }
    }

    /// The primary, and how many slots it knows to be unserved.
    async fn examine(&self, node: &Node, deadline: Instant) -> Result<(PrimaryReport, u64), Fault> {
        let link = node.link().map_err(|outage| outage.fault)?;
        let timed = async || {
            let sent = Instant::now();
            link.ask::<Value>(&redis::cmd("TIME"), deadline).await.map(|_| sent.elapsed())
        };
        let mut latency = timed().await?;
        // A distant primary gets fewer tries, so that it is reported as slow and not as down.
        for _ in 1..ROUND_TRIPS {
            if Instant::now() + 4 * latency < deadline {
                latency = latency.min(timed().await?);
            }
        }
        let info = Info(link.ask(&redis::cmd("INFO"), deadline).await?);
        let mut unserved_slots = 0;
        if self.layout.is_cluster() {
            let cluster = Info(link.ask(redis::cmd("CLUSTER").arg("INFO"), deadline).await?);
            let served = cluster.number("cluster_slots_ok");
            unserved_slots = (u64::from(LAST_SLOT) + 1).saturating_sub(served);
        }
        Ok((describe(node, latency, &info), unserved_slots))
    }
}

fn describe(node: &Node, latency: Duration, info: &Info) -> PrimaryReport {
    let version = match info.get("valkey_version") {
        "" => format!("Redis {}", info.get("redis_version")),
        version => format!("Valkey {version}"),
    };
    let failed = |status| info.get(status) == "err";
    PrimaryReport {
        address: node.state.address.to_string(),
        latency,
        version,
        used_memory: info.number("used_memory"),
        max_memory: Some(info.number("maxmemory")).filter(|max| *max > 0),
        policy: info.get("maxmemory_policy").to_owned(),
        evictions: info.number("evicted_keys"),
        hits: info.number("keyspace_hits"),
        misses: info.number("keyspace_misses"),
        append_only: info.get("aof_enabled") == "1",
        saving_fails: failed("aof_last_write_status") || failed("rdb_last_bgsave_status"),
        uptime: Duration::from_secs(info.number("uptime_in_seconds")),
        replicas: info.online_replicas(),
    }
}
