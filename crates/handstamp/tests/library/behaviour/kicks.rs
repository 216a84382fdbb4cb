use futures_util::future::try_join_all;
use handstamp::{Kick, Login, Reason, Result};

use super::App;
use crate::support::{Shortcuts, pause, refused};

cases![
    a_list_is_oldest_first_and_only_a_look_up_has_data,
    each_kind_of_kick_ends_just_its_sessions,
    a_kicked_client_and_the_account_tell_why,
    a_batch_kick_counts_sessions_and_names_users_with_none,
    a_walk_meets_everyone_and_kicking_everyone_spares_guests,
    reasons_are_kept_for_the_last_128_sessions,
];

async fn a_list_is_oldest_first_and_only_a_look_up_has_data(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let mut ids = Vec::new();
    for number in 0..4 {
        ids.push(a.login(Login::new("alice").set("n", &number)?).await?.session.id().to_owned());
        pause(20).await;
    }
    let alice = b.user("alice")?;
    let listed = alice.sessions().await?;
    assert_eq!(listed.iter().map(|session| session.id()).collect::<Vec<_>>(), ids);
    assert!(listed.iter().all(|one| one.data_json().is_none() && one.data_bytes() == 7));
    assert_eq!(alice.session(&ids[2]).await??.get("n")?, Some(2));
    assert_eq!(alice.session("nonsense").await?.unwrap_err().reason, Reason::Unknown);
    assert_eq!(b.user("bob")?.session(&ids[2]).await?.unwrap_err().reason, Reason::Unknown);
    Ok(())
}

async fn each_kind_of_kick_ends_just_its_sessions(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let logins = ["web", "web", "web", "app", "app", "tv"]
        .map(|device| a.login(Login::new("alice").device(device)));
    let issued = try_join_all(logins).await?;
    let (alice, bob) = (b.user("alice")?, a.start(Login::new("bob").device("app")).await?);
    let live = async || {
        let reasons = try_join_all(issued.iter().map(|one| a.reason(&one.token))).await?;
        Result::<Vec<_>>::Ok((0..6).filter(|at| reasons[*at] != Some(Reason::Kicked)).collect())
    };
    assert_eq!(b.user("bob")?.kick_session(issued[0].session.id()).await?, 0);
    refused(alice.kick_others("a slip").await, "invalid", "except");
    assert_eq!(alice.kick_session(issued[0].session.id()).await?, 1);
    assert_eq!(live().await?, [1, 2, 3, 4, 5]);
    assert_eq!(alice.kick_device("app").await?, 2);
    assert_eq!(live().await?, [1, 2, 5]);
    assert_eq!(alice.kick_with(Kick::all().device("web").except(issued[1].session.id())).await?, 1);
    assert_eq!(live().await?, [1, 5]);
    assert_eq!(alice.kick_others(issued[5].session.id()).await?, 1);
    assert_eq!(live().await?, [5]);
    assert_eq!((alice.kick().await?, alice.kick().await?), (1, 0));
    assert!(live().await?.is_empty());
    assert_eq!(a.reason(&bob).await?, None);
    Ok(())
}

async fn a_kicked_client_and_the_account_tell_why(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let issued = a.login(Login::new("alice").device("app")).await?;
    b.acting_as("support").user("alice")?.kick_with(Kick::all().message("Update")).await?;
    a.token("alice").await?;
    let none = a.check(&issued.token).await?.unwrap_err();
    assert_eq!((none.reason, none.message.as_deref()), (Reason::Kicked, Some("Update")));
    let ended = a.user("alice")?.info().await?.ended.remove(0);
    assert_eq!((ended.id.as_str(), Some(ended.at)), (issued.session.id(), none.at));
    assert_eq!((ended.by.as_deref(), ended.device.as_deref()), (Some("support"), Some("app")));
    Ok(())
}

async fn a_batch_kick_counts_sessions_and_names_users_with_none(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let tokens = a.crowd(30).await?;
    a.token(0).await?;
    refused(b.kick_users(["0", ""], None).await, "invalid", "user id");
    let kicked = b.kick_users((0..20).chain([3, 99]), Some("Closed")).await?;
    assert_eq!((kicked.ended, kicked.failed.len()), (21, 0));
    assert_eq!(kicked.without_session, ["99"]);
    assert_eq!((a.working(&tokens[..20]).await?, a.working(&tokens[20..]).await?), (0, 10));
    assert_eq!(a.check(&tokens[0]).await?.unwrap_err().message.as_deref(), Some("Closed"));
    Ok(())
}

async fn a_walk_meets_everyone_and_kicking_everyone_spares_guests(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let (tokens, guest) = (a.crowd(300).await?, a.start(Login::guest()).await?);
    let met = b.all_accounts().await?.into_iter().map(|account| account.user_id);
    assert_eq!(met.collect::<std::collections::BTreeSet<_>>().len(), 301);
    refused(b.inspect().accounts(Some("nonsense")).await, "invalid", "cursor");
    assert_eq!(b.kick_everyone(Some("Maintenance")).await?, 300);
    assert_eq!((a.working(&tokens).await?, a.reason(&guest).await?), (0, None));
    assert_eq!(a.check(&tokens[7]).await?.unwrap_err().message.as_deref(), Some("Maintenance"));
    Ok(())
}

async fn reasons_are_kept_for_the_last_128_sessions(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let first = a.token("alice").await?;
    a.user("alice")?.kick().await?;
    pause(20).await;
    for _ in 0..2 {
        assert_eq!(b.reason(&first).await?, Some(Reason::Kicked));
        for _ in 0..64 {
            a.token("alice").await?;
        }
        assert_eq!(a.user("alice")?.kick().await?, 64);
    }
    assert_eq!(b.user("alice")?.info().await?.ended.len(), 128);
    assert_eq!(b.reason(&first).await?, Some(Reason::Unknown));
    Ok(())
}
