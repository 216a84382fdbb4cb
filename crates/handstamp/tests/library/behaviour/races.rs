use futures_util::FutureExt;
use futures_util::future::{join_all, try_join_all};
use handstamp::{Change, Error, Limit, Login, Reason, Result};

use super::App;
use crate::support::{Shortcuts, ended_as, eventually, refused};

cases![
    parallel_writes_of_26_keys_all_stay_and_a_removal_does_too,
    fifty_parallel_increments_and_updates_each_count_once,
    of_two_writes_with_one_version_one_conflicts,
    a_write_after_an_ending_elsewhere_is_told_so_and_revives_nothing,
    of_20_parallel_logins_under_a_limit_of_one_one_survives,
    no_login_outlives_the_ban_that_it_races,
    a_login_that_races_a_kick_works_exactly_if_it_is_listed,
    ten_parallel_rotations_leave_one_successor,
    a_flood_of_writes_does_not_starve_a_kick,
    a_kick_whose_caller_is_dropped_still_finishes,
];

async fn parallel_writes_of_26_keys_all_stay_and_a_removal_does_too(app: App) -> Result<()> {
    let pair = app.pair().await?;
    let token = pair[0].start(Login::new("alice").set("gone", &0)?).await?;
    let mut changes = vec![Change::new().remove("gone")];
    for key in 'a'..='z' {
        changes.push(Change::new().set(key, &1)?);
    }
    let writes = changes.into_iter().zip(pair.iter().cycle());
    pair[1].warm(&token).await?;
    try_join_all(writes.map(|(change, on)| on.write(&token, change))).await?;
    let expected: Vec<_> = ('a'..='z').map(|key| format!("\"{key}\":1")).collect();
    let session = pair[1].check(&token).await??;
    assert_eq!(session.data_json().unwrap().get(), format!("{{{}}}", expected.join(",")));
    Ok(())
}

async fn fifty_parallel_increments_and_updates_each_count_once(app: App) -> Result<()> {
    let pair = app.pair().await?;
    let token = pair[0].token("alice").await?;
    let writes = (0..50).map(|n| {
        let push = move |list: Option<Vec<usize>>| [list.unwrap_or_default(), vec![n]].concat();
        pair[n % 2].write(&token, Change::new().increment("count", 1).update("list", push))
    });
    try_join_all(writes).await?;
    let session = pair[1].check(&token).await??;
    let mut list: Vec<usize> = session.get("list")?.unwrap();
    list.sort_unstable();
    assert_eq!((session.get("count")?, list), (Some(50), (0..50).collect()));
    Ok(())
}

async fn of_two_writes_with_one_version_one_conflicts(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let token = a.token("alice").await?;
    for round in 0..20 {
        let session = a.check(&token).await??;
        assert_eq!(session.get("count")?.unwrap_or(0), round);
        let change = || Change::new().increment("count", 1).if_version(session.version());
        let (first, second) = tokio::join!(a.write(&token, change()), b.write(&token, change()));
        assert_ne!(first.is_ok(), second.is_ok());
        refused(first.and(second), "version_conflict", "");
    }
    Ok(())
}

async fn a_write_after_an_ending_elsewhere_is_told_so_and_revives_nothing(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    for reason in [Reason::LoggedOut, Reason::Kicked] {
        let token = a.token("alice").await?;
        a.warm(&token).await?;
        match reason {
            Reason::LoggedOut => b.logout(&token).await?,
            _ => drop(b.user("alice")?.kick().await?),
        }
        assert_eq!(ended_as(a.write(&token, Change::new().set("k", &1)?).await), reason);
        assert_eq!(ended_as(a.rotate(&token).await), reason);
        assert_eq!(ended_as(a.set_timeouts(&token, None, None).await), reason);
        assert!(b.all_accounts().await?.iter().all(|account| account.sessions.is_empty()));
    }
    Ok(())
}

async fn of_20_parallel_logins_under_a_limit_of_one_one_survives(app: App) -> Result<()> {
    let pair = app.pair().await?;
    let kinds = [("alice", Limit::evict(1), 20, 2), ("bob", Limit::refuse(1), 1, 10)];
    for (user, limit, admitted, rounds) in kinds {
        // The first round finds no record, and the others find one with no live session.
        for _ in 0..rounds {
            let logins = (0..20).map(|n| pair[n % 2].start(Login::new(user).limit(limit)));
            let outcomes = join_all(logins).await.into_iter();
            let passed =
                outcomes.filter(|outcome| !matches!(outcome, Err(Error::LimitReached { .. })));
            let tokens = passed.collect::<Result<Vec<_>>>()?;
            assert_eq!((tokens.len(), pair[0].working(&tokens).await?), (admitted, 1));
            assert_eq!(pair[1].user(user)?.kick().await?, 1);
        }
    }
    Ok(())
}

async fn no_login_outlives_the_ban_that_it_races(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let race = async |id: usize| {
        if id.is_multiple_of(2) {
            a.token(id).await?;
        }
        let user = b.user(id)?;
        let (ban, login) = tokio::join!(user.ban(None, None), a.token(id));
        match (ban?, login) {
            (_, Ok(token)) => assert_eq!(a.reason(&token).await?, Some(Reason::Banned)),
            (_, refusal) => refused(refusal, "banned", ""),
        }
        let account = user.info().await?;
        assert!(account.sessions.is_empty() && account.ban.is_some());
        Result::<()>::Ok(())
    };
    for batch in 0..20 {
        try_join_all((0..10).map(|n| race(batch * 10 + n))).await?;
    }
    Ok(())
}

async fn a_login_that_races_a_kick_works_exactly_if_it_is_listed(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let race = async |id: usize| {
        let user = b.user(id)?;
        for _ in 0..20 {
            let (_, issued) = tokio::try_join!(user.kick(), a.login(Login::new(id)))?;
            let listed = user.sessions().await?.iter().any(|one| one.id() == issued.session.id());
            assert_eq!(a.reason(&issued.token).await?, (!listed).then_some(Reason::Kicked));
        }
        Result::<()>::Ok(())
    };
    try_join_all((0..10).map(race)).await.map(drop)
}

async fn ten_parallel_rotations_leave_one_successor(app: App) -> Result<()> {
    let pair = app.pair().await?;
    let token = pair[0].start(Login::new("alice").set("cart", &[7])?).await?;
    let outcomes = join_all((0..10).map(|n| pair[n % 2].rotate(&token))).await;
    let (mut won, lost): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(Result::is_ok);
    assert_eq!(lost.into_iter().map(ended_as).collect::<Vec<_>>(), [Reason::Rotated; 9]);
    assert_eq!(pair[1].check(&won.remove(0)?.token).await??.get("cart")?, Some([7]));
    assert_eq!(pair[0].user("alice")?.sessions().await?.len(), 1);
    Ok(())
}

async fn a_flood_of_writes_does_not_starve_a_kick(app: App) -> Result<()> {
    let pair = app.pair().await?;
    let (token, alice) = (pair[0].token("alice").await?, pair[1].user("alice")?);
    let flood = async |n: usize| loop {
        if let error @ Err(_) = pair[n % 2].write(&token, Change::new().increment("n", 1)).await {
            return ended_as(error);
        }
    };
    let kick = async {
        let flowing = async || Ok(pair[0].check(&token).await??.get("n")? > Some(20));
        eventually("the flood", flowing).await?;
        alice.kick().await
    };
    let (reasons, kicked) = tokio::join!(join_all((0..8).map(flood)), kick);
    assert_eq!((reasons, kicked?), (vec![Reason::Kicked; 8], 1));
    Ok(())
}

async fn a_kick_whose_caller_is_dropped_still_finishes(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let token = a.token("alice").await?;
    b.warm(&token).await?;
    a.user("alice")?.kick().now_or_never();
    eventually("the listener", async || Ok(app.heard().len() == 2)).await?;
    assert_eq!(b.reason(&token).await?, Some(Reason::Kicked));
    assert_eq!(b.log().await?[1].reason, Some(Reason::Kicked));
    Ok(())
}
