//! What is wrong with the store or its use, what that breaks, and how to fix it.
//!
//! The checks need no `CONFIG`, change no setting, and sample where there are many keys.

mod access;
mod accounts;
mod durability;
mod finding;
mod instances;
mod memory;
mod network;

use handstamp::Sessions;
use handstamp::inspect::Topology;

pub use self::finding::{Finding, Level};

/// The findings of every check that can run, in a fixed order.
pub async fn examine(sessions: &Sessions) -> Vec<Finding> {
    let report = match sessions.inspect().store().await {
        Ok(report) => report,
        Err(error) => return vec![network::no_connection(&error)],
    };
    let mut findings = vec![network::connection(&report)];
    if report.topology == Topology::Embedded {
        findings.push(access::write_and_read(sessions).await);
        findings.extend(accounts::check(sessions, report.topology).await);
        return findings;
    }
    let each = |check: fn(&_) -> Finding| Finding::of_each(&report.primaries, check);
    findings.extend(each(network::latency));
    findings.extend(each(network::version));
    // The checks that need every primary would each only repeat that one is missing.
    let is_whole = report.unreachable.is_empty() && report.unserved_slots == 0;
    if is_whole {
        findings.push(access::permissions(sessions).await);
        findings.push(access::write_and_read(sessions).await);
    }
    findings.extend(each(memory::policy));
    findings.extend(each(memory::evictions));
    findings.extend(each(memory::headroom));
    findings.extend(each(durability::persistence));
    findings.extend(each(durability::restart));
    findings.extend(each(durability::replicas));
    findings.extend(durability::slots(&report));
    if is_whole {
        findings.extend(accounts::check(sessions, report.topology).await);
        findings.push(instances::check(sessions).await);
    }
    findings
}
