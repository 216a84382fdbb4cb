//! Each topology's servers, and how faults strike them.

mod cluster;
mod replicated;
mod sentinel;
mod standalone;

use std::collections::HashSet;

use fastrand::Rng;
use testkit::{Options, Redis};

use crate::clock::{MILLISECOND, Micros, now, pause};
use crate::fault::{Fault, Topology};
use crate::history::User;

pub(crate) trait Stage {
    /// The store's URL for one instance.
    fn url(&self, instance: usize) -> String;

    /// The data nodes.
    fn nodes(&self) -> &[Redis];

    /// Returns with every server running again.
    fn strike(&self, fault: Fault, rng: &mut Rng) -> Blow;

    fn wait_healthy(&self);

    fn primary_ports(&self) -> Vec<u16> {
        self.nodes().iter().filter(|node| node.is_primary()).map(Redis::port).collect()
    }
}

/// The part of a [`Strike`](crate::history::Strike) that only the striker knows.
#[derive(Default)]
pub(crate) struct Blow {
    pub restored: Micros,
    pub frozen: Option<usize>,
    /// Whether a primary was replaced without handing over its last writes.
    pub lossy: bool,
    pub spared: HashSet<User>,
}

impl Blow {
    pub fn restored_now() -> Self {
        Self { restored: now(), ..Self::default() }
    }
}

pub(crate) fn start(topology: Topology) -> Box<dyn Stage> {
    // Only processes crash here, and what they wrote outlives them without a sync.
    let options = Options::default().aof().config("appendfsync no");
    match topology {
        Topology::Standalone => Box::new(standalone::Standalone::with(options)),
        Topology::Sentinel => Box::new(testkit::Sentinel::with(options)),
        Topology::Cluster => Box::new(testkit::Cluster::with(options)),
    }
}

/// How long a fault lasts: some end within a lease and a deadline, and some outlast both.
pub(crate) fn a_while(rng: &mut Rng) -> Micros {
    rng.i64(200..2500) * MILLISECOND
}

pub(crate) fn kill_subscribers(nodes: &[Redis], rng: &mut Rng) -> Blow {
    for _ in 0..10 {
        pause(rng.i64(20..250) * MILLISECOND);
        for node in nodes {
            node.query::<()>(&["CLIENT", "KILL", "TYPE", "pubsub"]);
        }
    }
    Blow::restored_now()
}

fn restart(node: &Redis, rng: &mut Rng) -> Blow {
    node.kill();
    pause(a_while(rng));
    node.restart();
    Blow::restored_now()
}

fn freeze(node: &Redis, rng: &mut Rng) -> Blow {
    node.freeze();
    pause(a_while(rng));
    node.thaw();
    Blow::restored_now()
}
