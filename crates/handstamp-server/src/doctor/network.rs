//! Reaching the store.

use std::time::Duration;

use handstamp::Error;
use handstamp::inspect::{PrimaryReport, StoreReport, Topology};

use super::finding::{Finding, causes};

/// Well above a round trip between two zones of one region.
const SLOW: Duration = Duration::from_millis(10);

pub fn no_connection(error: &Error) -> Finding {
    Finding::ok("connection", causes(error)).failure(
        "Every login and every check fails as unavailable.",
        "See that Redis 7.0 or later runs and can be reached from here, that the URL has the right \
         scheme, host, port, user and password, that the user may run INFO and TIME, and that the \
         tls settings name the right files.",
    )
}

pub fn connection(report: &StoreReport) -> Finding {
    if report.topology == Topology::Embedded {
        return Finding::ok("connection", "the embedded store, which one process uses alone");
    }
    if report.unreachable.is_empty() {
        let addresses: Vec<_> = report.primaries.iter().map(|it| it.address.as_str()).collect();
        let found = format!("{}, at {}", report.topology.as_str(), addresses.join(", "));
        return Finding::ok("connection", found);
    }
    let lost = report.unreachable.iter().map(|(at, error)| format!("{at}: {}", causes(error)));
    Finding::ok("connection", lost.collect::<Vec<_>>().join("; ")).failure(
        "The users whose accounts are on that primary get unavailable.",
        "Start it or fail it over, and see that the address it announces can be reached from here.",
    )
}

pub fn latency(primary: &PrimaryReport) -> Finding {
    let found = format!("a round trip takes {:.2} ms", primary.latency.as_secs_f64() * 1000.0);
    let finding = Finding::ok("latency", found);
    if primary.latency < SLOW {
        return finding;
    }
    finding.warning(
        "Every login, write and first check waits at least that long.",
        "Run Redis in the application's region, and look in SLOWLOG for what keeps it busy.",
    )
}

/// The library refuses to connect to one that is too old, and says so.
pub fn version(primary: &PrimaryReport) -> Finding {
    Finding::ok("version", &primary.version)
}
