use std::collections::BTreeSet;
use std::process::Command;

use faultrun::Promise::{self, *};
use faultrun::worker::Bug;
use faultrun::{Fault, Plan, Report, Topology, check, run};

use crate::{SLACK, plan};

/// With the plan's seed, it lasts longer than a deadline.
const OUTAGE: &[Fault] = &[Fault::RestartServer];

fn is_caught(bug: Bug, faults: &[Fault], promise: Promise, what: &str) {
    let history = run(&Plan { bug: Some(bug), ..plan(Topology::Standalone, faults) });
    let verdict = check(&history, SLACK);
    println!("{}", Report { history: &history, verdict: &verdict });
    let found: BTreeSet<_> = verdict.violations.iter().map(|one| (one.promise, one.what)).collect();
    assert!(found.iter().any(|one| one.0 == promise && one.1.contains(what)), "{found:?}");
}

#[test]
fn cached_checks_break_promise_1() {
    is_caught(Bug::CachesChecks, &[], EndedIsFinal, "alive after its ending");
}

#[test]
fn a_hidden_session_breaks_promise_2() {
    is_caught(Bug::HidesSession, &[], EverySessionIsListed, "gone without a cause");
}

#[test]
fn an_ignored_limit_breaks_promise_3() {
    is_caught(Bug::IgnoresLimit, &[], LimitsHold, "more sessions than the limit");
}

#[test]
fn a_repeated_write_breaks_promise_4() {
    is_caught(Bug::WritesTwice, &[], NoLostUpdate, "count differs");
}

#[test]
fn a_dropped_write_breaks_promise_4() {
    is_caught(Bug::DropsWrites, &[], NoLostUpdate, "write is missing");
}

#[test]
fn logging_out_on_a_fault_breaks_promise_5() {
    is_caught(Bug::LogsOutOnFault, OUTAGE, CannotTellIsNotLoggedOut, "gone without a cause");
}

#[test]
fn hanging_on_a_fault_breaks_promise_5() {
    is_caught(Bug::HangsOnFault, OUTAGE, CannotTellIsNotLoggedOut, "past its deadline");
}

#[test]
fn staying_down_breaks_promise_5() {
    is_caught(Bug::StaysDown, OUTAGE, CannotTellIsNotLoggedOut, "did not return");
}

#[test]
fn a_violation_fails_the_command_and_shows_its_operations() {
    let arguments = "--topologies standalone --faults 0 --operations 1000 --bug hides-session";
    let mut command = Command::new(env!("CARGO_BIN_EXE_faultrun"));
    let output = command.args(arguments.split(' ')).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.status.code(), Some(1));
    assert!(text.contains("promise 2") && text.contains("List -> Listed("), "{text}");
}
