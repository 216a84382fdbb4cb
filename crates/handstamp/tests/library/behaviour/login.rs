use handstamp::{Change, Login, Reason, Result, Token};
use serde_json::{Value, json};

use super::App;
use crate::support::{Shortcuts, ended_as, pause, refused, secs};

cases![
    a_login_shows_whole_on_the_other_instance,
    a_wrong_secret_learns_nothing_and_ends_nothing,
    logout_ends_one_session_and_can_be_repeated,
    logging_in_again_keeps_the_data_and_ends_the_old_token,
    rotation_keeps_the_id_and_ends_the_old_token,
    only_reauthentication_makes_a_session_recent,
    a_profile_cannot_change_the_identity,
    a_profile_is_shared_and_goes_with_the_last_session,
];

async fn a_login_shows_whole_on_the_other_instance(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let login = Login::new("alice").device("web").ip([203, 0, 113, 7].into()).user_agent("Lynx");
    let issued = a.login(login.profile(&json!({"role": "clerk"}))?.set("theme", "dark")?).await?;
    let session = b.check(&Token::parse(issued.token.reveal()).unwrap()).await??;
    assert_eq!((session.id(), session.user_id()), (issued.session.id(), Some("alice")));
    assert_eq!((session.device(), session.user_agent()), (Some("web"), Some("Lynx")));
    assert_eq!(session.ip(), Some([203, 0, 113, 7].into()));
    assert_eq!(session.profile()?, Some(json!({"role": "clerk"})));
    assert_eq!(session.get("theme")?, Some("dark".to_owned()));
    assert_eq!(session.authenticated_at(), session.created_at());
    Ok(())
}

async fn a_wrong_secret_learns_nothing_and_ends_nothing(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let token = a.token("alice").await?;
    let text = token.reveal();
    let wrong = Token::parse(format!("{}{}", &text[..text.len() - 16], "A".repeat(16))).unwrap();
    b.warm(&token).await?;
    assert_eq!(b.check(&wrong).await?.unwrap_err(), Reason::Unknown.into());
    assert_eq!(ended_as(b.write(&wrong, Change::new()).await), Reason::Unknown);
    assert_eq!(ended_as(b.rotate(&wrong).await), Reason::Unknown);
    assert_eq!(b.ended(&wrong).await.reason, Reason::Unknown);
    b.logout(&wrong).await?;
    b.login(Login::new("alice").previous(wrong.clone())).await?;
    assert_eq!(a.reason(&token).await?, None);
    a.user("alice")?.ban(None, Some("private")).await?;
    assert_eq!(b.check(&wrong).await?.unwrap_err(), Reason::Unknown.into());
    Ok(())
}

async fn logout_ends_one_session_and_can_be_repeated(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let (here, there) = (a.token("alice").await?, a.token("alice").await?);
    b.logout(&here).await?;
    a.logout(&here).await?;
    assert_eq!(a.reason(&here).await?, Some(Reason::LoggedOut));
    assert_eq!(a.reason(&there).await?, None);
    Ok(())
}

async fn logging_in_again_keeps_the_data_and_ends_the_old_token(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let old = a.start(Login::new("alice").set("a", &1)?.set("b", &2)?.set("c", &3)?).await?;
    // What a login sets stays, in whichever order it is also removed.
    let again = Login::new("alice").previous(old.clone()).remove("b").set("b", &9)?.remove("b");
    let new = b.start(again.remove("c")).await?;
    assert_eq!(a.check(&new).await??.data_json().unwrap().get(), r#"{"a":1,"b":9}"#);
    assert_eq!(a.reason(&old).await?, Some(Reason::Rotated));
    let after_dead = a.login(Login::new("alice").previous(old)).await?;
    assert!(after_dead.session.data_json().is_none());
    Ok(())
}

async fn rotation_keeps_the_id_and_ends_the_old_token(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let first = a.login(Login::new("alice").set("cart", &[1])?).await?;
    let second = b.rotate(&first.token).await?;
    let session = a.check(&second.token).await??;
    assert_eq!((session.id(), session.version()), (first.session.id(), first.session.version()));
    assert_eq!(session.get("cart")?, Some([1]));
    assert_eq!(a.reason(&first.token).await?, Some(Reason::Rotated));
    // A logout that raced the rotation still counts.
    a.logout(&first.token).await?;
    assert_eq!(b.reason(&second.token).await?, Some(Reason::LoggedOut));
    Ok(())
}

async fn only_reauthentication_makes_a_session_recent(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let token = a.token("alice").await?;
    pause(1200).await;
    let rotated = b.rotate(&token).await?;
    refused(rotated.session.require_recent(secs(1)), "reauthentication_required", "1 s");
    rotated.session.require_recent(secs(600))?;
    let proved = a.reauthenticate(&rotated.token).await?;
    proved.session.require_recent(secs(1))?;
    let seen = b.check(&proved.token).await??;
    assert!(seen.authenticated_at() > seen.created_at() + secs(1));
    Ok(())
}

async fn a_profile_cannot_change_the_identity(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let claim = json!({"user_id": "bob", "user": "bob"});
    let token = a.start(Login::new("alice").profile(&claim)?.set("user_id", "bob")?).await?;
    assert_eq!(b.check(&token).await??.user_id(), Some("alice"));
    assert!(b.user("bob")?.sessions().await?.is_empty());
    Ok(())
}

async fn a_profile_is_shared_and_goes_with_the_last_session(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let tokens = [a.start(Login::new("alice").profile("clerk")?).await?, b.token("alice").await?];
    assert_eq!(a.check(&tokens[1]).await??.profile()?, Some(json!("clerk")));
    assert_eq!(b.user("alice")?.set_profile("manager").await?, 2);
    for token in &tokens {
        assert_eq!(a.check(token).await??.profile()?, Some(json!("manager")));
    }
    a.user("alice")?.kick().await?;
    assert_eq!(b.user("alice")?.set_profile("owner").await?, 0);
    assert_eq!(a.check(&b.token("alice").await?).await??.profile::<Value>()?, None);
    Ok(())
}
