//! What the store lets this user do.

use handstamp::Sessions;

use super::finding::{Finding, causes};

/// The commands that handstamp can do without, and at what price.
const OPTIONAL: [(&[&str], &str); 3] = [
    (&["publish", "subscribe"], "Every check goes to Redis, and watchers hear of endings late."),
    (&["wait"], "A failover can undo a logout, a kick or a ban."),
    (&["script|load"], "Each node is sent a script's text when it first needs it."),
];

pub async fn permissions(sessions: &Sessions) -> Finding {
    const CHECK: &str = "permissions";
    let denied = match sessions.inspect().denied_commands().await {
        Ok(denied) if denied.is_empty() => return Finding::ok(CHECK, "no command is denied"),
        Ok(denied) => Vec::from_iter(denied),
        Err(error) => return Finding::unchecked(CHECK, &error),
    };
    let finding = Finding::ok(CHECK, format!("Redis denies {}", denied.join(", ")));
    let (app, rules) = (sessions.app(), denied.join(" +"));
    let fix = format!("Add to this user's ACL: ~{app}:* &{app}:* +{rules}");
    if !denied.iter().all(|name| OPTIONAL.iter().any(|(names, _)| names.contains(name))) {
        return finding.failure("The logins, checks, kicks or events that need them fail.", &fix);
    }
    let lost = OPTIONAL.iter().filter(|(names, _)| names.iter().any(|name| denied.contains(name)));
    finding.warning(&lost.map(|(_, price)| *price).collect::<Vec<_>>().join(" "), &fix)
}

pub async fn write_and_read(sessions: &Sessions) -> Finding {
    const CHECK: &str = "write and read";
    match sessions.inspect().probe_write().await {
        Ok(()) => Finding::ok(CHECK, "a record was written and read back"),
        Err(error) => Finding::ok(CHECK, causes(&error)).failure(
            "Nobody can log in.",
            "Remove the cause: free memory or disk, widen the ACL, or bring back the replicas that \
             min-replicas-to-write asks for.",
        ),
    }
}
