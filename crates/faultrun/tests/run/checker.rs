//! Times are in milliseconds. A primary fails at 10,000, and is replaced at 12,000.

use faultrun::Promise::{self, *};
use faultrun::clock::MILLISECOND;
use faultrun::history::Call::{self, *};
use faultrun::history::Outcome::{self, *};
use faultrun::history::{Data, History, INSTANCES, Operation, Strike, Ticket, User};
use faultrun::{Fault, Loss, check};
use handstamp::Reason;

/// Under a limit of one.
const USER: User = 0;
const A: Ticket = Ticket { session: 1, token: 1 };
const B: Ticket = Ticket { session: 2, token: 2 };
const UNKNOWN: Outcome = NoSession(Reason::Unknown);
const KICKED: Outcome = NoSession(Reason::Kicked);

/// When it began, and it takes 10 ms.
type Step = (i64, Call, Outcome);

fn issued(ticket: Ticket, replaced: &[u64]) -> Outcome {
    Issued { ticket, replaced: replaced.to_vec() }
}

fn valid(count: usize, keys: &[u32]) -> Outcome {
    Valid { data: Data { count, keys: keys.to_vec() }, from_memory: false }
}

fn judge_sparing(spared: &[User], steps: &[Step]) -> (Vec<Promise>, Vec<Loss>) {
    let operation = |instance, user, (at, call, outcome): Step| {
        let (began, ended) = (at * MILLISECOND, (at + 10) * MILLISECOND);
        Operation { instance, user, call, outcome, began, ended }
    };
    let recovery = (0..INSTANCES).flat_map(|instance| {
        let steps = [(12_100, Check(A), UNKNOWN), (12_100, KickAll, Done)];
        steps.map(|step| operation(instance, USER + 1, step))
    });
    let login = (0, Login, issued(A, &[]));
    let steps = [login].into_iter().chain(steps.iter().cloned());
    let (began, restored) = (10_000 * MILLISECOND, 12_000 * MILLISECOND);
    let history = History {
        operations: steps.map(|step| operation(0, USER, step)).chain(recovery).collect(),
        strikes: vec![Strike {
            fault: Fault::CrashPrimary,
            began,
            restored,
            ended: 2 * restored,
            frozen: None,
            failover: Some(began..=restored),
            spared: spared.iter().copied().collect(),
        }],
        ..History::default()
    };
    let verdict = check(&history, 0);
    let mut broken: Vec<_> = verdict.violations.iter().map(|one| one.promise).collect();
    broken.sort();
    broken.dedup();
    (broken, verdict.losses.into_keys().collect())
}

/// The promises broken and the losses allowed, when these steps follow the login of `A`.
fn judge(steps: &[Step]) -> (Vec<Promise>, Vec<Loss>) {
    judge_sparing(&[], steps)
}

#[test]
fn a_check_may_succeed_until_the_kick_returns() {
    let check_at = |at| judge(&[(100, KickAll, Done), (at, Check(A), valid(0, &[]))]).0;
    assert_eq!(check_at(109), []);
    assert_eq!(check_at(111), [EndedIsFinal]);
}

#[test]
fn a_failover_may_undo_no_acknowledged_ending() {
    let endings = [
        (KickAll, Done),
        (KickSession(A), Done),
        (Logout(A), Done),
        (Ban, Done),
        (Login, issued(B, &[1])),
    ];
    for (call, outcome) in endings {
        let steps = [(9990, call, outcome), (12_500, Check(A), valid(0, &[]))];
        assert_eq!(judge(&steps), (vec![EndedIsFinal], vec![]), "{call:?}");
    }
}

#[test]
fn a_failover_may_not_lift_a_ban_but_may_lose_an_unban() {
    assert_eq!(judge(&[(9990, Ban, Done), (12_500, Login, issued(B, &[]))]).0, [EndedIsFinal]);
    let unban_at = |at| judge(&[(100, Ban, Done), (at, Unban, Done), (12_500, Login, Banned)]);
    assert_eq!(unban_at(9990), (vec![], vec![Loss::Unban]));
    assert_eq!(unban_at(9000).0, [CannotTellIsNotLoggedOut]);
}

#[test]
fn a_failover_may_undo_an_unconfirmed_kick() {
    let kick_at = |at| {
        judge(&[
            (at, KickAll, Unconfirmed),
            (at + 20, Check(A), KICKED),
            (12_500, Check(A), valid(0, &[])),
        ])
    };
    assert_eq!(kick_at(9900), (vec![], vec![Loss::UnacknowledgedEnding]));
    assert_eq!(kick_at(100).0, [CannotTellIsNotLoggedOut]);
}

#[test]
fn a_write_may_be_lost_only_in_a_failover_of_its_own_primary() {
    let steps = |at| [(at, Write(A, 7), valid(1, &[7])), (20_000, Check(A), valid(0, &[]))];
    assert_eq!(judge(&steps(9990)), (vec![], vec![Loss::Write]));
    assert_eq!(judge(&steps(9000)).0, [NoLostUpdate]);
    assert_eq!(judge(&steps(13_500)).0, [NoLostUpdate]);
    assert_eq!(judge_sparing(&[USER], &steps(9990)).0, [NoLostUpdate]);
}

#[test]
fn a_failover_may_lose_a_login_only_if_it_replaced_nothing() {
    let lost = |replaced| {
        judge(&[
            (100, KickAll, Done),
            (9990, Login, issued(B, replaced)),
            (12_500, Check(B), UNKNOWN),
        ])
    };
    assert_eq!(lost(&[]), (vec![], vec![Loss::Login]));
    assert_eq!(lost(&[9]).0, [CannotTellIsNotLoggedOut]);
}

#[test]
fn a_rotated_token_may_return_only_in_a_failover() {
    let rotated = issued(Ticket { token: 3, ..A }, &[]);
    let rotate_at =
        |at| judge(&[(at, Rotate(A), rotated.clone()), (12_500, Check(A), valid(0, &[]))]);
    assert_eq!(rotate_at(9990), (vec![], vec![Loss::Rotation]));
    assert_eq!(rotate_at(100).0, [EndedIsFinal]);
}

#[test]
fn a_failed_write_may_take_effect_once_but_not_twice() {
    let then = |data| judge(&[(100, Write(A, 7), Unavailable), (5000, Check(A), data)]).0;
    assert_eq!(then(valid(0, &[])), []);
    assert_eq!(then(valid(1, &[7])), []);
    assert_eq!(then(valid(2, &[7])), [NoLostUpdate]);
    assert_eq!(then(valid(1, &[8])), [NoLostUpdate]);
}

#[test]
fn two_racing_logins_may_not_both_survive_a_limit_of_one() {
    let both = [
        (5, Login, issued(B, &[])),
        (100, Check(A), valid(0, &[])),
        (100, Check(B), valid(0, &[])),
    ];
    assert_eq!(judge(&both).0, [LimitsHold]);
}

#[test]
fn a_token_that_works_later_must_have_been_listed() {
    let steps = [(100, KickAll, Unavailable), (200, List, Listed(vec![]))];
    assert_eq!(judge(&steps).0, []);
    let works = (5000, Check(A), valid(0, &[]));
    assert_eq!(judge(&[&steps[..], &[works]].concat()).0, [EverySessionIsListed]);
}

#[test]
fn an_error_of_another_kind_breaks_promise_5() {
    assert_eq!(judge(&[(100, List, Unexpected("no".into()))]).0, [CannotTellIsNotLoggedOut]);
}
