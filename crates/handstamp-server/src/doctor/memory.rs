//! Whether Redis has room, and what it does when it has none.

use handstamp::inspect::PrimaryReport;

use super::Finding;
use crate::words;

const NEARLY_FULL: f64 = 0.8;
const MORE_ROOM: &str = "Raise maxmemory, shorten the timeouts, or move other data elsewhere.";

pub fn policy(primary: &PrimaryReport) -> Finding {
    const FIX: &str = "Set maxmemory-policy to volatile-ttl, or to noeviction.";
    let finding = Finding::ok("eviction policy", &primary.policy);
    match (primary.policy.as_str(), primary.max_memory) {
        ("volatile-ttl" | "noeviction", _) => finding,
        (policy, Some(_)) if policy.starts_with("allkeys") => finding
            .failure("Redis may evict any key, so a ban can vanish: every ban call fails.", FIX),
        (policy, None) if policy.starts_with("allkeys") => {
            finding.warning("Once maxmemory is set, Redis may evict bans.", FIX)
        }
        _ => {
            finding.warning("When memory is full, users are logged out as readily as guests.", FIX)
        }
    }
}

pub fn evictions(primary: &PrimaryReport) -> Finding {
    let found = format!("{} keys evicted in {}", primary.evictions, words::span(primary.uptime));
    let finding = Finding::ok("evictions", found);
    if primary.evictions == 0 {
        return finding;
    }
    finding.warning("A user whose account is evicted is logged out, with no reason.", MORE_ROOM)
}

pub fn headroom(primary: &PrimaryReport) -> Finding {
    const CHECK: &str = "memory";
    let used = words::bytes(primary.used_memory);
    let Some((max, ratio)) = primary.max_memory.zip(primary.memory_ratio()) else {
        return Finding::ok(CHECK, format!("{used} in use, with no limit")).warning(
            "A flood of guests can take all of the machine's memory.",
            "Set maxmemory, with maxmemory-policy volatile-ttl.",
        );
    };
    let found = format!("{used} of {} in use ({:.0}%)", words::bytes(max), ratio * 100.0);
    let finding = Finding::ok(CHECK, found);
    match primary.policy.as_str() {
        _ if ratio < NEARLY_FULL => finding,
        "noeviction" if ratio >= 1.0 => finding.failure("Nobody can log in.", MORE_ROOM),
        "noeviction" => finding.warning("At the limit, nobody can log in.", MORE_ROOM),
        _ => finding.warning("At the limit, Redis evicts sessions.", MORE_ROOM),
    }
}
