use handstamp::{Change, Error, Login, Result};
use serde_json::value::RawValue;

use super::App;
use crate::support::{Shortcuts, pause, refused, secs};

cases![
    a_change_sets_then_removes_then_increments_then_updates,
    a_change_that_fails_in_part_changes_nothing,
    the_version_changes_only_with_the_data,
    values_come_back_exactly_after_renewal_rotation_and_a_write,
    odd_user_ids_round_trip_and_are_kicked_alone,
    markup_and_line_breaks_stay_text,
];

async fn a_change_sets_then_removes_then_increments_then_updates(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let token = a.start(Login::new("alice").set("kept", &true)?.set("reset", &50)?).await?;
    let change = Change::new()
        .update("n", |n: Option<i64>| n.unwrap() * 2)
        .increment("n", 1)
        .increment("reset", -3)
        .remove("reset")
        .remove("gone")
        .set("gone", &1)?
        .set("n", &10)?;
    let (written, read) = (b.write(&token, change).await?, a.check(&token).await??);
    for session in [written, read] {
        assert_eq!(session.data_json().unwrap().get(), r#"{"kept":true,"n":22,"reset":-3}"#);
    }
    Ok(())
}

async fn a_change_that_fails_in_part_changes_nothing(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let issued = a.login(Login::new("alice").set("text", "x")?.set("max", &i64::MAX)?).await?;
    let partly = || Change::new().set("new", &1);
    for key in ["text", "max"] {
        refused(b.write(&issued.token, partly()?.increment(key, 1)).await, "invalid", key);
    }
    let mistyped = partly()?.update("text", Option::<u8>::unwrap_or_default);
    assert!(matches!(b.write(&issued.token, mistyped).await, Err(Error::Value(_))));
    let session = a.check(&issued.token).await??;
    assert_eq!((session.get::<u8>("new")?, session.version()), (None, issued.session.version()));
    Ok(())
}

async fn the_version_changes_only_with_the_data(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let token = a.token("alice").await?;
    let first = a.write(&token, Change::new().set("k", &1)?).await?;
    b.user("alice")?.set_profile("clerk").await?;
    b.set_timeouts(&token, None, Some(secs(3600))).await?;
    assert_eq!(b.write(&token, Change::new().set("k", &1)?).await?.version(), first.version());
    let emptied = b.write(&token, Change::new().remove("k").if_version(first.version())).await?;
    assert_ne!(emptied.version(), first.version());
    assert!(a.check(&token).await??.data_json().is_none());
    Ok(())
}

async fn values_come_back_exactly_after_renewal_rotation_and_a_write(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let values = [
        "1234567890123456789",
        "18446744073709551616",
        "0.1",
        "1.10",
        "[]",
        "{}",
        "null",
        "\"🎫\"",
    ];
    let profile = RawValue::from_string(format!("[{}]", values.join(", ")))?;
    let mut login = Login::new("alice").idle_timeout(secs(15)).profile(&profile)?;
    for value in values {
        login = login.set(value, &RawValue::from_string(value.to_owned())?)?;
    }
    let issued = a.login(login).await?;
    pause(600).await;
    assert!(b.check(&issued.token).await??.last_seen_at() > issued.session.last_seen_at());
    let token = a.rotate(&issued.token).await?.token;
    b.write(&token, Change::new().set("other", &1)?).await?;
    let session = a.check(&token).await??;
    for value in values {
        assert_eq!(session.get::<Box<RawValue>>(value)?.unwrap().get(), value);
    }
    assert_eq!(session.profile_json().unwrap().get(), profile.get());
    Ok(())
}

async fn odd_user_ids_round_trip_and_are_kicked_alone(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let ids = "-4 0 null a A a:b a* {x} } a/b a%2Fb a+b@c 张三 9007199254740992 9007199254740993";
    let mut tokens = Vec::new();
    for id in ids.split(' ') {
        tokens.push(a.token(id).await?);
    }
    for (at, id) in ids.split(' ').enumerate() {
        assert_eq!(b.check(&tokens[at]).await??.user_id(), Some(id));
        assert_eq!(b.user(id)?.kick().await?, 1);
        assert_eq!(a.working(&tokens).await?, tokens.len() - at - 1);
    }
    Ok(())
}

async fn markup_and_line_breaks_stay_text(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let (id, text) = ("=<b>\"x\\", "=1+1<script>\r\n\"},\\\0");
    let token = a.start(Login::new(id).user_agent(text).set(text, text)?).await?;
    let session = b.check(&token).await??;
    assert_eq!((session.user_id(), session.user_agent()), (Some(id), Some(text)));
    assert_eq!(session.get(text)?, Some(text.to_owned()));
    a.user(id)?.ban(None, Some(text)).await?;
    assert_eq!(b.check(&token).await?.unwrap_err().message.as_deref(), Some(text));
    assert_eq!(b.log().await?[0].user_id, id);
    Ok(())
}
