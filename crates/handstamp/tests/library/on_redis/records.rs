//! What is in Redis, and what becomes of records that handstamp did not write.

use std::collections::HashMap;

use futures_util::future::try_join_all;
use handstamp::{Attempt, Change, Limit, Login, Reason, Result, Settings};
use testkit::Redis;

use super::{key, stat};
use crate::manual;
use crate::support::{Shortcuts, open, open_with, patient, pause, refused, secs};

#[tokio::test(flavor = "multi_thread")]
async fn a_check_is_one_command_of_the_same_size_with_1_session_or_1000() -> Result<()> {
    let redis = Redis::start();
    let settings = Settings { leases: false, limit: Limit::evict(1000), ..patient() };
    let sessions = open_with("shop", &redis.url(), settings).await?;
    // Cloned in the record, since a thousand logins would each read all earlier ones.
    let (one, many) = (sessions.token("one").await?, sessions.token("all").await?);
    sessions.token("all").await?;
    let head: String =
        redis.query(&["HGET", &key(&many), &format!("s:{}", &many.reveal()[26..42])]);
    let clone = "for n = 1, 998 do redis.call('HSET', KEYS[1], ('s:%016d'):format(n), ARGV[1]) end";
    redis.query::<()>(&["EVAL", clone, "1", &key(&many), &head]);
    assert_eq!(sessions.user("all")?.sessions().await?.len(), 1000);

    let mut bytes = Vec::new();
    for token in [&one, &many] {
        let (reads, others) = (redis.calls("hmget"), redis.calls("evalsha") + redis.calls("hscan"));
        let sent = stat(&redis, "total_net_output_bytes");
        try_join_all((0..2000).map(|_| sessions.check(token))).await?;
        bytes.push((stat(&redis, "total_net_output_bytes") - sent) / 2000);
        assert_eq!(redis.calls("hmget") - reads, 2000);
        assert_eq!(redis.calls("evalsha") + redis.calls("hscan"), others);
    }
    // The larger account's own field says that it has several sessions, in 12 bytes.
    assert!(bytes[0].abs_diff(bytes[1]) < 20, "{bytes:?}");
    sessions.token("all").await?;
    assert_eq!(sessions.user("all")?.kick().await?, 1000);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn neither_a_dump_nor_redis_slow_log_holds_a_secret() -> Result<()> {
    let redis = Redis::start();
    redis.query::<()>(&[
        "CONFIG",
        "SET",
        "slowlog-log-slower-than",
        "0",
        "slowlog-max-len",
        "9999",
    ]);
    let sessions = open(&redis.url()).await?;
    let guest = sessions.start(Login::guest().set("k", &1)?).await?;
    let first = sessions.start(Login::new("alice").previous(guest.clone())).await?;
    let (rotated, kicked) = (sessions.rotate(&first).await?, sessions.token("bob").await?);
    sessions.warm(&rotated.token).await?;
    sessions.user("bob")?.kick().await?;
    sessions.count_attempt(&Attempt::new().name("a-mistyped-password")).await?;

    let mut dump = format!("{:?}", redis.query::<redis::Value>(&["SLOWLOG", "GET", "9999"]));
    for key in redis.keys() {
        let read: &[&str] =
            if key == "shop:events" { &["XRANGE", &key, "-", "+"] } else { &["HGETALL", &key] };
        dump += &format!("{key} {:?}", redis.query::<redis::Value>(read));
    }
    dump += &format!("{rotated:?} {sessions:?}");
    assert!(dump.contains("alice") && !dump.contains("mistyped"));
    for token in [guest, first, rotated.token, kicked] {
        let text = token.reveal();
        assert!(dump.contains(&text[26..42]) && !dump.contains(&text[42..54]));
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn every_key_but_bans_and_the_stream_expires_after_what_it_holds() -> Result<()> {
    let redis = Redis::start();
    let sessions = open(&redis.url()).await?;
    let ttl = |key: &str| redis.query::<i64>(&["TTL", key]);
    let remembered = sessions.start(Login::new("long").remember(true)).await?;
    let short = sessions.start(Login::new("long").idle_timeout(secs(60))).await?;
    sessions.write(&short, Change::new().set("k", &1)?).await?;
    sessions.logout(&short).await?;
    assert!((7 * 86_400..=7 * 86_400 + 2100).contains(&ttl(&key(&remembered))));
    let prolonged = sessions.token("prolonged").await?;
    sessions.set_timeouts(&prolonged, Some(secs(36_000).into()), None).await?;
    assert!(ttl(&key(&prolonged)) > 36_000);
    assert!(ttl(&key(&sessions.start(Login::guest()).await?)) <= 1800);

    let banned = sessions.token("banned").await?;
    for user in ["banned", "forgiven"] {
        sessions.user(user)?.ban(None, None).await?;
        sessions.user(user)?.kick().await?;
    }
    sessions.user("forgiven")?.unban().await?;
    sessions.user("lapsed")?.ban(Some(secs(1)), None).await?;
    sessions.count_attempt(&Attempt::new().name("alice")).await?;
    pause(1100).await;
    sessions.sweep().await?;
    let lasting: Vec<_> = redis.keys().into_iter().filter(|key| ttl(key) == -1).collect();
    assert_eq!(lasting, ["shop:events".to_owned(), key(&banned)]);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_about_nobody_leave_no_key() -> Result<()> {
    let redis = Redis::start();
    let (sessions, elsewhere) = (open(&redis.url()).await?, open("memory:").await?);
    let (token, alice) = (elsewhere.token("alice").await?, sessions.user("alice")?);
    for _ in 0..3 {
        assert_eq!(sessions.reason(&token).await?, Some(Reason::Unknown));
    }
    sessions.logout(&token).await?;
    sessions.reset_attempts(&Attempt::new().name("alice")).await?;
    assert_eq!((alice.kick().await?, alice.set_profile(&1).await?), (0, 0));
    assert!(!alice.unban().await? && redis.keys().is_empty());
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_record_of_a_newer_format_is_a_fault_and_is_left_alone() -> Result<()> {
    let redis = Redis::start();
    let settings = Settings { leases: false, ..patient() };
    let sessions = open_with("shop", &redis.url(), settings).await?;
    let (token, bob) = (sessions.token("alice").await?, sessions.token("bob").await?);
    redis.query::<()>(&["HSET", &key(&token), "account", r#"{"format":2,"shape":"new"}"#]);
    let record = || redis.query::<HashMap<String, String>>(&["HGETALL", &key(&token)]);
    let (before, alice) = (record(), sessions.user("alice")?);
    for outcome in [
        sessions.check(&token).await.map(drop),
        sessions.token("alice").await.map(drop),
        sessions.write(&token, Change::new().increment("n", 1)).await.map(drop),
        sessions.logout(&token).await,
        alice.ban(None, None).await.map(drop),
        sessions.kick_everyone(None).await.map(drop),
    ] {
        refused(outcome, "unavailable", "newer release");
    }
    sessions.sweep().await?;
    assert_eq!((record(), sessions.reason(&bob).await?), (before, Some(Reason::Kicked)));
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn garbage_reads_as_no_session_and_login_and_logout_work() -> Result<()> {
    let redis = Redis::with(manual::node());
    let sessions = open(&manual::url(&redis.url())).await?;
    let replacements =
        ["SET text", "RPUSH item", "HSET other junk", "HSET data junk", "HSET account {}"];
    let edits = ["HSET account [", "HSET profile {", "HSET s:ID 7", "HSET d:ID []"];
    for damage in replacements.into_iter().chain(edits) {
        let issued = sessions.login(Login::new(damage).profile(&1)?.set("k", &1)?).await?;
        let (key, text) = (key(&issued.token), damage.replace("ID", issued.session.id()));
        if replacements.contains(&damage) {
            redis.query::<()>(&["DEL", &key]);
        }
        let mut command: Vec<_> = text.split(' ').collect();
        command.insert(1, &key);
        redis.query::<()>(&command);
        for _ in 0..3 {
            assert_eq!(sessions.reason(&issued.token).await?, Some(Reason::Unknown), "{damage}");
        }
        sessions.logout(&issued.token).await.expect(damage);
        let fresh = sessions.token(damage).await.expect(damage);
        assert_eq!(sessions.working(&[fresh, issued.token]).await?, 1, "{damage}");
        assert!(redis.query::<i64>(&["TTL", &key]) > 0, "{damage}");
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn apps_whose_names_share_a_prefix_do_not_meet() -> Result<()> {
    let redis = Redis::start();
    let apps =
        [open(&redis.url()).await?, open_with("shop:session", &redis.url(), patient()).await?];
    for (own, other) in [(&apps[0], &apps[1]), (&apps[1], &apps[0])] {
        let (token, events) = (own.token("alice").await?, other.log().await?);
        assert_eq!(other.reason(&token).await?, Some(Reason::Unknown));
        assert!(other.user("alice")?.sessions().await?.is_empty());
        assert_eq!((other.sweep().await?.users, other.kick_everyone(None).await?), (0, 0));
        assert_eq!(other.log().await?, events);
        assert_eq!((own.sweep().await?.users, own.kick_everyone(None).await?), (1, 1));
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_logout_with_a_made_up_token_writes_nothing() -> Result<()> {
    let redis = Redis::start();
    let sessions = open(&redis.url()).await?;
    let real = sessions.token("alice").await?;
    let record = || redis.query::<Vec<String>>(&["HGETALL", &key(&real)]);
    let before = record();
    // A wrong secret, and then a wrong session too.
    for kept in [42, 26] {
        let made_up = format!("{:A<74}", &real.reveal()[..kept]);
        sessions.logout(&handstamp::Token::parse(made_up).unwrap()).await?;
    }
    assert_eq!(record(), before);
    Ok(())
}
