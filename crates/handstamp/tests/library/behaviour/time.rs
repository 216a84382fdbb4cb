use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::try_join_all;
use handstamp::{Change, Error, IdleTimeout, Limit, Login, Reason, Result, SessionInfo, Settings};
use tokio::time::{sleep, timeout};

use super::App;
use crate::support::{SLACK, Shortcuts, ended_as, eventually, patient, pause, secs};

cases![
    a_session_in_use_outlives_its_idle_timeout_and_can_be_kicked,
    passive_checks_look_ups_and_watchers_are_not_activity,
    constant_use_and_rotation_do_not_stretch_the_lifetime,
    fixed_expiry_ignores_idleness,
    a_short_login_does_not_cut_a_remembered_one_short,
    an_expired_session_takes_no_place_under_a_limit,
    a_write_around_the_deadline_succeeds_or_is_told_of_the_end,
    a_renewal_is_stored_only_after_a_thirtieth_of_the_idle_timeout,
    new_timeouts_hold_on_every_instance,
    jitter_only_shortens_by_five_percent_or_300_s,
];

fn life(session: &SessionInfo) -> Duration {
    session.expires_at().duration_since(session.created_at()).unsigned_abs()
}

async fn a_session_in_use_outlives_its_idle_timeout_and_can_be_kicked(app: App) -> Result<()> {
    let pair = app.pair().await?;
    let token = pair[0].start(Login::new("alice").idle_timeout(secs(2))).await?;
    for read in 0..16 {
        pause(500).await;
        pair[read % 2].check(&token).await??;
    }
    assert_eq!(pair[0].user("alice")?.kick().await?, 1);
    assert_eq!(pair[1].reason(&token).await?, Some(Reason::Kicked));
    Ok(())
}

async fn passive_checks_look_ups_and_watchers_are_not_activity(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let issued = a.login(Login::new("alice").idle_timeout(secs(2))).await?;
    let watcher = tokio::spawn(b.ended(&issued.token));
    while b.inspect().now().await? < issued.session.expires_at() {
        b.reason(&issued.token).await?;
        b.user("alice")?.session(issued.session.id()).await?.ok();
        pause(50).await;
    }
    let none = b.check(&issued.token).await?.unwrap_err();
    assert_eq!((none.reason, none.at), (Reason::Idle, Some(issued.session.created_at() + secs(2))));
    assert_eq!(timeout(secs(1) + SLACK, watcher).await.unwrap().unwrap(), none);
    Ok(())
}

async fn constant_use_and_rotation_do_not_stretch_the_lifetime(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let first = a.login(Login::new("alice").idle_timeout(secs(2)).lifetime(secs(5))).await?;
    let (began, token) = (first.session.created_at(), b.rotate(&first.token).await?.token);
    let none = loop {
        let asked = a.inspect().now().await?;
        match a.check(&token).await? {
            Ok(_) => assert!(asked < began + secs(5)),
            Err(none) => break none,
        }
        pause(200).await;
    };
    assert_eq!(none.reason, Reason::Expired);
    assert!((began + secs(4)..=began + secs(5)).contains(&none.at.unwrap()));
    Ok(())
}

async fn fixed_expiry_ignores_idleness(app: App) -> Result<()> {
    let [a, b] = app.pair_with(Settings { idle_timeout: secs(1).into(), ..patient() }).await?;
    let issued = a.login(Login::new("alice").idle_timeout(IdleTimeout::Never)).await?;
    pause(1500).await;
    assert_eq!(b.check(&issued.token).await??.expires_at(), issued.session.expires_at());
    Ok(())
}

async fn a_short_login_does_not_cut_a_remembered_one_short(app: App) -> Result<()> {
    let settings = Settings { remember_lifetime: secs(60), lifetime: secs(2), ..patient() };
    let [a, b] = app.pair_with(settings).await?;
    let long = a.start(Login::new("alice").remember(true)).await?;
    let short = b.login(Login::new("alice")).await?;
    pause(4000).await;
    assert!(a.check(&long).await??.is_remembered() && !short.session.is_remembered());
    assert_eq!(a.reason(&short.token).await?, Some(Reason::Expired));
    assert_eq!(b.user("alice")?.kick().await?, 1);
    Ok(())
}

async fn an_expired_session_takes_no_place_under_a_limit(app: App) -> Result<()> {
    let [a, b] = app.pair_with(Settings { limit: Limit::evict(2), ..patient() }).await?;
    let live = a.token("alice").await?;
    let expired = a.start(Login::new("alice").idle_timeout(secs(1))).await?;
    pause(1200).await;
    b.token("alice").await?;
    assert_eq!((a.reason(&live).await?, a.reason(&expired).await?), (None, Some(Reason::Idle)));
    Ok(())
}

async fn a_write_around_the_deadline_succeeds_or_is_told_of_the_end(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let write_at = async |offset: u64| {
        let issued = a.login(Login::new(offset).lifetime(secs(2))).await?;
        let left = issued.session.expires_at().duration_since(a.inspect().now().await?);
        let left = Duration::try_from(left).unwrap_or_default() + Duration::from_millis(offset);
        sleep(left.saturating_sub(Duration::from_millis(15))).await;
        match b.write(&issued.token, Change::new().increment("n", 1)).await {
            Err(Error::NoSession(none)) => assert_eq!(none.reason, Reason::Expired),
            written => assert_eq!(written?.expires_at(), issued.session.expires_at()),
        }
        pause(200).await;
        assert_eq!(ended_as(b.write(&issued.token, Change::new()).await), Reason::Expired);
        assert!(a.user(offset)?.sessions().await?.is_empty());
        Result::<()>::Ok(())
    };
    try_join_all((0..30).map(write_at)).await.map(drop)
}

async fn a_renewal_is_stored_only_after_a_thirtieth_of_the_idle_timeout(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let rare = a.login(Login::new("alice")).await?;
    let soon = a.login(Login::new("bob").idle_timeout(secs(30))).await?;
    pause(1100).await;
    a.check(&rare.token).await??;
    a.check(&soon.token).await??;
    let stored = async |user| Result::<_>::Ok(b.user(user)?.sessions().await?[0].expires_at());
    let renewed = async || Ok(stored("bob").await? > soon.session.expires_at() + secs(1));
    eventually("the renewal", renewed).await?;
    assert_eq!(stored("alice").await?, rare.session.expires_at());
    Ok(())
}

async fn new_timeouts_hold_on_every_instance(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let token = a.token("alice").await?;
    b.warm(&token).await?;
    a.set_timeouts(&token, Some(IdleTimeout::Never), Some(secs(200_000))).await?;
    assert_eq!(life(&b.check(&token).await??), secs(200_000));
    let watcher = tokio::spawn(b.ended(&token));
    pause(200).await;
    a.set_timeouts(&token, Some(secs(1).into()), None).await?;
    assert_eq!(timeout(secs(2) + SLACK, watcher).await.unwrap().unwrap().reason, Reason::Idle);
    Ok(())
}

async fn jitter_only_shortens_by_five_percent_or_300_s(app: App) -> Result<()> {
    let [a, _] = app.pair().await?;
    for (lifetime, shortest) in [(1000, 950), (86_400, 86_100)] {
        let login =
            |user| Login::new(user).idle_timeout(IdleTimeout::Never).lifetime(secs(lifetime));
        let issued = try_join_all((0..20).map(|user| a.login(login(user)))).await?;
        let lives: BTreeSet<_> = issued.iter().map(|one| life(&one.session)).collect();
        assert!(lives.len() > 15, "{lives:?}");
        assert!(lives.iter().all(|life| (secs(shortest)..=secs(lifetime)).contains(life)));
    }
    Ok(())
}
