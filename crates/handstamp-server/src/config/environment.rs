//! Settings from the environment: `cookie.same_site` is `HANDSTAMP_COOKIE__SAME_SITE`.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use toml::{Table, Value};

const PREFIX: &str = "HANDSTAMP_";

pub struct Variable {
    pub name: String,
    /// The setting's dotted name.
    setting: String,
    value: Value,
}

impl Variable {
    pub fn as_table(&self) -> Table {
        let mut names = self.setting.rsplit('.').map(str::to_owned);
        let innermost = Table::from_iter(names.next().map(|name| (name, self.value.clone())));
        names.fold(innermost, |inner, name| Table::from_iter([(name, inner.into())]))
    }

    /// Whether it sets this setting, a part of it, or the table that holds it.
    pub fn touches(&self, setting: &str) -> bool {
        self.setting.split('.').zip(setting.split('.')).all(|(ours, theirs)| ours == theirs)
    }
}

pub fn config_file() -> Option<PathBuf> {
    env::var_os("HANDSTAMP_CONFIG").map(PathBuf::from)
}

/// In order of name, so that a table comes before the variables that set its parts.
pub fn variables() -> Result<Vec<Variable>> {
    let mut variables = Vec::new();
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy().into_owned();
        let Some(rest) = name.strip_prefix(PREFIX) else { continue };
        let text = value.into_string().map_err(|_| anyhow!("{name}: is not UTF-8"))?;
        if !is_for_others(rest) && !is_service_link(rest, &text) {
            let setting = rest.split("__").map(part_of_name).collect::<Vec<_>>().join(".");
            variables.push(Variable { name, setting, value: value_of(text.trim()) });
        }
    }
    variables.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(variables)
}

/// Device types are compared exactly, so a part such as `iOS` keeps its case.
fn part_of_name(part: &str) -> String {
    if part.contains(char::is_lowercase) { part.to_owned() } else { part.to_lowercase() }
}

/// Text stays text, so that a key of digits is not read as a number.
fn value_of(text: &str) -> Value {
    let inline = text.starts_with(['{', '[']).then(|| text.parse().ok());
    inline.flatten().unwrap_or_else(|| text.into())
}

fn is_for_others(name: &str) -> bool {
    matches!(name, "CONFIG" | "URL" | "API_KEY") || name.starts_with("TEST_")
}

/// What Kubernetes injects for a service named `handstamp` or `handstamp-anything`. A hand-written
/// `HANDSTAMP_PORT=8080` is none of these, and is reported.
fn is_service_link(name: &str, value: &str) -> bool {
    let words: Vec<&str> = name.split('_').collect();
    let is_address = ["tcp://", "udp://", "sctp://"].iter().any(|scheme| value.starts_with(scheme));
    (words.last() == Some(&"PORT") && is_address)
        || words.windows(2).any(|pair| matches!(pair, ["SERVICE", "HOST" | "PORT"]))
        || words.windows(3).any(|three| matches!(three, ["PORT", _, "TCP" | "UDP" | "SCTP"]))
}
