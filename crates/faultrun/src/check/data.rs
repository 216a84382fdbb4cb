//! Promise 4: an acknowledged write takes effect exactly once, and any other at most once.
//!
//! Each write sets a key of its own and adds one to a count. So the keys tell which writes took
//! effect, and the count tells how often.

use std::collections::BTreeMap;

use super::account::Session;
use super::judge::{Judge, Promise::NoLostUpdate};
use crate::history::{Call, Operation, Outcome};

pub(super) fn check_session<'a>(session: &Session<'a>, judge: &mut Judge<'a>) {
    let write = |&call: &&'a Operation| match call.call {
        Call::Write(_, key) => Some((key, call)),
        _ => None,
    };
    let writes: BTreeMap<u32, &Operation> = session.calls.iter().filter_map(write).collect();
    for &witness in &session.calls {
        let Outcome::Valid { data, .. } = &witness.outcome else { continue };
        if data.count != data.keys.len() {
            judge.object(NoLostUpdate, "the count differs from the number of writes", &[witness]);
        }
        let is_possible = |key| {
            writes.get(key).is_some_and(|write| {
                write.began <= witness.ended && (!write.is_refused() || judge.is_at_risk(write))
            })
        };
        if !data.keys.iter().all(is_possible) {
            judge.object(
                NoLostUpdate,
                "the data has a write that was refused or never made",
                &[witness],
            );
        }
        let missing = writes.iter().find(|(key, write)| {
            write.is_acknowledged()
                && write.ended < witness.began
                && data.keys.binary_search(key).is_err()
                && !judge.allows_loss(write, witness)
        });
        if let Some((_, write)) = missing {
            judge.object(NoLostUpdate, "an acknowledged write is missing", &[write, witness]);
        }
    }
}
