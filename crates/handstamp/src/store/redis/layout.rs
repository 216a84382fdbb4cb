//! Which primary serves a key, kept up to date.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use tokio::time::{Instant, sleep, timeout};

use super::cluster::{self, Cluster, LAST_SLOT, Slots};
use super::dial::Peer;
use super::fault::{Fault, reply};
use super::info::Info;
use super::node::{Node, Outage, Surroundings};
use super::url::{Address, Topology};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// A cluster's own redirections and a broken link both cut it short.
const CLUSTER_PAUSE: Duration = Duration::from_secs(5);

pub(super) struct Layout {
    pub(super) around: Arc<Surroundings>,
    map: RwLock<Map>,
}

struct Map {
    slots: Slots,
    /// In step with `slots`.
    owners: Vec<Arc<Node>>,
    /// Also holds nodes known only from a redirection.
    nodes: HashMap<Address, Arc<Node>>,
    is_cluster: bool,
    /// Why there are no slots yet.
    outage: Outage,
    /// A process that was paused must ask the sentinels before it trusts its primary again.
    trusted_until: Option<Instant>,
}

impl Layout {
    pub(super) fn new(around: Arc<Surroundings>) -> Self {
        let map = Map {
            slots: Vec::new(),
            owners: Vec::new(),
            nodes: HashMap::new(),
            is_cluster: false,
            outage: Outage::starting(),
            trusted_until: None,
        };
        Self { around, map: RwLock::new(map) }
    }

    pub(super) fn is_cluster(&self) -> bool {
        self.map.read().is_cluster
    }

    pub(super) fn owner(&self, key: &[u8]) -> Result<Arc<Node>, Outage> {
        let map = self.map.read();
        if map.trusted_until.is_some_and(|until| until < Instant::now()) {
            return Err(Outage::starting());
        }
        let slot = if map.is_cluster { cluster::slot(key) } else { 0 };
        let range = map.slots.partition_point(|(last, _)| *last < slot);
        map.owners.get(range).or(map.owners.last()).cloned().ok_or_else(|| map.outage.clone())
    }

    /// The clock that every instance goes by: that of the first slot's primary or, until that
    /// has answered, of the next.
    pub(super) fn now(&self) -> Option<crate::time::Millis> {
        let moment = Instant::now();
        self.map.read().owners.iter().find_map(|node| node.state.clock.at(moment))
    }

    /// In the order of their addresses.
    pub(super) fn primaries(&self) -> Result<Vec<Arc<Node>>, Outage> {
        let map = self.map.read();
        let mut primaries = map.owners.clone();
        primaries.sort_by(|a, b| a.state.address.cmp(&b.state.address));
        primaries.dedup_by(|a, b| Arc::ptr_eq(a, b));
        if primaries.is_empty() { Err(map.outage.clone()) } else { Ok(primaries) }
    }

    /// The node that a redirection names.
    pub(super) fn node(&self, address: Address) -> Arc<Node> {
        self.map.write().node(address, &self.around, true)
    }

    /// Runs for as long as the store is open.
    pub(super) async fn follow(self: Arc<Self>, topology: Topology) {
        let around = &self.around;
        let seeds = match topology {
            Topology::Sentinel { .. } => return self.follow_sentinels().await,
            Topology::Cluster(seeds) => seeds,
            Topology::Server(address) => {
                if !self.is_cluster_node(&address).await {
                    return self.update(Ok(vec![(LAST_SLOT, address)]));
                }
                vec![address]
            }
        };
        self.map.write().is_cluster = true;
        let mut cluster = Cluster::new(seeds);
        loop {
            let slots = cluster.slots(&around.dialer).await;
            let failed = slots.is_err();
            self.update(slots);
            sleep(SHORTEST_PAUSE).await;
            let down = |nodes: Vec<Arc<Node>>| nodes.iter().any(|node| node.link().is_err());
            if !failed && !self.primaries().is_ok_and(down) {
                let _ = timeout(CLUSTER_PAUSE, around.relocate.notified()).await;
            }
        }
    }

    async fn follow_sentinels(&self) {
        let Some(sentinels) = &self.around.sentinels else { return };
        loop {
            let asked = Instant::now();
            // While no sentinel answers there can be no failover, so the last primary stands.
            self.update(sentinels.primary().await.map(|primary| vec![(LAST_SLOT, primary)]));
            let next_answer = 2 * sentinels.patience() + 3 * SHORTEST_PAUSE;
            self.map.write().trusted_until = Some(asked + next_answer);
            sleep(SHORTEST_PAUSE).await;
        }
    }

    async fn is_cluster_node(&self, address: &Address) -> bool {
        let (peer, dialer) = (Peer::new(address.clone()), &self.around.dialer);
        let mut question = redis::pipe();
        question.cmd("INFO");
        loop {
            let replies = peer.ask(dialer, &question, 3 * dialer.patience).await;
            let info = replies.and_then(|mut replies| reply(replies.pop().unwrap_or_default()));
            self.update(Err(match info.map(Info) {
                Ok(info) if info.get("sentinel_masters").is_empty() => {
                    return info.get("cluster_enabled") == "1";
                }
                Ok(_) => Fault::lasting("the server is a sentinel: use redis+sentinel://"),
                Err(fault) => fault,
            }));
            sleep(SHORTEST_PAUSE).await;
        }
    }

    fn update(&self, found: Result<Slots, Fault>) {
        let mut map = self.map.write();
        let slots = match found {
            Ok(slots) if slots != map.slots => slots,
            Ok(_) => return,
            Err(fault) => {
                if fault.to_string() != map.outage.fault.to_string() {
                    tracing::warn!(%fault, "cannot find Redis's primary");
                }
                map.outage.fault = fault;
                return;
            }
        };
        let succeeds = !map.slots.is_empty();
        let owners =
            slots.iter().map(|(_, address)| map.node(address.clone(), &self.around, succeeds));
        map.owners = owners.collect();
        let serves = |address: &Address| slots.iter().any(|(_, owner)| owner == address);
        if !map.slots.iter().all(|(_, address)| serves(address)) {
            self.around.inbox.primary_changed();
        }
        map.nodes.retain(|address, _| serves(address));
        map.slots = slots;
    }
}

impl Map {
    fn node(&mut self, address: Address, around: &Arc<Surroundings>, succeeds: bool) -> Arc<Node> {
        let start = |address: &Address| Arc::new(Node::start(address.clone(), around, succeeds));
        self.nodes.entry(address).or_insert_with_key(start).clone()
    }
}
