//! The long fault run, and the worker mode that its instances run in.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand};
use faultrun::worker::{self, Bug};
use faultrun::{Plan, Report, Topology, check, run};

/// Runs three instances against a failing Redis, and checks the history for broken promises.
#[derive(Parser)]
struct Options {
    /// They run side by side.
    #[arg(long, value_delimiter = ',', default_value = "standalone,sentinel,cluster")]
    topologies: Vec<Topology>,
    /// Fixes the faults and each client's dice. Default: random.
    #[arg(long)]
    seed: Option<u64>,
    /// Faults on each topology. Default: 80 on standalone, 30 on Sentinel and 52 on Cluster.
    #[arg(long)]
    faults: Option<u16>,
    /// The least number of operations on each topology.
    #[arg(long, default_value_t = 340_000)]
    operations: usize,
    /// A run that is not complete by then stops, and fails.
    #[arg(long, default_value = "15m", value_parser = humantime::parse_duration)]
    time_limit: Duration,
    /// How far past its deadline a call may run.
    #[arg(long, default_value = "1s", value_parser = humantime::parse_duration)]
    slack: Duration,
    /// Plants a bug around the library, to see the run fail.
    #[arg(long)]
    bug: Option<Bug>,
    #[command(subcommand)]
    mode: Option<Mode>,
}

#[derive(Subcommand)]
enum Mode {
    #[command(hide = true)]
    Worker { store: String, socket: PathBuf, bug: Option<Bug> },
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let options = Options::parse();
    if let Some(Mode::Worker { store, socket, bug }) = &options.mode {
        return worker::serve(store, socket, *bug).map(|()| ExitCode::SUCCESS);
    }
    let (program, seed) = (std::env::current_exe()?, options.seed.unwrap_or(fastrand::u64(..)));
    let time_limit = options.time_limit.as_micros().try_into()?;
    let slack = options.slack.as_micros().try_into()?;
    println!("seed {seed}");
    let plan = |&topology: &Topology| {
        let faults = options.faults.map_or(default_faults(topology), usize::from);
        let (faults, operations) = (topology.schedule(faults, seed), options.operations);
        let (program, bug) = (program.clone(), options.bug);
        Plan { program, topology, seed, faults, operations, time_limit, bug }
    };
    let plans: Vec<_> = options.topologies.iter().map(plan).collect();
    let failures = std::thread::scope(|scope| {
        let runs: Vec<_> =
            plans.iter().map(|plan| scope.spawn(move || passes(plan, slack))).collect();
        runs.into_iter().map(|run| run.join()).filter(|passed| !matches!(passed, Ok(true))).count()
    });
    println!("{}", if failures == 0 { "passed" } else { "FAILED" });
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// About five minutes' worth.
fn default_faults(topology: Topology) -> usize {
    match topology {
        Topology::Standalone => 80,
        Topology::Sentinel => 30,
        Topology::Cluster => 52,
    }
}

fn passes(plan: &Plan, slack: i64) -> bool {
    let history = run(plan);
    let verdict = check(&history, slack);
    let complete =
        history.strikes.len() == plan.faults.len() && history.operations.len() >= plan.operations;
    let note = if complete { "" } else { ": stopped by the time limit" };
    println!("{:?}{note}\n{}", plan.topology, Report { history: &history, verdict: &verdict });
    complete && verdict.violations.is_empty()
}
