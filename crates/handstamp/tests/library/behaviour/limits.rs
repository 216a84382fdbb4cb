use handstamp::{Change, Error, Limit, Login, Reason, Result, Settings};

use super::App;
use crate::support::{Shortcuts, patient, pause, refused};

cases![
    a_full_limit_evicts_the_least_recently_used,
    a_limit_that_refuses_still_lets_the_same_client_in,
    each_device_type_has_its_own_limit,
    a_login_that_one_limit_refuses_evicts_nobody_for_the_other,
];

async fn a_full_limit_evicts_the_least_recently_used(app: App) -> Result<()> {
    let [a, b] = app.pair_with(Settings { limit: Limit::evict(2), ..patient() }).await?;
    let (older, newer) = (a.token("alice").await?, a.token("alice").await?);
    pause(20).await;
    a.write(&older, Change::new().set("used", &true)?).await?;
    let third = b.token("alice").await?;
    assert_eq!(a.reason(&newer).await?, Some(Reason::Replaced));
    assert_eq!(a.working(&[older, third]).await?, 2);
    // A lower limit for one login ends all that are too many.
    b.login(Login::new("alice").limit(Limit::evict(1))).await?;
    assert_eq!(a.user("alice")?.sessions().await?.len(), 1);
    Ok(())
}

async fn a_limit_that_refuses_still_lets_the_same_client_in(app: App) -> Result<()> {
    let [a, b] = app.pair_with(Settings { limit: Limit::refuse(1), ..patient() }).await?;
    let token = a.token("alice").await?;
    assert!(matches!(b.token("alice").await, Err(Error::LimitReached { max: 1 })));
    assert_eq!(b.reason(&token).await?, None);
    a.logout(&b.start(Login::new("alice").previous(token)).await?).await?;
    b.token("alice").await.map(drop)
}

async fn each_device_type_has_its_own_limit(app: App) -> Result<()> {
    let device_limits = [("web".into(), Limit::evict(1)), ("app".into(), Limit::refuse(2))].into();
    let [a, b] = app.pair_with(Settings { device_limits, ..patient() }).await?;
    let on = |device| Login::new("alice").device(device);
    let mut tokens = Vec::new();
    for device in ["web", "app", "app", "tv", "tv", "web"] {
        tokens.push(a.start(on(device)).await?);
    }
    refused(b.login(on("app")).await, "limit_reached", "2");
    assert_eq!(b.reason(&tokens[0]).await?, Some(Reason::Replaced));
    assert_eq!(b.working(&tokens).await?, 5);
    b.login(on("app").device_limit(Limit::evict(1))).await?;
    assert_eq!((a.working(&tokens[1..3]).await?, a.working(&tokens[3..]).await?), (0, 3));
    Ok(())
}

async fn a_login_that_one_limit_refuses_evicts_nobody_for_the_other(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let on = |device| Login::new("alice").device(device);
    let tokens = [a.start(on("web")).await?, a.start(on("app")).await?];
    let both = on("web").device_limit(Limit::evict(1)).limit(Limit::refuse(1));
    refused(b.login(both).await, "limit_reached", "1");
    assert_eq!(a.working(&tokens).await?, 2);
    Ok(())
}
