use futures_util::future::join_all;
use handstamp::{Change, Error, Login, Reason, Result, Settings};

use super::App;
use crate::support::{Shortcuts, ended_as, patient, refused, secs};

cases![
    a_guest_has_data_and_no_user,
    a_cart_follows_the_first_login_and_not_the_second,
    a_refused_login_leaves_the_guest_alone,
    a_guests_writes_during_its_login_are_carried_over,
    a_flood_of_guests_is_throttled_and_users_are_not,
];

async fn a_guest_has_data_and_no_user(app: App) -> Result<()> {
    let settings = Settings { guest_idle_timeout: secs(600).into(), ..patient() };
    let [a, b] = app.pair_with(settings).await?;
    let guest = b.check(&a.start(Login::guest().set("cart", &[7])?).await?).await??;
    assert_eq!((guest.user_id(), guest.get("cart")?), (None, Some([7])));
    assert_eq!(guest.idle_timeout(), secs(600).into());
    assert_eq!(ended_as(guest.require_recent(secs(60))), Reason::Guest);
    refused(a.login(Login::guest().profile("x")?).await, "invalid", "user id");
    assert_eq!(a.log().await?, []);
    Ok(())
}

async fn a_cart_follows_the_first_login_and_not_the_second(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let guest = a.start(Login::guest().set("cart", &[7])?).await?;
    let alice = b.start(Login::new("alice").previous(guest.clone())).await?;
    assert_eq!(a.check(&alice).await??.get("cart")?, Some([7]));
    let bob = a.start(Login::new("bob").previous(alice.clone()).previous(guest.clone())).await?;
    assert!(b.check(&bob).await??.data_json().is_none());
    assert_eq!(b.reason(&guest).await?, Some(Reason::Rotated));
    assert_eq!(b.reason(&alice).await?, Some(Reason::LoggedOut));
    Ok(())
}

async fn a_refused_login_leaves_the_guest_alone(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let guest = a.start(Login::guest().set("cart", &[7])?).await?;
    a.user("alice")?.ban(None, None).await?;
    refused(b.login(Login::new("alice").previous(guest.clone())).await, "banned", "");
    assert_eq!(a.check(&guest).await??.get("cart")?, Some([7]));
    Ok(())
}

async fn a_guests_writes_during_its_login_are_carried_over(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    for user in 0..20 {
        let guest = a.start(Login::guest().set("count", &0)?).await?;
        let writes = async {
            let mut acknowledged = 0;
            while acknowledged < 30 {
                match b.write(&guest, Change::new().increment("count", 1)).await {
                    Err(Error::NoSession(_)) => break,
                    written => acknowledged += written.map(|_| 1)?,
                }
            }
            Ok(acknowledged)
        };
        let (acknowledged, token) =
            tokio::try_join!(writes, a.start(Login::new(user).previous(guest.clone())))?;
        assert_eq!(b.check(&token).await??.get("count")?, Some(acknowledged));
    }
    Ok(())
}

async fn a_flood_of_guests_is_throttled_and_users_are_not(app: App) -> Result<()> {
    let [a, _] = app.pair_with(Settings { new_guests_per_second: 1, ..patient() }).await?;
    let outcomes = join_all((0..30).map(|_| a.login(Login::guest()))).await;
    let admitted = outcomes.iter().flatten().count();
    assert!((10..15).contains(&admitted), "{admitted}");
    for error in outcomes.into_iter().filter_map(Result::err) {
        assert!(matches!(error, Error::Throttled { retry_after, .. } if retry_after <= secs(1)));
    }
    assert_eq!(a.all_accounts().await?.len(), admitted);
    a.token("alice").await.map(drop)
}
