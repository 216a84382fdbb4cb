//! A primary, two replicas and three sentinels.

use fastrand::Rng;
use testkit::{Redis, Sentinel};

use super::{Blow, Stage, replicated, restart};
use crate::fault::Fault;

impl Stage for Sentinel {
    fn url(&self, _: usize) -> String {
        self.url()
    }

    fn nodes(&self) -> &[Redis] {
        self.nodes()
    }

    fn strike(&self, fault: Fault, rng: &mut Rng) -> Blow {
        match fault {
            Fault::RestartSentinel => restart(rng.choice(self.sentinels()).expect("one"), rng),
            Fault::OrderFailover => {
                self.failover();
                Blow { lossy: true, ..Blow::restored_now() }
            }
            _ => {
                let primary = self.primary();
                let replicas: Vec<_> = self.nodes().iter().filter(|n| *n != primary).collect();
                let await_successor = || {
                    self.wait_for_new_primary(primary.port());
                };
                replicated::strike(fault, (primary, &replicas), await_successor, rng)
            }
        }
    }

    fn wait_healthy(&self) {
        self.wait_healthy();
    }
}
