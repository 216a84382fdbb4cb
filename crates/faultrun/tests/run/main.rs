//! Short runs, runs with a planted bug, and the checker on written histories.

mod bugs;
mod checker;
mod topologies;

use faultrun::clock::{Micros, SECOND};
use faultrun::{Fault, Plan, Topology};

/// Tests share the machine.
const SLACK: Micros = 5 * SECOND;

fn plan(topology: Topology, faults: &[Fault]) -> Plan {
    Plan {
        program: env!("CARGO_BIN_EXE_faultrun").into(),
        topology,
        seed: 1,
        faults: faults.to_vec(),
        operations: 2500,
        time_limit: 300 * SECOND,
        bug: None,
    }
}
