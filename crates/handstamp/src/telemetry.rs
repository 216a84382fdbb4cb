//! What each metric means, and the gauges. Counters are counted where their events happen.

use metrics::{Unit, counter, describe_counter, describe_gauge, describe_histogram, gauge};

use crate::account::status::Census;
use crate::store::StoreReport;

const COUNTERS: [(&str, &str); 2] = [
    ("handstamp_checks_total", "Checks of a token, by result."),
    ("handstamp_endings_total", "Sessions that this instance ended, by reason."),
];
const PLAIN_COUNTERS: [(&str, &str); 5] = [
    ("handstamp_logins_total", "Users' sessions that this instance started."),
    ("handstamp_lease_hits_total", "Checks that were answered from memory."),
    ("handstamp_recall_timeouts_total", "Writes that had to wait for a lease to run out."),
    ("handstamp_store_errors_total", "Reads and writes that the store failed."),
    ("handstamp_unconfirmed_total", "Revocations that no replica confirmed."),
];
const HISTOGRAMS: [(&str, &str); 2] = [
    ("handstamp_store_seconds", "How long the store took over a read or a write."),
    ("handstamp_recall_wait_seconds", "How long a write waited for other instances' leases."),
];
const GAUGES: [(&str, &str); 11] = [
    ("handstamp_users_online", "Users with a live session, at the last sweep."),
    ("handstamp_sessions_online", "Users' live sessions, at the last sweep."),
    ("handstamp_guests_online", "Guests' live sessions, at the last sweep."),
    ("handstamp_bans", "Users under a ban, at the last sweep."),
    ("handstamp_sweep_timestamp_seconds", "When the last sweep ended."),
    ("handstamp_redis_up", "1 if every primary answers and every slot is served, or else 0."),
    ("handstamp_redis_memory_used_bytes", "The memory that the primaries use."),
    ("handstamp_redis_memory_max_bytes", "The sum of the primaries' maxmemory. 0 is no limit."),
    ("handstamp_redis_memory_ratio", "The share of maxmemory in use on the fullest primary."),
    ("handstamp_redis_evictions", "Keys that the primaries have evicted since they started."),
    ("handstamp_redis_hit_ratio", "The share of the primaries' look-ups that found their key."),
];

pub(crate) fn describe() {
    for (name, meaning) in COUNTERS.into_iter().chain(PLAIN_COUNTERS) {
        describe_counter!(name, meaning);
    }
    for (name, meaning) in HISTOGRAMS {
        describe_histogram!(name, Unit::Seconds, meaning);
    }
    for (name, meaning) in GAUGES {
        describe_gauge!(name, meaning);
    }
    // An alert on a counter's increase misses the first one unless it has seen the zero.
    for (name, _) in PLAIN_COUNTERS {
        counter!(name).increment(0);
    }
    for result in ["valid", "unknown", "unavailable"] {
        counter!("handstamp_checks_total", "result" => result).increment(0);
    }
    counter!("handstamp_endings_total", "reason" => "stolen").increment(0);
}

pub(crate) fn gauge_census(app: &str, census: &Census) {
    set(app, "handstamp_users_online", census.users as f64);
    set(app, "handstamp_sessions_online", census.sessions as f64);
    set(app, "handstamp_guests_online", census.guests as f64);
    set(app, "handstamp_bans", census.bans as f64);
    set(app, "handstamp_sweep_timestamp_seconds", census.at.as_second() as f64);
}

/// No gauge names a primary, since its series would outlive a failover.
pub(crate) fn gauge_store(app: &str, report: Option<&StoreReport>) {
    let whole = report.filter(|report| report.unreachable.is_empty() && report.unserved_slots == 0);
    set(app, "handstamp_redis_up", whole.is_some().into());
    // A sum that lacked a primary would rise again on its return, which reads as evictions.
    let Some(report) = whole else { return };
    set(app, "handstamp_redis_memory_used_bytes", report.total(|it| it.used_memory) as f64);
    set(
        app,
        "handstamp_redis_memory_max_bytes",
        report.total(|it| it.max_memory.unwrap_or(0)) as f64,
    );
    set(app, "handstamp_redis_memory_ratio", report.memory_ratio().unwrap_or(0.0));
    set(app, "handstamp_redis_evictions", report.total(|it| it.evictions) as f64);
    set(app, "handstamp_redis_hit_ratio", report.hit_ratio().unwrap_or(f64::NAN));
}

fn set(app: &str, name: &'static str, value: f64) {
    gauge!(name, "app" => app.to_owned()).set(value);
}
