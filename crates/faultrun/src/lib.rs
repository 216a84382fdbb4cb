//! The fault run: three instances work on shared sessions while Redis and they themselves fail.
//!
//! [`run`] records a [`History`](history::History), and [`check`], a pure function of it, holds it
//! to the promises. `docs/fault-run.md` describes the method.

mod check;
pub mod clock;
mod fault;
pub mod history;
mod instance;
mod report;
mod run;
mod stage;
mod wire;
pub mod worker;
mod workload;

pub use check::{Loss, Promise, Verdict, Violation, check};
pub use fault::{Fault, Topology};
pub use report::Report;
pub use run::{Plan, run};
