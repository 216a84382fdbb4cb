//! Whether the instances of an app have the same settings.

use std::collections::BTreeMap;

use handstamp::Sessions;

use super::Finding;

const CHECK: &str = "instances";
/// The cookie settings that decide whether one instance sees what another has set.
const DECISIVE: [&str; 3] = ["cookie.name", "cookie.domain", "cookie.path"];

pub async fn check(sessions: &Sessions) -> Finding {
    let in_use = match sessions.inspect().settings_in_use().await {
        Ok(in_use) if in_use.is_empty() => {
            return Finding::ok(CHECK, "none has reported its settings in the last minute");
        }
        Ok(in_use) => in_use,
        Err(error) => return Finding::unchecked(CHECK, &error),
    };
    // Each setting's values, each with an instance that has it.
    let mut settings: BTreeMap<&str, BTreeMap<&str, &str>> = BTreeMap::new();
    for note in &in_use {
        for (name, value) in &note.values {
            settings.entry(name).or_default().insert(value, &note.by);
        }
    }
    settings.retain(|_, values| values.len() > 1);
    if settings.is_empty() {
        return Finding::ok(CHECK, "all agree on their cookie and limit settings");
    }
    let differences = settings.iter().map(|(name, values)| {
        let values = values.iter().map(|(value, by)| format!("{value} ({by})"));
        format!("{name} is {}", values.collect::<Vec<_>>().join(" and "))
    });
    let breaks = if DECISIVE.iter().any(|name| settings.contains_key(name)) {
        "A user who logs in or out on one instance may not be so on another."
    } else {
        "What a user gets depends on which instance answers."
    };
    Finding::ok(CHECK, differences.collect::<Vec<_>>().join("; ")).warning(
        breaks,
        "Give every instance the same settings, also a server that only shows the console. One \
         that has stopped is forgotten within a minute.",
    )
}
