//! The one thread that writes. Commits that wait together share a transaction and an fsync.

use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use redb::{Database, ReadableDatabase, ReadableTable, ReadableTableMetadata, Table};
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::file::File;
use super::tables::{self, EVENTS, PREFIX_LEN, ROWS};
use super::{fault, now};
use crate::account::{Expiry, Plan};
use crate::error::Result;
use crate::store::{Commit, Committed, Receipt, Scope};
use crate::time::Millis;

const MAX_BATCH: usize = 1024;
const PURGE_EVERY: Duration = Duration::from_millis(500);
const PURGE_ROWS: usize = 5000;

type Rows<'txn> = Table<'txn, &'static [u8], &'static [u8]>;

pub(super) struct Job {
    pub(super) commit: Arc<Commit>,
    pub(super) done: oneshot::Sender<Result<Committed>>,
}

/// Runs until every sender is gone.
pub(super) fn run(file: &File, jobs: &Receiver<Job>, max_events: u64) {
    let (mut purged_at, mut purge_from) = (Instant::now(), Vec::new());
    loop {
        match jobs.recv_timeout(PURGE_EVERY) {
            Ok(first) => {
                let batch = std::iter::once(first).chain(jobs.try_iter().take(MAX_BATCH));
                answer(file, batch.collect(), max_events);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        if purged_at.elapsed() >= PURGE_EVERY {
            if let Err(error) =
                file.recover().and_then(|()| file.with(|db| purge(db, &mut purge_from)))
            {
                tracing::warn!(%error, "cannot keep the embedded store in order");
            }
            purged_at = Instant::now();
        }
    }
}

fn answer(file: &File, batch: Vec<Job>, max_events: u64) {
    let answers: Vec<_> = match file.with(|db| write(db, &batch, max_events)) {
        Ok(outcomes) => outcomes.into_iter().map(Ok).collect(),
        Err(cause) => std::iter::repeat_n(fault(cause), batch.len()).map(Err).collect(),
    };
    for (job, answer) in batch.into_iter().zip(answers) {
        let _ = job.done.send(answer);
    }
}

fn write(db: &Database, batch: &[Job], max_events: u64) -> Result<Vec<Committed>, redb::Error> {
    let transaction = db.begin_write()?;
    let mut outcomes = Vec::with_capacity(batch.len());
    {
        let mut rows = transaction.open_table(ROWS)?;
        let mut events = transaction.open_table(EVENTS)?;
        let mut last_event = events.last()?.map_or(0, |(number, _)| number.value());
        for job in batch {
            let outcome = apply(&mut rows, job)?;
            if max_events > 0 && matches!(outcome, Committed::Applied(_)) {
                for event in &job.commit.plan.events {
                    last_event += 1;
                    events.insert(last_event, event.encode().as_slice())?;
                }
            }
            outcomes.push(outcome);
        }
        // In strides, which costs less than a little at every commit.
        if events.len()? > max_events + max_events / 64 {
            events.retain_in(..=last_event.saturating_sub(max_events), |_, _| false)?;
        }
    }
    if outcomes.iter().any(|outcome| matches!(outcome, Committed::Applied(_))) {
        transaction.commit()?;
    }
    Ok(outcomes)
}

fn apply(rows: &mut Rows<'_>, job: &Job) -> Result<Committed, redb::Error> {
    let Commit { key, plan, deadline, .. } = &*job.commit;
    let prefix = tables::prefix(*key);
    if Instant::now() >= *deadline || plan.void_at.is_some_and(|void_at| now() >= void_at) {
        return Ok(Committed::Conflict(None));
    }
    if plan.creates {
        let found = tables::read(rows, *key, Scope::Heads)?;
        if !found.values.is_empty() {
            return Ok(Committed::Conflict(Some(found)));
        }
    }
    for (field, expected) in &plan.guards {
        let found = rows.get(tables::row(&prefix, field).as_slice())?;
        if found.as_ref().map_or(&[][..], |found| found.value()) != expected {
            return Ok(Committed::Conflict(None));
        }
    }
    for (field, value) in &plan.writes {
        let row = tables::row(&prefix, field);
        match value {
            Some(value) => rows.insert(row.as_slice(), value.as_slice())?,
            None => rows.remove(row.as_slice())?,
        };
    }
    set_expiry(rows, &prefix, plan)?;
    Ok(Committed::Applied(Receipt::default()))
}

fn set_expiry(rows: &mut Rows<'_>, prefix: &[u8], plan: &Plan) -> Result<(), redb::Error> {
    let at = match plan.expiry {
        Expiry::At(at) => Some(at),
        Expiry::NotBefore(at) => expiry(rows, prefix)?.map(|current| current.max(at)),
        Expiry::Never => None,
    };
    match at {
        Some(at) => rows.insert(prefix, at.to_be_bytes().as_slice())?,
        None => rows.remove(prefix)?,
    };
    Ok(())
}

fn expiry(rows: &Rows<'_>, prefix: &[u8]) -> Result<Option<Millis>, redb::Error> {
    Ok(rows.get(prefix)?.and_then(|at| moment(at.value())))
}

fn moment(stored: &[u8]) -> Option<Millis> {
    stored.try_into().ok().map(Millis::from_be_bytes)
}

/// Walks on through the rows, and removes the expired records that it meets.
fn purge(db: &Database, from: &mut Vec<u8>) -> Result<(), redb::Error> {
    let (now, mut expired) = (now(), Vec::new());
    let start = std::mem::take(from);
    let rows = db.begin_read()?.open_table(ROWS)?;
    for (seen, found) in rows.range(start.as_slice()..)?.enumerate() {
        let (row, value) = found?;
        if seen == PURGE_ROWS {
            *from = row.value().to_vec();
            break;
        }
        if row.value().len() == PREFIX_LEN && moment(value.value()).is_some_and(|at| at <= now) {
            expired.push(tables::span(row.value()));
        }
    }
    if expired.is_empty() {
        return Ok(());
    }
    let transaction = db.begin_write()?;
    let mut rows = transaction.open_table(ROWS)?;
    for Range { start, end } in expired {
        rows.retain_in(start.as_slice()..end.as_slice(), |_, _| false)?;
    }
    drop(rows);
    Ok(transaction.commit()?)
}
