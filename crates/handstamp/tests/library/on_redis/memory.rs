//! Redis at its memory limit.

use futures_util::future::{join_all, try_join_all};
use handstamp::{Change, Error, Login, Reason, Result, Sessions, Settings};
use testkit::Redis;

use super::{leases, stat};
use crate::support::{Shortcuts, open_with, patient, pause, refused, secs};

async fn start() -> Result<(Redis, Sessions)> {
    let redis = Redis::start();
    let settings = Settings { new_guests_per_second: 100_000, max_events: 0, ..patient() };
    let sessions = open_with("shop", &redis.url(), settings).await?;
    Ok((redis, sessions))
}

fn limit(redis: &Redis, policy: &str, bytes: u64) {
    redis.query(&["CONFIG", "SET", "maxmemory-policy", policy, "maxmemory", &bytes.to_string()])
}

/// Logs in about 4 MB of sessions, a few at a time, and lets those that do not fit fail.
async fn flood(sessions: &Sessions, login: impl Fn(usize) -> Login) -> Result<()> {
    let bulk = "x".repeat(4000);
    for batch in 0..200 {
        let logins =
            (0..5).map(async |n| sessions.login(login(5 * batch + n).set("k", &bulk)?).await);
        for failure in join_all(logins).await.into_iter().filter_map(Result::err) {
            refused::<()>(Err(failure), "unavailable", "memory is full");
        }
    }
    Ok(())
}

async fn when_full(policy: &str) -> Result<()> {
    let (redis, sessions) = start().await?;
    let tokens = [sessions.crowd(50).await?, sessions.crowd(50).await?].concat();
    limit(&redis, policy, stat(&redis, "used_memory") + 2_000_000);
    let (early, late) = (sessions.user("early")?, sessions.user("late")?);
    let first_ban = early.ban(None, None).await;
    flood(&sessions, |n| Login::new(1000 + n)).await?;
    let evicted = stat(&redis, "evicted_keys") > 0;
    let refusals = redis.query::<String>(&["INFO", "errorstats"]).contains("errorstat_OOM");
    assert!(if policy == "noeviction" { refusals && !evicted } else { evicted }, "{policy}");

    for (user, ban) in [(&early, first_ban), (&late, late.ban(None, None).await)] {
        if policy.starts_with("allkeys") {
            assert!(matches!(ban, Err(Error::BanNotDurable { policy: named }) if named == policy));
        } else {
            assert_eq!(user.banned().await?, Some(ban?), "{policy}");
        }
    }
    // In this order, an eviction between the two cannot fail the test.
    for (at, token) in tokens.iter().enumerate() {
        let listed = sessions.user(at % 50)?.sessions().await?.len();
        assert!(listed == 2 || sessions.reason(token).await?.is_some(), "{policy}");
    }
    assert!(sessions.kick_users(0..50, None).await?.failed.is_empty(), "{policy}");
    assert_eq!(sessions.working(&tokens).await?, 0, "{policy}");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn under_each_policy_what_works_can_be_kicked_and_no_ban_lapses_silently() -> Result<()> {
    let policies = "noeviction volatile-ttl volatile-lru volatile-lfu volatile-random \
                    allkeys-lru allkeys-lfu allkeys-random";
    try_join_all(policies.split(' ').map(when_full)).await.map(drop)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_ban_that_is_not_durable_still_holds_and_needs_a_memory_limit_to_fail() -> Result<()> {
    let (redis, sessions) = start().await?;
    limit(&redis, "allkeys-lru", 0);
    sessions.user("bob")?.ban(None, None).await?;
    limit(&redis, "allkeys-lru", 1 << 30);
    let token = sessions.token("alice").await?;
    refused(sessions.user("alice")?.ban(None, None).await, "ban_not_durable", "maxmemory-policy");
    assert_eq!(sessions.reason(&token).await?, Some(Reason::Banned));
    refused(sessions.token("alice").await, "banned", "");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flood_of_guests_under_volatile_ttl_evicts_no_user() -> Result<()> {
    let (redis, sessions) = start().await?;
    let users = sessions.crowd(20).await?;
    limit(&redis, "volatile-ttl", stat(&redis, "used_memory") + 2_000_000);
    flood(&sessions, |_| Login::guest()).await?;
    assert!(stat(&redis, "evicted_keys") > 300);
    assert_eq!(sessions.working(&users).await?, 20);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn with_no_room_all_works_but_growth_and_leases() -> Result<()> {
    let (redis, sessions) = start().await?;
    let issued = sessions.login(Login::new("alice").idle_timeout(secs(15)).set("k", &1)?).await?;
    let (token, others) = (issued.token, sessions.crowd(2).await?);
    limit(&redis, "noeviction", 1);
    refused(sessions.token("bob").await, "unavailable", "memory is full");
    refused(sessions.write(&token, Change::new().set("more", &1)?).await, "unavailable", "full");
    sessions.warm(&others[0]).await?;
    assert_eq!(leases(&redis, &others[0]), None);
    pause(600).await;
    sessions.check(&token).await??;
    assert!(
        sessions.user("alice")?.sessions().await?[0].expires_at() > issued.session.expires_at()
    );
    sessions.write(&token, Change::new().remove("k")).await?;
    sessions.logout(&token).await?;
    sessions.user(0)?.ban(None, None).await?;
    assert_eq!((sessions.kick_everyone(None).await?, sessions.working(&others).await?), (1, 0));
    Ok(())
}
