//! The configuration file.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use toml::Table;

use crate::text;

pub fn read(path: &Path) -> Result<Table> {
    let shown = path.display();
    let bytes = fs::read(path).with_context(|| format!("config: cannot read {shown}"))?;
    let text = text::decode(&bytes).map_err(|error| anyhow!("config: {shown}, {error}"))?;
    // The parser's own text quotes the line, which may hold a key or a password.
    text.parse().map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        anyhow!("config: {shown}, line {}: {}", before.split('\n').count(), error.message())
    })
}
