//! The admin key of a server that was given none.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use tempfile::NamedTempFile;

use super::Secret;

pub const FILE_NAME: &str = "admin.key";

/// Reads the key from the data folder, where the first start puts it.
pub fn admin_key(data_dir: &Path) -> Result<Secret> {
    let path = data_dir.join(FILE_NAME);
    let shown = path.display();
    if !path.exists() {
        create(data_dir, &path).with_context(|| {
            format!("admin_key: none is set, and a new one cannot be saved as {shown}")
        })?;
    }
    let text = fs::read_to_string(&path).with_context(|| format!("cannot read {shown}"))?;
    let key = Secret::try_from(text).map_err(|reason| anyhow!("{shown}: {reason}"))?;
    tracing::info!("the admin key is in {shown}");
    Ok(key)
}

/// A temporary file has mode 0600, and gets its name only once it is whole.
fn create(data_dir: &Path, path: &Path) -> io::Result<()> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    let mut file = NamedTempFile::new_in(data_dir)?;
    writeln!(file, "hsk_{}", URL_SAFE_NO_PAD.encode(bytes))?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error),
        // If another server was first, both use its key.
        _ => Ok(()),
    }
}
