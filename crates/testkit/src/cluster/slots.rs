use std::ops::RangeInclusive;

use redis::{Value, from_redis_value_ref};

use crate::Redis;

/// One node's answer to CLUSTER SLOTS, which is what clients route by.
pub(super) struct SlotMap(Vec<Shard>);

struct Shard {
    slots: RangeInclusive<u16>,
    primary: u16,
    replicas: Vec<u16>,
}

impl SlotMap {
    pub fn seen_by(node: &Redis) -> Option<Self> {
        let rows: Vec<Value> = node.poll(&["CLUSTER", "SLOTS"])?;
        let mut shards = rows.iter().map(parse).collect::<Option<Vec<_>>>()?;
        shards.sort_by_key(|shard| *shard.slots.start());
        Some(Self(shards))
    }

    /// Each range of slots, with the port of its primary.
    pub fn owners(&self) -> impl Iterator<Item = (&RangeInclusive<u16>, u16)> {
        self.0.iter().map(|shard| (&shard.slots, shard.primary))
    }

    pub fn is_owner(&self, node: &Redis) -> bool {
        self.shards_of(node).next().is_some()
    }

    pub fn slots_of(&self, node: &Redis) -> Vec<u16> {
        self.shards_of(node).flat_map(|shard| shard.slots.clone()).collect()
    }

    /// Also true if `primary` has no slots, since neither node is listed then.
    pub fn lists_replica(&self, primary: &Redis, replica: &Redis) -> bool {
        self.shards_of(primary).all(|shard| shard.replicas.contains(&replica.port()))
    }

    fn shards_of(&self, node: &Redis) -> impl Iterator<Item = &Shard> {
        self.0.iter().filter(|shard| shard.primary == node.port())
    }
}

/// A row is `[first, last, primary, replica...]`, and a node is `[host, port, ...]`.
fn parse(row: &Value) -> Option<Shard> {
    let number = |value: &Value| from_redis_value_ref::<u16>(value).ok();
    let port = |node: &Value| number(node.as_sequence()?.get(1)?);
    let [first, last, primary, replicas @ ..] = row.as_sequence()? else {
        return None;
    };
    Some(Shard {
        slots: number(first)?..=number(last)?,
        primary: port(primary)?,
        replicas: replicas.iter().map(port).collect::<Option<_>>()?,
    })
}
