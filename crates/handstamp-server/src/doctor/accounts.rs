//! What a sample of the keys shows.

use handstamp::inspect::{StoreSample, Topology};
use handstamp::{AccountInfo, Sessions};

use super::Finding;
use crate::words;

const SIZE: &str = "session size";
const EXPIRY: &str = "expiry";
const APPS: &str = "other apps";
/// Half the default limit, and a hundred times what an id and a few flags take.
const LARGE_BYTES: usize = 32 * 1024;
const EXAMPLES: usize = 5;

pub async fn check(sessions: &Sessions, topology: Topology) -> Vec<Finding> {
    let mut findings = match sessions.inspect().sample().await {
        Ok(sample) => vec![size(&sample), expiry(&sample), other_apps(&sample, sessions.app())],
        Err(error) => [SIZE, EXPIRY, APPS].map(|check| Finding::unchecked(check, &error)).into(),
    };
    findings.retain(|finding| finding.check == SIZE || topology != Topology::Embedded);
    findings
}

fn size(sample: &StoreSample) -> Finding {
    let sessions = || sample.accounts.iter().flat_map(|account| &account.sessions);
    let Some(largest) = sessions().max_by_key(|session| session.data_bytes()) else {
        return Finding::ok(SIZE, format!("no live session in {}", scope(sample)));
    };
    let (bytes, scope) = (words::bytes(largest.data_bytes() as u64), scope(sample));
    let large = sessions().filter(|session| session.data_bytes() > LARGE_BYTES).count();
    if large == 0 {
        return Finding::ok(SIZE, format!("the largest data in {scope} is {bytes}"));
    }
    let found = format!(
        "{} over {} in {scope}; the largest, {bytes}, belongs to {}",
        words::count(large, "session"),
        words::bytes(LARGE_BYTES as u64),
        words::owner(largest.user_id()),
    );
    Finding::ok(SIZE, found).warning(
        "Each check and write moves all of the data, and a write past max_data_bytes fails.",
        "Keep ids in the session, and the things themselves in your database.",
    )
}

fn expiry(sample: &StoreSample) -> Finding {
    let Some(without_ttl) = &sample.without_ttl else {
        return Finding::ok(EXPIRY, "not checked: Redis denies pttl").warning(
            "An account that never expires would go unseen. Only the doctor needs this command.",
            "Add +pttl to this user's ACL.",
        );
    };
    // A ban has no TTL on purpose, so that eviction cannot lift it.
    let lasting: Vec<&AccountInfo> = without_ttl.iter().filter(|it| it.ban.is_none()).collect();
    let found = format!("{} without a TTL or a ban in {}", lasting.len(), scope(sample));
    if lasting.is_empty() {
        return Finding::ok(EXPIRY, found);
    }
    let examples = lasting.iter().take(EXAMPLES).map(|it| words::owner(it.user_id.as_deref()));
    Finding::ok(EXPIRY, format!("{found}: {}", examples.collect::<Vec<_>>().join(", "))).warning(
        "Their sessions still end on time, but Redis neither removes nor evicts their keys.",
        "Find what ran PERSIST or restored keys without their TTL. A login or a kick gives an \
         account its TTL back.",
    )
}

fn other_apps(sample: &StoreSample, app: &str) -> Finding {
    if sample.other_apps.is_empty() {
        return Finding::ok(APPS, "no other app's accounts were met");
    }
    let names: Vec<_> = sample.other_apps.iter().take(4 * EXAMPLES).map(String::as_str).collect();
    let is_unused = sample.is_whole && sample.accounts.is_empty();
    let own = if is_unused { format!(", and none of {app}") } else { String::new() };
    Finding::ok(APPS, format!("this Redis has accounts of {}{own}", names.join(", "))).warning(
        "Instances with different app names share no session, kick or ban.",
        "If these are meant to be one application, give every instance the same app name.",
    )
}

fn scope(sample: &StoreSample) -> String {
    let accounts = words::count(sample.accounts.len(), "account");
    if sample.is_whole { accounts } else { format!("a sample of {accounts}") }
}
