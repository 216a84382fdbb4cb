use std::collections::BTreeSet;
use std::thread;

use testkit::{Cluster, Options, Redis};

use crate::{locked_down, run};

/// Writes those of some keys that `node` serves.
fn fill(node: &Redis) -> Vec<String> {
    let mut connection = node.connection();
    for key in 0..60 {
        let _ = run::<()>(&mut connection, &["SET", &key.to_string(), "1"]);
    }
    let keys = node.keys();
    assert!(!keys.is_empty());
    keys
}

#[test]
fn a_client_meets_ask_and_moved_while_slots_move() {
    let cluster = Cluster::without_replicas(Options::default());
    assert!(cluster.url().starts_with("redis+cluster://127.0.0.1:"));
    let [from, to, _] = cluster.nodes() else { panic!("not three nodes") };
    assert_eq!(cluster.replica_of(from), None);
    let keys = fill(from);

    let mut connection = from.connection();
    let mut redirects = BTreeSet::new();
    thread::scope(|scope| {
        let mover = scope.spawn(|| cluster.move_slots(from, to, 200));
        while !mover.is_finished() {
            if let Err(error) = run::<()>(&mut connection, &["GET", &keys[0]]) {
                redirects.extend(error.code().map(str::to_owned));
            }
        }
    });
    assert_eq!(Vec::from_iter(redirects), ["ASK", "MOVED"]);
    assert_eq!((from.keys(), to.keys()), (vec![], keys));
}

#[test]
fn migration_and_failover_work_under_tls_and_acl() {
    let cluster = Cluster::with(locked_down());
    assert!(cluster.url().starts_with("rediss+cluster://"));
    let [from, to, third] = cluster.primaries()[..] else { panic!("not three primaries") };
    let keys = fill(from);
    cluster.move_slots(from, to, keys.len());
    assert_eq!(to.keys(), keys);

    let keys = fill(third);
    let promoted = cluster.failover(third);
    assert_eq!(cluster.replica_of(promoted), Some(third));
    assert_eq!(promoted.keys(), keys);
}

#[test]
fn a_crashed_primary_is_replaced_and_rejoins() {
    let cluster = Cluster::start();
    let old = cluster.primaries()[0];
    let replica = cluster.replica_of(old).unwrap();
    old.kill();
    cluster.wait_healthy();
    assert!(replica.is_primary());

    old.restart();
    cluster.wait_healthy();
    assert_eq!(cluster.replica_of(replica), Some(old));
}
