//! A short-lived record that proves that the store takes writes.

use super::fields::{Field, Fields};
use super::plan::{Context, Decision, Expiry, Plan};
use crate::text::Digest;
use crate::time::Millis;

const KEEP: Millis = 5000;

pub(crate) fn write(mark: Digest, cx: &Context) -> Decision<()> {
    let writes = [(field(), Some(mark.as_bytes().to_vec()))].into();
    let expiry = Expiry::At(cx.now.saturating_add(KEEP));
    Decision::Commit(Plan { writes, expiry, grows: true, ..Plan::default() }, ())
}

pub(crate) fn holds(fields: &Fields, mark: Digest) -> bool {
    fields.get(&field()) == Some(mark.as_bytes())
}

fn field() -> Field {
    Field::Named("trial".to_owned())
}
