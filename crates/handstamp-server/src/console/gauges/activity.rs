//! The last hour's logins and endings on all instances, counted from the event log.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use handstamp::{Event, EventKind, Reason, Result, Sessions, Timestamp};
use tokio::time::sleep;

use super::MINUTES;

const PAGE: usize = 1000;
const MAX_EVENTS: usize = 200_000;
/// Leaves the store to its other work.
const BETWEEN_PAGES: Duration = Duration::from_millis(5);

#[derive(Clone, Default)]
pub struct Activity {
    /// By minutes since 1970.
    minutes: BTreeMap<i64, Minute>,
    /// The cursor of the newest event that was counted.
    newest: Option<String>,
    /// Events before this time are out of reach.
    reach: Option<Timestamp>,
    as_of: Timestamp,
}

#[derive(Clone, Default)]
pub struct Minute {
    pub logins: u64,
    pub endings: HashMap<Reason, u64>,
}

impl Activity {
    /// Reads the log backwards, until it meets what was counted already or leaves the hour.
    pub async fn caught_up(self, sessions: &Sessions) -> Result<Self> {
        let mut fresh = Self { as_of: sessions.inspect().now().await?, ..Self::default() };
        let (mut before, mut read) = (None::<(String, Event)>, 0);
        while read < MAX_EVENTS {
            let cursor = before.as_ref().map(|(cursor, _)| cursor.as_str());
            let mut page = sessions.inspect().earlier_events(cursor, PAGE).await?;
            if page.is_empty() {
                break;
            }
            for (cursor, event) in &page {
                fresh.newest.get_or_insert_with(|| cursor.clone());
                if self.newest.as_ref() == Some(cursor) {
                    return Ok(fresh.on_top_of(self));
                }
                fresh.count(event);
            }
            // An expiry bears its deadline, so one old event does not show that the rest are old.
            if page.iter().all(|(_, event)| !fresh.covers(minute(event.at))) {
                return Ok(fresh);
            }
            read += page.len();
            before = page.pop();
            sleep(BETWEEN_PAGES).await;
        }
        // A log that is not full has lost nothing.
        let cut_short = read >= sessions.settings().max_events.min(MAX_EVENTS);
        Ok(Self { reach: before.filter(|_| cut_short).map(|(_, event)| event.at), ..fresh })
    }

    /// One figure for each minute of the hour, oldest first.
    pub fn series(&self, figure: impl Fn(&Minute) -> u64) -> Vec<Option<u64>> {
        let minutes = (0..MINUTES as i64).rev().map(|age| minute(self.as_of) - age);
        minutes.map(|minute| self.minutes.get(&minute).map(&figure)).collect()
    }

    /// Where the counts begin, if that is within the hour.
    pub fn reach(&self) -> Option<Timestamp> {
        self.reach.filter(|at| self.covers(minute(*at)))
    }

    fn count(&mut self, event: &Event) {
        if !self.covers(minute(event.at)) {
            return;
        }
        let counts = self.minutes.entry(minute(event.at)).or_default();
        match (event.kind, event.reason) {
            (EventKind::SessionStarted, _) => counts.logins += 1,
            (EventKind::SessionEnded, Some(reason)) => {
                *counts.endings.entry(reason).or_default() += 1;
            }
            _ => {}
        }
    }

    fn on_top_of(mut self, mut earlier: Self) -> Self {
        earlier.minutes.retain(|minute, _| self.covers(*minute));
        for (minute, Minute { logins, endings }) in earlier.minutes {
            let counts = self.minutes.entry(minute).or_default();
            counts.logins += logins;
            for (reason, ended) in endings {
                *counts.endings.entry(reason).or_default() += ended;
            }
        }
        Self { reach: earlier.reach, ..self }
    }

    fn covers(&self, other: i64) -> bool {
        minute(self.as_of) - other < MINUTES as i64
    }
}

fn minute(at: Timestamp) -> i64 {
    at.as_second().div_euclid(60)
}
