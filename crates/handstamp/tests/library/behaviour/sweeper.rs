use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use handstamp::{EventKind, Login, Reason, Result, Sessions};

use super::App;
use crate::support::{Shortcuts, eventually, pause, secs};

cases![
    racing_sweeps_and_kicks_give_each_expired_session_one_event,
    a_sweep_clears_a_lapsed_ban_and_counts_who_is_online,
    one_instance_sweeps_and_another_takes_over_when_it_stops,
];

async fn racing_sweeps_and_kicks_give_each_expired_session_one_event(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let logins = (0..20).map(|n| match Login::new(n / 2) {
        login if n % 2 == 0 => a.login(login.idle_timeout(secs(1))),
        login => a.login(login.lifetime(secs(1))),
    });
    let issued = try_join_all(logins).await?;
    pause(1200).await;
    assert_eq!(tokio::try_join!(a.sweep(), b.sweep(), b.kick_users(0..5, None))?.2.ended, 0);
    a.sweep().await?;
    let log = b.log().await?;
    assert_eq!((log.len(), app.heard().len()), (40, 40));
    for (n, one) in issued.iter().enumerate() {
        let reason = Some(if n % 2 == 0 { Reason::Idle } else { Reason::Expired });
        let event = log.iter().rfind(|event| event.session_id.as_deref() == Some(one.session.id()));
        let told = event.map(|event| (event.reason, &*event.by, event.at));
        assert_eq!(told, Some((reason, "expiry", one.session.expires_at())));
        assert_eq!(a.reason(&one.token).await?, reason);
    }
    Ok(())
}

async fn a_sweep_clears_a_lapsed_ban_and_counts_who_is_online(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    assert_eq!(b.inspect().census().await?, None);
    for (user, device) in [("alice", "web"), ("alice", "app"), ("bob", "web")] {
        a.login(Login::new(user).device(device)).await?;
    }
    a.login(Login::guest()).await?;
    a.user(1)?.ban(None, None).await?;
    a.user(2)?.ban(Some(secs(1)), None).await?;
    pause(1200).await;
    let census = a.sweep().await?;
    assert_eq!((census.users, census.sessions, census.guests, census.bans), (2, 3, 1, 1));
    assert_eq!(census.devices, [("app".into(), 1), ("web".into(), 2)].into());
    assert_eq!(b.inspect().census().await?, Some(census));
    let last = b.log().await?.pop().unwrap();
    assert_eq!((last.kind, &*last.user_id, &*last.by), (EventKind::UserUnbanned, "2", "expiry"));
    Ok(())
}

async fn one_instance_sweeps_and_another_takes_over_when_it_stops(app: App) -> Result<()> {
    let pair = app.pair().await?;
    let mut sweepers = pair.each_ref().map(Sessions::start_sweeper).map(Some);
    let swept_by = || {
        let expiries = app.heard().into_iter().filter(|(_, event)| event.by == "expiry");
        expiries.map(|(instance, _)| instance).collect::<Vec<_>>()
    };
    let brief = |user| pair[0].login(Login::new(user).lifetime(secs(1)));
    try_join_all((0..20).map(brief)).await?;
    eventually("20 expiries", async || Ok(swept_by().len() == 20)).await?;
    assert_eq!(swept_by().into_iter().collect::<BTreeSet<_>>().len(), 1);
    sweepers[swept_by()[0]] = None;
    brief(20).await?;
    eventually("the other sweeper", async || Ok(swept_by().len() == 21)).await
}
