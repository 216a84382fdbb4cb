//! The login throttle's record: one count, for a window that opens with the first attempt.

use serde::{Deserialize, Serialize};

use super::fields::{Field, Fields};
use super::plan::{Context, Decision, Expiry, Plan};
use super::record::{decode, encode};
use crate::error::{Error, Result};
use crate::time::{Millis, duration};

#[derive(Serialize, Deserialize)]
struct Window {
    count: u32,
    until: Millis,
}

pub(crate) fn count(
    fields: &Fields,
    (max, span): (u32, Millis),
    cx: &Context,
) -> Result<Decision<()>> {
    let fresh = Window { count: 0, until: cx.now.saturating_add(span) };
    let Window { count, until } = open(fields, cx).unwrap_or(fresh);
    if count >= max {
        let retry_after = duration(until - cx.now);
        return Err(Error::Throttled { what: "login attempts", retry_after });
    }
    let plan = store(fields, &Window { count: count + 1, until });
    Ok(Decision::Commit(Plan { grows: true, ..plan }, ()))
}

/// Takes back up to `attempts`.
pub(crate) fn forgive(fields: &Fields, attempts: u32, cx: &Context) -> Decision<()> {
    open(fields, cx).map_or(Decision::Done(()), |Window { count, until }| {
        let count = count.saturating_sub(attempts);
        Decision::Commit(store(fields, &Window { count, until }), ())
    })
}

fn open(fields: &Fields, cx: &Context) -> Option<Window> {
    decode::<Window>(fields.get(&field())).filter(|open| open.count > 0 && cx.now < open.until)
}

fn store(fields: &Fields, window: &Window) -> Plan {
    let mut plan = Plan { expiry: Expiry::At(window.until), ..Plan::default() };
    plan.guard(fields, field());
    plan.writes.insert(field(), Some(encode(window)));
    plan
}

fn field() -> Field {
    Field::Named("attempts".to_owned())
}
