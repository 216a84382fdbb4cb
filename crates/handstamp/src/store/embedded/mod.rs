//! The store for one process, on redb: a file, or memory.

mod file;
mod tables;
mod writer;

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use async_trait::async_trait;
use redb::{ReadableDatabase, ReadableTable};
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout_at};

use self::file::File;
use self::tables::{ACCOUNT, EVENTS, FORMAT, PREFIX_LEN, ROWS};
use super::{Commit, Committed, EventPage, Key, Opening, Scanned, Scope, Store, bad_cursor};
use crate::account::Fields;
use crate::account::event::Event;
use crate::error::{Error, Result, StoreError};
use crate::text::{AccountId, SessionId};
use crate::time::Millis;

const SCAN_STEP: usize = 250;
/// Commits whose callers gave up would pile up without end while the disk hangs.
const MAX_WAITING: usize = 16_384;

pub(super) struct Embedded {
    file: Arc<File>,
    // Before `_writer`: dropping the sender is what lets the thread end.
    jobs: mpsc::SyncSender<writer::Job>,
    _writer: Joined,
}

impl Embedded {
    pub(super) fn open(path: Option<&Path>, opening: &Opening<'_>) -> Result<Self> {
        let refusal = |reason: &dyn std::fmt::Display| {
            let path = path.unwrap_or("memory:".as_ref()).display();
            Error::setting("store", format!("cannot open {path}: {reason}"))
        };
        let (file, format) = File::open(path).map_err(|error| match error {
            redb::Error::DatabaseAlreadyOpen => {
                refusal(&"it is in use, and only Redis can be shared between instances")
            }
            error => refusal(&error),
        })?;
        if format > FORMAT {
            return Err(refusal(&"a newer release of handstamp wrote it"));
        }
        let (file, (jobs, queue)) = (Arc::new(file), mpsc::sync_channel(MAX_WAITING));
        let (shared, max_events) = (file.clone(), opening.settings.max_events as u64);
        let writer = std::thread::Builder::new()
            .name("handstamp-writer".to_owned())
            .spawn(move || writer::run(&shared, &queue, max_events))
            .map_err(|error| refusal(&error))?;
        // The file's lock makes this the only handle, so there is no message to miss.
        opening.inbox.listening(true);
        Ok(Self { file, jobs, _writer: Joined(Some(writer)) })
    }

    fn reading<T>(
        &self,
        read: impl FnOnce(redb::ReadTransaction) -> Result<T, redb::Error>,
    ) -> Result<T> {
        self.file.with(|db| read(db.begin_read()?)).map_err(fault)
    }
}

#[async_trait]
impl Store for Embedded {
    fn now(&self) -> Option<Millis> {
        Some(now())
    }

    async fn ready(&self, deadline: Instant) -> Result<()> {
        self.read(Key::Status, Scope::Heads, deadline).await.map(drop)
    }

    async fn read(&self, key: Key, scope: Scope, _: Instant) -> Result<Fields> {
        self.reading(|transaction| tables::read(&transaction.open_table(ROWS)?, key, scope))
    }

    async fn read_leased(
        &self,
        account: AccountId,
        session: SessionId,
        deadline: Instant,
    ) -> Result<Option<Fields>> {
        self.read(Key::Account(account), Scope::Session(session), deadline).await.map(Some)
    }

    async fn commit(&self, commit: &Arc<Commit>) -> Result<Committed> {
        let (done, outcome) = oneshot::channel();
        let queued = self.jobs.try_send(writer::Job { commit: commit.clone(), done });
        queued.map_err(|_| StoreError::new("the embedded store takes no more writes just now"))?;
        let outcome =
            timeout_at(commit.deadline, outcome).await.map_err(|_| StoreError::TIMEOUT)?;
        outcome.map_err(|_| StoreError::new("the embedded store's writer has stopped"))?
    }

    async fn scan(&self, cursor: Option<&str>, _: Instant) -> Result<Scanned> {
        let after = cursor.map(|cursor| AccountId::parse(cursor.as_bytes()).ok_or_else(bad_cursor));
        let after = after.transpose()?.map(|id| tables::span(&tables::prefix(Key::Account(id))));
        let all = tables::span(&[ACCOUNT]);
        let start = after.map_or(all.start, |after| after.end);
        self.reading(|transaction| {
            let mut accounts: Vec<AccountId> = Vec::new();
            for found in
                transaction.open_table(ROWS)?.range(start.as_slice()..all.end.as_slice())?
            {
                let id = found?.0.value().get(1..PREFIX_LEN).and_then(AccountId::parse);
                if id.as_ref() == accounts.last() {
                    continue;
                }
                if accounts.len() == SCAN_STEP {
                    return Ok(Scanned {
                        next: accounts.last().map(ToString::to_string),
                        accounts,
                    });
                }
                accounts.extend(id);
            }
            Ok(Scanned { accounts, next: None })
        })
    }

    async fn events(&self, after: Option<&str>, limit: usize, _: Instant) -> Result<EventPage> {
        let after = after.map(str::parse::<u64>).transpose().map_err(|_| bad_cursor())?;
        self.reading(|transaction| {
            let log = transaction.open_table(EVENTS)?;
            let first = log.first()?.map_or(1, |(number, _)| number.value());
            let last = log.last()?.map_or(0, |(number, _)| number.value());
            // A cursor past the end comes from a log that is no more.
            let known = after.filter(|after| (first.saturating_sub(1)..=last).contains(after));
            let (mut cursor, mut events) = (known.unwrap_or(0), Vec::new());
            for found in log.range(cursor.saturating_add(1)..)?.take(limit) {
                let (number, event) = found?;
                cursor = number.value();
                events
                    .extend(Event::decode(event.value()).map(|event| (cursor.to_string(), event)));
            }
            Ok(EventPage { events, cursor: cursor.to_string(), trimmed: known != after })
        })
    }

    async fn earlier_events(
        &self,
        before: Option<&str>,
        limit: usize,
        _: Instant,
    ) -> Result<Vec<(String, Event)>> {
        let before = before.map(str::parse::<u64>).transpose().map_err(|_| bad_cursor())?;
        self.reading(|transaction| {
            let (log, mut events) = (transaction.open_table(EVENTS)?, Vec::new());
            for found in log.range(0..before.unwrap_or(u64::MAX))?.rev().take(limit) {
                let (number, event) = found?;
                let cursor = number.value().to_string();
                events.extend(Event::decode(event.value()).map(|event| (cursor, event)));
            }
            Ok(events)
        })
    }

    async fn last_event(&self, _: Instant) -> Result<String> {
        self.reading(|transaction| {
            let log = transaction.open_table(EVENTS)?;
            Ok(log.last()?.map_or(0, |(number, _)| number.value()).to_string())
        })
    }
}

#[expect(clippy::disallowed_methods, reason = "this store's clock is the system's")]
fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond()
}

fn fault(cause: redb::Error) -> Error {
    // Once, and not for each call until the file is open again.
    if !matches!(cause, redb::Error::PreviousIo) {
        tracing::warn!(%cause, "the embedded store failed");
    }
    StoreError::caused("the embedded store failed", cause).into()
}

/// Waits for the thread, so that the file is free once the store is dropped.
struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}
