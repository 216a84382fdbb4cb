//! The database, opened again after a disk fault: redb refuses all work from the first one on.

use std::fs::OpenOptions;
use std::path::{Path, PathBuf};

use parking_lot::RwLock;
use redb::backends::{FileBackend, InMemoryBackend};
use redb::{Database, ReadableTable};

use super::tables::{ABOUT, EVENTS, FORMAT, ROWS};
use crate::limits::MIB;

pub(super) struct File {
    /// `None` is memory.
    path: Option<PathBuf>,
    db: RwLock<Option<Database>>,
}

impl File {
    /// With the format that it is in.
    pub(super) fn open(path: Option<&Path>) -> Result<(Self, u64), redb::Error> {
        // The working folder may change before a reopening.
        let path = path.map(std::path::absolute).transpose()?;
        let (db, format) = create(path.as_deref())?;
        Ok((Self { path, db: RwLock::new(Some(db)) }, format))
    }

    pub(super) fn with<T>(
        &self,
        work: impl FnOnce(&Database) -> Result<T, redb::Error>,
    ) -> Result<T, redb::Error> {
        let outcome = work(self.db.read().as_ref().ok_or(redb::Error::PreviousIo)?);
        if self.path.is_some()
            && matches!(outcome, Err(redb::Error::Io(_) | redb::Error::PreviousIo))
        {
            self.db.write().take();
        }
        outcome
    }

    /// Opens it again if a fault has closed it. Readers fail meanwhile, and do not wait.
    pub(super) fn recover(&self) -> Result<(), redb::Error> {
        if self.db.read().is_none() {
            let (db, _) = create(self.path.as_deref())?;
            *self.db.write() = Some(db);
            tracing::info!("the embedded store is open again");
        }
        Ok(())
    }
}

/// The database with its tables, and the format that it is in.
fn create(path: Option<&Path>) -> Result<(Database, u64), redb::Error> {
    let mut builder = Database::builder();
    builder.set_cache_size(256 * MIB);
    let db = match path {
        None => builder.create_with_backend(InMemoryBackend::new())?,
        Some(path) => {
            let mut options = OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let file = options.read(true).write(true).create(true).truncate(false).open(path)?;
            builder.create_with_backend(FileBackend::new(file))?
        }
    };
    let transaction = db.begin_write()?;
    let found = transaction.open_table(ABOUT)?.get("format")?.map(|format| format.value());
    if found.is_none() {
        transaction.open_table(ABOUT)?.insert("format", FORMAT)?;
        transaction.open_table(ROWS)?;
        transaction.open_table(EVENTS)?;
        transaction.commit()?;
    }
    Ok((db, found.unwrap_or(FORMAT)))
}
