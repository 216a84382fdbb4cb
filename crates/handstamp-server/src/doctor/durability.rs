//! What a restart or the loss of a node would cost.

use std::time::Duration;

use handstamp::inspect::{PrimaryReport, StoreReport, Topology};

use super::Finding;
use crate::words;

/// Long enough for "everyone was logged out" to reach an operator.
const RECENT: Duration = Duration::from_hours(1);

pub fn persistence(primary: &PrimaryReport) -> Finding {
    const CHECK: &str = "persistence";
    if primary.saving_fails {
        return Finding::ok(CHECK, "the last write to disk failed").failure(
            "Redis refuses writes, or loses them at its next restart.",
            "Free disk space, or mend the permissions of Redis's folder. Its log has the cause.",
        );
    }
    if primary.append_only {
        return Finding::ok(CHECK, "the append-only file is on");
    }
    Finding::ok(CHECK, "the append-only file is off").warning(
        "A restart logs everyone out or, from a snapshot, revives the sessions that ended since.",
        "Set appendonly yes.",
    )
}

pub fn restart(primary: &PrimaryReport) -> Finding {
    let finding = Finding::ok("restart", format!("started {} ago", words::span(primary.uptime)));
    // With an append-only file, a restart costs at most its last second.
    if primary.uptime >= RECENT || primary.append_only {
        return finding;
    }
    finding.warning(
        "Sessions from before then are lost, or are back although they had ended.",
        "If it loaded a snapshot, repeat the latest kicks and bans, or kick everyone.",
    )
}

pub fn replicas(primary: &PrimaryReport) -> Finding {
    let finding = Finding::ok("replicas", words::count(primary.replicas, "replica") + " online");
    if primary.replicas > 0 {
        return finding;
    }
    finding.warning(
        "While this primary is down, its users can neither log in nor be checked.",
        "Add a replica, with Sentinel or Cluster to fail over to it.",
    )
}

pub fn slots(report: &StoreReport) -> Option<Finding> {
    const CHECK: &str = "slots";
    (report.topology == Topology::Cluster).then(|| match report.unserved_slots {
        0 => Finding::ok(CHECK, "all 16384 slots are served"),
        lost => Finding::ok(CHECK, format!("{lost} of 16384 slots are not served")).failure(
            "The users in those slots get unavailable; by default, so does everyone else.",
            "Bring their primary back, or run redis-cli --cluster fix.",
        ),
    })
}
