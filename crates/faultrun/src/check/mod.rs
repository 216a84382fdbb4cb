//! The checker: a pure function from a history to the promises that it breaks.
//!
//! A rule objects only to what no order of overlapping calls could explain. Each account is judged
//! alone, and the workload keeps accounts short-lived, so the cost grows with the history's length.

mod account;
mod causes;
mod data;
mod ended;
mod judge;
mod limits;
mod service;

use std::collections::BTreeMap;

use self::account::Account;
use self::judge::Judge;
pub use self::judge::{Loss, Promise, Verdict, Violation};
pub(crate) use self::service::{first_good_check, has_recovered};
use crate::clock::Micros;
use crate::history::History;

/// `slack` is how far past its deadline a call may run on a busy machine.
pub fn check(history: &History, slack: Micros) -> Verdict<'_> {
    let mut judge = Judge::new(history);
    let mut by_user = BTreeMap::<_, Vec<_>>::new();
    for operation in &history.operations {
        by_user.entry(operation.user).or_default().push(operation);
    }
    for (user, operations) in by_user {
        let account = Account::new(user, &operations);
        for session in account.sessions.values() {
            ended::check_session(&account, session, &mut judge);
            causes::check_session(&account, session, &mut judge);
            data::check_session(session, &mut judge);
        }
        ended::check_bans(&account, &mut judge);
        causes::check_bans(&account, &mut judge);
        limits::check(&account, &mut judge);
    }
    service::check(history, slack, &mut judge);
    judge.verdict()
}
