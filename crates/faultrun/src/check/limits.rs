//! Promise 3: a user never has more sessions than the limit.

use super::account::{Account, Session};
use super::judge::{Judge, Promise::LimitsHold};

pub(super) fn check<'a>(account: &Account<'a>, judge: &mut Judge<'a>) {
    for (list, listed) in &account.lists {
        if listed.len() > account.limit.max {
            judge.object(LimitsHold, "a list had more sessions than the limit", &[list]);
        }
    }
    // A session is surely alive from its login's return until its last use begins.
    for moment in account.sessions.values().map(|session| session.login.ended) {
        let span = |session: &Session<'a>| {
            let last_use = session.last_use.filter(|last| moment < last.began)?;
            (session.login.ended <= moment).then_some([session.login, last_use])
        };
        let alive: Vec<_> = account.sessions.values().filter_map(span).collect();
        let Some(witness) = alive.iter().map(|[_, last]| *last).max_by_key(|last| last.began)
        else {
            continue;
        };
        // A login that a failover lost leaves its place to another.
        if alive.len() > account.limit.max
            && !alive
                .iter()
                .any(|[login, last]| judge.is_at_risk(last) && judge.allows_loss(login, witness))
        {
            judge.object(LimitsHold, "more sessions than the limit worked", alive.as_flattened());
        }
    }
}
