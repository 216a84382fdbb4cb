//! Every limit on input, from both sides.

use std::time::Duration;

use futures_util::future::try_join_all;
use handstamp::{Change, Kick, Limit, Login, Result, Settings};
use serde_json::value::RawValue;

use super::App;
use crate::support::{Shortcuts, patient, refused, secs};

const KIB: usize = 1024;
const DAY: u64 = 86_400;

cases![
    a_user_id_is_1_to_256_bytes_of_plain_text,
    devices_and_messages_are_refused_and_user_agents_are_cut,
    data_is_at_most_64_kib_and_a_profile_16_kib,
    an_account_holds_16_mib_and_can_still_log_in,
    json_nests_64_deep,
    timeouts_are_1_s_to_400_days,
    a_limit_is_1_to_1000_and_so_is_a_page_of_events,
    a_batch_kick_takes_10_000_users,
];

fn text(bytes: usize) -> String {
    "x".repeat(bytes)
}

/// A change after which the data, `{"k":"…"}`, has this size.
fn data_of(bytes: usize) -> Result<Change> {
    Change::new().set("k", &text(bytes - 8))
}

async fn a_user_id_is_1_to_256_bytes_of_plain_text(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    for id in ["", &text(257), &"é".repeat(129), "a\nb", "a\0", "\u{85}", ".", ".."] {
        refused(a.token(id).await, "invalid", "user id");
        refused(a.user(id), "invalid", "user id");
    }
    assert!(b.all_accounts().await?.is_empty());
    for id in [&text(256), "x", "...", " "] {
        assert_eq!(b.check(&a.token(id).await?).await??.user_id(), Some(id));
    }
    Ok(())
}

async fn devices_and_messages_are_refused_and_user_agents_are_cut(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let agent = format!("{}é", text(511));
    let token = a.start(Login::new("alice").device(text(64)).user_agent(&agent)).await?;
    let (alice, long) = (b.user("alice")?, text(KIB + 1));
    for device in [text(65), text(0)] {
        refused(a.login(Login::new("alice").device(&device)).await, "invalid", "64 bytes");
        refused(alice.kick_device(&device).await, "invalid", "64 bytes");
    }
    refused(alice.kick_with(Kick::all().message(&long)).await, "invalid", "1024");
    refused(alice.ban(None, Some(&long)).await, "invalid", "1024");
    refused(b.kick_users(["alice"], Some(&long)).await, "invalid", "1024");
    refused(b.kick_everyone(Some(&long)).await, "invalid", "1024");
    assert_eq!(b.check(&token).await??.user_agent(), Some(&agent[..511]));
    alice.kick_with(Kick::all().device(text(64)).message(text(KIB))).await?;
    assert_eq!(a.check(&token).await?.unwrap_err().message, Some(text(KIB)));
    Ok(())
}

async fn data_is_at_most_64_kib_and_a_profile_16_kib(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let (login, alice) = (|| Login::new("alice"), b.user("alice")?);
    let token = a.start(login().profile(&text(16 * KIB - 2))?).await?;
    a.write(&token, data_of(64 * KIB)?).await?;
    refused(b.write(&token, data_of(64 * KIB + 1)?).await, "too_large", "65536");
    refused(b.write(&token, Change::new().increment("n", 1)).await, "too_large", "65536");
    refused(b.login(login().set("k", &text(64 * KIB))?).await, "too_large", "65536");
    refused(b.login(login().profile(&text(16 * KIB - 1))?).await, "too_large", "16384");
    refused(alice.set_profile(&text(16 * KIB - 1)).await, "too_large", "16384");
    let session = b.check(&token).await??;
    assert_eq!(session.data_json().unwrap().get().len(), 64 * KIB);
    assert_eq!(session.profile_json().unwrap().get().len(), 16 * KIB);
    assert_eq!(alice.sessions().await?.len(), 1);
    Ok(())
}

async fn an_account_holds_16_mib_and_can_still_log_in(app: App) -> Result<()> {
    let [a, b] = app.pair_with(Settings { max_data_bytes: KIB * KIB, ..patient() }).await?;
    let mut tokens = Vec::new();
    for _ in 0..16 {
        let token = a.token("alice").await?;
        a.write(&token, data_of(KIB * KIB)?).await?;
        tokens.push(token);
    }
    let last = b.token("alice").await?;
    b.write(&last, data_of(4 * KIB)?).await?;
    refused(b.write(&last, data_of(4 * KIB + 1)?).await, "too_large", "16777216");
    refused(b.login(Login::new("alice").set("k", &text(8 * KIB))?).await, "too_large", "16777216");
    a.logout(&tokens[0]).await?;
    b.write(&last, data_of(KIB * KIB)?).await.map(drop)
}

async fn json_nests_64_deep(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let nested = |n| RawValue::from_string(format!(r#"{}"\"[["{}"#, "[".repeat(n), "]".repeat(n)));
    let (deepest, too_deep) = (nested(64)?, nested(65)?);
    let token = a.start(Login::new("alice").profile(&deepest)?.set("k", &deepest)?).await?;
    assert!(b.check(&token).await??.get::<serde_json::Value>("k")?.is_some());
    refused(Change::new().set("k", &too_deep), "invalid", "64");
    refused(a.login(Login::new("alice").profile(&too_deep)?).await, "invalid", "64");
    refused(b.user("alice")?.set_profile(&too_deep).await, "invalid", "64");
    Ok(())
}

async fn timeouts_are_1_s_to_400_days(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let (login, longest) = (|| Login::new("alice"), secs(400 * DAY));
    let token = a.start(login().lifetime(longest).idle_timeout(longest)).await?;
    a.login(login().lifetime(secs(1)).idle_timeout(secs(1))).await?;
    let short = Duration::from_millis(999);
    for span in [secs(0), short, longest + secs(1), secs(i64::MAX as u64), Duration::MAX] {
        refused(a.login(login().lifetime(span)).await, "invalid", "lifetime is 1 s to 400");
        refused(a.login(login().idle_timeout(span)).await, "invalid", "idle timeout is 1 s");
        refused(a.set_timeouts(&token, Some(span.into()), None).await, "invalid", "idle timeout");
        refused(a.set_timeouts(&token, None, Some(span)).await, "invalid", "lifetime");
    }
    refused(handstamp::duration::parse("-1"), "invalid", "positive");
    for span in [short, secs(36_501 * DAY)] {
        refused(a.user("alice")?.ban(Some(span), None).await, "invalid", "duration");
    }
    assert!(b.check(&token).await??.time_left() > secs(399 * DAY));
    a.user("alice")?.ban(Some(secs(36_500 * DAY)), None).await.map(drop)
}

async fn a_limit_is_1_to_1000_and_so_is_a_page_of_events(app: App) -> Result<()> {
    let [a, _] = app.pair().await?;
    let with = |max| a.login(Login::new("alice").limit(Limit::evict(max)));
    for count in [0, 1001] {
        refused(with(count).await, "invalid", "1000");
        refused(a.events(None, count).await, "invalid", "1000");
    }
    try_join_all([1, 1000].map(with)).await?;
    assert_eq!(a.events(None, 1).await?.events.len(), 1);
    Ok(())
}

async fn a_batch_kick_takes_10_000_users(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    a.token(9999).await?;
    refused(b.kick_users(0..=10_000, None).await, "too_large", "10000");
    let kicked = b.kick_users(0..10_000, None).await?;
    assert_eq!((kicked.ended, kicked.without_session.len()), (1, 9999));
    Ok(())
}
