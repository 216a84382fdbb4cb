//! Live resharding, in the steps that `redis-cli --cluster reshard` takes.

use std::collections::HashSet;
use std::thread::sleep;
use std::time::Duration;

use redis::Connection;

use super::id;
use super::slots::SlotMap;
use crate::Redis;
use crate::options::{ADMIN, ADMIN_PASSWORD};

/// Many slots stay half moved for a while, or a client would hardly ever meet ASK.
const BATCH: usize = 64;
const HALF_MOVED: Duration = Duration::from_millis(20);

#[track_caller]
pub(super) fn move_slots(from: &Redis, to: &Redis, count: usize, primaries: &[&Redis]) {
    assert!(
        from != to && primaries.contains(&from) && primaries.contains(&to),
        "slots move between two running primaries, which {from:?} and {to:?} are not"
    );
    let (from_id, to_id) = (id(from), id(to));
    let mut source = from.connection();
    for batch in choose(from, count).chunks(BATCH) {
        set_slots(to, batch, "IMPORTING", &from_id);
        set_slots(from, batch, "MIGRATING", &to_id);
        for &slot in batch {
            move_keys(&mut source, slot, to);
        }
        sleep(HALF_MOVED);
        // The target first, or the two would redirect clients to each other.
        set_slots(to, batch, "NODE", &to_id);
        for node in primaries.iter().filter(|node| **node != to) {
            set_slots(node, batch, "NODE", &to_id);
        }
    }
}

#[track_caller]
fn choose(from: &Redis, count: usize) -> Vec<u16> {
    let mut slots = SlotMap::seen_by(from).expect("read the slots").slots_of(from);
    assert!(count <= slots.len(), "cannot move {count} slots: {from:?} has {}", slots.len());

    let mut pipeline = redis::pipe();
    for slot in &slots {
        pipeline.cmd("CLUSTER").arg("COUNTKEYSINSLOT").arg(slot);
    }
    let sizes: Vec<u64> = pipeline.query(&mut from.connection()).expect("count the keys");
    let filled: HashSet<u16> =
        slots.iter().zip(sizes).filter(|(_, size)| *size > 0).map(|(slot, _)| *slot).collect();
    slots.sort_by_key(|slot| !filled.contains(slot));
    slots.truncate(count);
    slots
}

fn set_slots(node: &Redis, slots: &[u16], state: &str, id: &str) {
    let mut pipeline = redis::pipe();
    for slot in slots {
        pipeline.cmd("CLUSTER").arg("SETSLOT").arg(slot).arg(state).arg(id);
    }
    if let Err(error) = pipeline.exec(&mut node.connection()) {
        panic!("CLUSTER SETSLOT {state} failed on {node:?}: {error}");
    }
}

fn move_keys(source: &mut Connection, slot: u16, to: &Redis) {
    loop {
        let keys: Vec<Vec<u8>> = redis::cmd("CLUSTER")
            .arg(("GETKEYSINSLOT", slot, 100))
            .query(source)
            .expect("list the keys of a slot");
        if keys.is_empty() {
            return;
        }
        redis::cmd("MIGRATE")
            .arg(("127.0.0.1", to.port(), "", 0, 5000))
            .arg(("AUTH2", ADMIN, ADMIN_PASSWORD))
            .arg("KEYS")
            .arg(keys)
            .exec(source)
            .expect("migrate the keys of a slot");
    }
}
