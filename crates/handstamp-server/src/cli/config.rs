//! `handstamp config`.

use anyhow::Result;
use serde_json::{Map, Value};

use super::output;
use super::remote::Remote;

#[derive(clap::Args)]
pub struct Config {
    #[command(flatten)]
    remote: Remote,
}

impl Config {
    pub fn run(self) -> Result<()> {
        let reply = self.remote.client()?.get("/v1/config")?;
        self.remote.show(&reply, |all| show("", &all))
    }
}

/// As TOML with dotted names. What is not set is a comment.
fn show(prefix: &str, settings: &Map<String, Value>) -> Result<()> {
    for (name, value) in settings {
        let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let name = if is_bare { name.clone() } else { Value::from(name.as_str()).to_string() };
        match value {
            Value::Object(part) if !part.is_empty() => show(&format!("{prefix}{name}."), part),
            Value::Null => output::line(&format!("# {prefix}{name} is not set")),
            value => output::json(&format!("{prefix}{name} = {value}")),
        }?;
    }
    Ok(())
}
