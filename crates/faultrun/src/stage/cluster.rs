//! Three primaries with a replica each.

use fastrand::Rng;
use testkit::{Cluster, Redis, wait_until};

use super::{Blow, Stage, replicated};
use crate::clock::{SECOND, duration};
use crate::fault::Fault;
use crate::history::User;
use crate::worker::APP;

/// Those that hold keys go first, so these take most of a primary's accounts along.
const SLOTS_MOVED: usize = 384;

impl Stage for Cluster {
    fn url(&self, _: usize) -> String {
        self.url()
    }

    fn nodes(&self) -> &[Redis] {
        self.nodes()
    }

    fn strike(&self, fault: Fault, rng: &mut Rng) -> Blow {
        let mut others = self.primaries();
        rng.shuffle(&mut others);
        let primary = others.pop().expect("a primary");
        let replica = self.replica_of(primary).expect("a replica");
        let await_successor = || {
            wait_until("the replica to take over", duration(60 * SECOND), || replica.is_primary())
        };
        let blow = match fault {
            Fault::Reshard => {
                self.move_slots(primary, others[0], SLOTS_MOVED);
                return Blow::restored_now();
            }
            // The primary hands over all its writes, so nothing may be lost.
            Fault::OrderFailover => std::thread::scope(|scope| {
                scope.spawn(|| self.failover(primary));
                await_successor();
                Blow::restored_now()
            }),
            _ => replicated::strike(fault, (primary, &[replica]), await_successor, rng),
        };
        Blow { spared: others.into_iter().flat_map(users_on).collect(), ..blow }
    }

    fn wait_healthy(&self) {
        self.wait_healthy();
    }
}

/// None while the cluster is down, which spares nobody.
fn users_on(node: &Redis) -> Vec<User> {
    let (prefix, mut accounts) = (format!("{APP}:session:"), redis::pipe());
    for key in node.keys().iter().filter(|key| key.starts_with(&prefix)) {
        accounts.hget(key, "account");
    }
    let accounts: Vec<Option<String>> = accounts.query(&mut node.connection()).unwrap_or_default();
    let user = |account: String| {
        serde_json::from_str::<serde_json::Value>(&account).ok()?["user"].as_str()?.parse().ok()
    };
    accounts.into_iter().flatten().filter_map(user).collect()
}
