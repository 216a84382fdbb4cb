//! Promise 5: a fault shows as "unavailable" or "unconfirmed" in time, and service returns.

use super::judge::{Judge, Promise::CannotTellIsNotLoggedOut};
use crate::clock::Micros;
use crate::history::{Call, DEADLINE, History, INSTANCES, LEASE, Operation, Outcome, Strike};

pub(super) fn check<'a>(history: &'a History, slack: Micros, judge: &mut Judge<'a>) {
    for operation in &history.operations {
        if matches!(operation.outcome, Outcome::Unexpected(_)) {
            judge.object(
                CannotTellIsNotLoggedOut,
                "a call failed with another error",
                &[operation],
            );
        }
        let late_by = operation.ended - operation.began - time_allowed(operation.call) - slack;
        if late_by > 0 && late_by > time_frozen(history, operation) {
            judge.object(CannotTellIsNotLoggedOut, "a call ran past its deadline", &[operation]);
        }
    }
    for strike in history.strikes.iter().filter(|one| !has_recovered(one, &history.operations)) {
        judge.object_at(CannotTellIsNotLoggedOut, "service did not return", strike.restored);
    }
}

/// Whether every instance has checked and written through Redis since the fault.
pub(crate) fn has_recovered(strike: &Strike, operations: &[Operation]) -> bool {
    (0..INSTANCES).all(|instance| {
        let mut served = served(strike, instance, operations);
        served.clone().any(|call| matches!(call.call, Call::Check(_)))
            && served.any(|call| !call.call.is_read() && call.is_acknowledged())
    })
}

/// The time from Redis's return until the slowest instance had a check answered by it.
pub(crate) fn first_good_check(strike: &Strike, operations: &[Operation]) -> Option<Micros> {
    let first = |instance| {
        let mut served = served(strike, instance, operations);
        Some(served.find(|call| matches!(call.call, Call::Check(_)))?.ended - strike.restored)
    };
    (0..INSTANCES).map(first).try_fold(0, |slowest, time| Some(time?.max(slowest)))
}

/// Calls that Redis answered, for users whom the fault touched, between its end and the next.
fn served<'a>(
    strike: &'a Strike,
    instance: usize,
    operations: &'a [Operation],
) -> impl Iterator<Item = &'a Operation> + Clone {
    operations.iter().filter(move |call| {
        (strike.restored..=strike.ended).contains(&call.began)
            && call.instance == instance
            && !call.is_in_doubt()
            && !call.is_from_memory()
            && !strike.spared.contains(&call.user)
    })
}

fn time_allowed(call: Call) -> Micros {
    match call {
        Call::Check(_) | Call::List => DEADLINE,
        // It asks for the eviction policy afterwards.
        Call::Ban => 2 * DEADLINE + LEASE,
        _ => DEADLINE + LEASE,
    }
}

fn time_frozen(history: &History, call: &Operation) -> Micros {
    let freezes = history.strikes.iter().filter(|strike| strike.frozen == Some(call.instance));
    freezes.map(|one| (one.restored.min(call.ended) - one.began.max(call.began)).max(0)).sum()
}
