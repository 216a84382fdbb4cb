use faultrun::Fault::{self, *};
use faultrun::history::{Operation, Outcome};
use faultrun::{Report, Topology, check, run};

use crate::{SLACK, plan};

fn keeps_every_promise(topology: Topology, faults: &[Fault]) {
    let history = run(&plan(topology, faults));
    let verdict = check(&history, SLACK);
    let report = Report { history: &history, verdict: &verdict };
    println!("{report}");
    assert!(verdict.violations.is_empty());
    assert_eq!(history.strikes.len(), faults.len());
    assert!(history.operations.iter().any(Operation::is_from_memory), "no lease was used");
    assert!(history.operations.iter().any(|one| one.outcome == Outcome::Unavailable));
}

#[test]
fn a_failing_server_and_network_break_no_promise() {
    let faults = [RestartServer, StallSubscriber, DropReplies, DeliverLate, KillInstance];
    keeps_every_promise(Topology::Standalone, &faults);
}

#[test]
fn a_sentinel_failover_breaks_no_promise() {
    keeps_every_promise(Topology::Sentinel, &[FreezeInstance, CrashPrimaryAhead]);
}

#[test]
fn cluster_failovers_and_resharding_break_no_promise() {
    let faults = [CrashPrimaryAhead, OrderFailover, KillSubscribers, Reshard];
    keeps_every_promise(Topology::Cluster, &faults);
}

#[test]
fn a_seed_fixes_the_faults() {
    let schedule = |seed| Topology::Sentinel.schedule(30, seed);
    assert_eq!(schedule(7), schedule(7));
    assert_ne!(schedule(7), schedule(8));
}
