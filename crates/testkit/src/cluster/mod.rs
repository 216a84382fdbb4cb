mod migration;
mod slots;

use std::time::{Duration, Instant};

use crate::node::addresses;
use crate::port::Port;
use crate::setup::Kind;
use crate::wait::{PATIENCE, wait_until};
use crate::{Options, Redis, TlsFiles};
use slots::SlotMap;

const SLOT_RANGES: [[&str; 2]; 3] = [["0", "5460"], ["5461", "10922"], ["10923", "16383"]];
const PRIMARIES: usize = SLOT_RANGES.len();

/// Redis abandons a manual failover after five seconds, and asking again sooner would restart it.
const FAILOVER_RETRY: Duration = Duration::from_secs(6);

/// Three primaries with a replica each, which call a node down after a second.
///
/// Starting takes over two seconds, because a new primary refuses to serve for that long.
#[derive(Debug)]
pub struct Cluster {
    nodes: Vec<Redis>,
    bus_ports: Vec<Port>,
    options: Options,
}

impl Cluster {
    /// Starts it, and returns when it is healthy.
    pub fn start() -> Self {
        Self::with(Options::default())
    }

    /// As [`start`](Self::start), with these options.
    pub fn with(options: Options) -> Self {
        Self::build(options, 2 * PRIMARIES)
    }

    /// Starts only the three primaries.
    pub fn without_replicas(options: Options) -> Self {
        Self::build(options, PRIMARIES)
    }

    /// `redis+cluster://host:port,host:port,host:port`, or `rediss+cluster://` under TLS.
    pub fn url(&self) -> String {
        format!("{}+cluster://{}", self.options.scheme(), addresses(&self.nodes[..PRIMARIES]))
    }

    /// The PEM files that a client needs.
    #[track_caller]
    pub fn tls_files(&self) -> &TlsFiles {
        self.options.tls_files()
    }

    /// All nodes. The first three began as the primaries, and are those of the URL.
    pub fn nodes(&self) -> &[Redis] {
        &self.nodes
    }

    /// The running nodes that are primaries now.
    pub fn primaries(&self) -> Vec<&Redis> {
        self.nodes.iter().filter(|node| node.is_primary()).collect()
    }

    /// The running node that replicates `primary`.
    pub fn replica_of(&self, primary: &Redis) -> Option<&Redis> {
        self.nodes.iter().find(|node| self.primary_of(node) == Some(primary))
    }

    /// Promotes the replica of a running `primary`, and returns it once the cluster is healthy.
    ///
    /// Avoid it on a primary that has imported slots. On Redis 7.0 the promoted replica now and
    /// then drops the last of them, and the cluster does not recover.
    #[track_caller]
    pub fn failover(&self, primary: &Redis) -> &Redis {
        let replica = self.replica_of(primary).expect("a primary with a running replica");
        let mut next_attempt = Instant::now();
        wait_until("the replica to take over", PATIENCE, || {
            if Instant::now() >= next_attempt
                && replica.try_query::<()>(&["CLUSTER", "FAILOVER"]).is_ok()
            {
                next_attempt = Instant::now() + FAILOVER_RETRY;
            }
            replica.is_primary()
        });
        self.wait_healthy();
        replica
    }

    /// Migrates `count` slots while clients go on working, those that hold keys first. Returns
    /// once the cluster is healthy.
    #[track_caller]
    pub fn move_slots(&self, from: &Redis, to: &Redis, count: usize) {
        migration::move_slots(from, to, count, &self.primaries());
        self.wait_healthy();
    }

    /// Waits until all nodes report the state `ok` and agree on who serves each slot, and each
    /// replica is online and known to all. Killed and frozen nodes are left out, but must have
    /// been replaced as primaries.
    #[track_caller]
    pub fn wait_healthy(&self) {
        wait_until("the cluster to be healthy", PATIENCE, || self.check_health().is_some());
    }

    fn build(options: Options, size: usize) -> Self {
        let bus_ports: Vec<_> = (0..size).map(|_| Port::reserve()).collect();
        let launch =
            |bus: &Port| Redis::launch(Kind::Data, Port::reserve(), &options, &config(bus.number));
        let nodes = bus_ports.iter().map(launch).collect();
        let this = Self { nodes, bus_ports, options };
        this.nodes.iter().for_each(Redis::wait_ready);
        this.form();
        this.wait_healthy();
        this
    }

    fn form(&self) {
        for (node, [first, last]) in self.nodes.iter().zip(SLOT_RANGES) {
            node.query::<()>(&["CLUSTER", "ADDSLOTSRANGE", first, last]);
        }
        // Distinct epochs and a full mesh leave nothing for slow gossip to settle.
        for (index, node) in self.nodes.iter().enumerate() {
            node.query::<()>(&["CLUSTER", "SET-CONFIG-EPOCH", &(index + 1).to_string()]);
            for (peer, bus) in self.nodes[..index].iter().zip(&self.bus_ports) {
                let (port, bus) = (peer.port().to_string(), bus.number.to_string());
                node.query::<()>(&["CLUSTER", "MEET", "127.0.0.1", &port, &bus]);
            }
        }
        for (replica, primary) in self.nodes[PRIMARIES..].iter().zip(&self.nodes) {
            let id = id(primary);
            wait_until("a replica to meet its primary", PATIENCE, || {
                replica.try_query::<()>(&["CLUSTER", "REPLICATE", &id]).is_ok()
            });
        }
    }

    fn primary_of(&self, replica: &Redis) -> Option<&Redis> {
        let port = replica.replication()?.primary_port()?;
        self.nodes.iter().find(|node| node.port() == port)
    }

    fn check_health(&self) -> Option<()> {
        let running: Vec<_> = self.nodes.iter().filter(|node| node.is_running()).collect();
        let mut maps = Vec::new();
        for node in &running {
            node.info(&["CLUSTER", "INFO"]).filter(|info| info.is("cluster_state", "ok"))?;
            maps.push(SlotMap::seen_by(node)?);
        }
        let first = maps.first()?;
        let agreed = maps.iter().all(|map| map.owners().eq(first.owners()));
        let served = self.nodes.iter().all(|node| !first.is_owner(node) || node.is_primary());
        let replicated = running.iter().all(|node| match self.primary_of(node) {
            Some(primary) => {
                node.follows(primary) && maps.iter().all(|map| map.lists_replica(primary, node))
            }
            None => node.is_primary(),
        });
        (agreed && served && replicated).then_some(())
    }
}

impl Drop for Cluster {
    /// The logs do not show where the nodes disagree.
    fn drop(&mut self) {
        if std::thread::panicking() {
            for node in &self.nodes {
                if let Some(view) = node.poll::<String>(&["CLUSTER", "NODES"]) {
                    eprintln!("{node:?} sees:\n{view}");
                }
            }
        }
    }
}

fn id(node: &Redis) -> String {
    node.query(&["CLUSTER", "MYID"])
}

/// Beyond the timeout: a replica may always take over, however stale; roles change only by
/// failover; and pings are frequent, as CLUSTER SLOTS hides a replica that has received nothing.
fn config(bus_port: u16) -> String {
    format!(
        "cluster-enabled yes\n\
         cluster-port {bus_port}\n\
         cluster-node-timeout 1000\n\
         cluster-replica-validity-factor 0\n\
         cluster-allow-replica-migration no\n\
         repl-ping-replica-period 1"
    )
}
