//! The event log: one capped stream.

use std::borrow::Cow;
use std::collections::HashMap;

use redis::Value;
use tokio::time::Instant;

use super::fault::{Fault, reply};
use super::send::Delivery;
use super::{Redis, scripts};
use crate::account::event::Event;
use crate::error::Result;
use crate::store::{EventPage, bad_cursor};

/// The cursor of a log that has had no event yet.
const START: &str = "0-0";

type Entry = (String, HashMap<String, Vec<u8>>);

impl Redis {
    /// For Cluster. Elsewhere the commit appends its own events.
    pub(super) async fn append_events(&self, events: &[Event], deadline: Instant) {
        if events.is_empty() || self.calls.max_events == 0 {
            return;
        }
        let (key, mut call) = (self.names.events.as_bytes(), scripts::APPEND.call(1));
        call.arg(1)
            .arg(key)
            .arg(self.calls.max_events)
            .arg(events.iter().map(Event::encode).collect::<Vec<_>>());
        let sent = self.layout.send(key, |_| Cow::Borrowed(&call), Delivery::Once, deadline).await;
        if let Err(fault) = sent.and_then(|answer| reply::<i64>(answer.value)) {
            tracing::warn!(%fault, lost = events.len(), "cannot log events");
        }
    }

    pub(super) async fn read_events(
        &self,
        after: Option<&str>,
        limit: usize,
        deadline: Instant,
    ) -> Result<EventPage> {
        after.map(check_cursor).transpose()?;
        // From the cursor's own entry: if that is gone, later ones may be too.
        let from = after.unwrap_or(START);
        let mut entries = self.entries("XRANGE", [from, "+"], limit + 1, deadline).await?;
        let resumes = entries.first().is_some_and(|(id, _)| id == from);
        let trimmed = match after {
            None => false,
            Some(START) => !entries.is_empty() && self.has_trimmed(deadline).await?,
            Some(_) => !resumes,
        };
        entries.drain(..usize::from(resumes));
        entries.truncate(limit);
        let fallback = if resumes { from } else { START };
        let cursor = match entries.last() {
            Some((id, _)) => id.clone(),
            // Nothing follows an entry that a failover lost: go on from the log's real end.
            None if trimmed => self.newest_event(deadline).await?,
            None => fallback.to_owned(),
        };
        Ok(EventPage { events: entries.into_iter().filter_map(decode).collect(), cursor, trimmed })
    }

    pub(super) async fn read_earlier_events(
        &self,
        before: Option<&str>,
        limit: usize,
        deadline: Instant,
    ) -> Result<Vec<(String, Event)>> {
        before.map(check_cursor).transpose()?;
        // Redis refuses an exclusive bound at the log's start, so the cursor's entry is read too.
        let range = [before.unwrap_or("+"), "-"];
        let entries = self.entries("XREVRANGE", range, limit + 1, deadline).await?.into_iter();
        let earlier = entries.filter(|(id, _)| Some(id.as_str()) != before);
        Ok(earlier.filter_map(decode).take(limit).collect())
    }

    pub(super) async fn newest_event(&self, deadline: Instant) -> Result<String, Fault> {
        let last = self.entries("XREVRANGE", ["+", "-"], 1, deadline).await?.pop();
        Ok(last.map_or_else(|| START.to_owned(), |(id, _)| id))
    }

    async fn entries(
        &self,
        name: &str,
        range: [&str; 2],
        count: usize,
        deadline: Instant,
    ) -> Result<Vec<Entry>, Fault> {
        let (key, mut command) = (self.names.events.as_bytes(), redis::cmd(name));
        command.arg(key).arg(&range).arg("COUNT").arg(count);
        let entries: Vec<Value> = reply(self.layout.query(key, &command, deadline).await?)?;
        entries.into_iter().map(reply).collect()
    }

    async fn has_trimmed(&self, deadline: Instant) -> Result<bool, Fault> {
        let (key, mut command) = (self.names.events.as_bytes(), redis::cmd("XINFO"));
        command.arg("STREAM").arg(key);
        let info: HashMap<String, Value> =
            reply(self.layout.query(key, &command, deadline).await?)?;
        Ok(info.get("entries-added") != info.get("length"))
    }
}

fn check_cursor(id: &str) -> Result<()> {
    let number = |part: &str| part.parse::<u64>().is_ok_and(|number| number.to_string() == part);
    let valid = id.split_once('-').is_some_and(|(a, b)| number(a) && number(b));
    if valid { Ok(()) } else { Err(bad_cursor()) }
}

fn decode((id, fields): Entry) -> Option<(String, Event)> {
    Some((id, Event::decode(fields.get("event")?)?))
}
