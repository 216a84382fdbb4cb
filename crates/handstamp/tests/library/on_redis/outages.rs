//! A standalone server that stalls, dies, forgets or answers late.

use std::time::Duration;

use futures_util::future::join_all;
use handstamp::{Change, Login, Reason, Result, Sessions, Settings};
use testkit::{Options, Redis};
use tokio::time::{Instant, sleep, timeout};

use super::{Relayed, hold, key};
use crate::manual;
use crate::support::{SLACK, Shortcuts, eventually, open, open_with, pause, refused, secs};

#[tokio::test(flavor = "multi_thread")]
async fn while_redis_is_frozen_or_dead_calls_fail_in_time_and_then_the_token_works() -> Result<()> {
    let redis = Redis::with(Options::default().aof());
    let sessions = Sessions::open("shop", &redis.url()).await?;
    let (token, alice) = (sessions.token("alice").await?, sessions.user("alice")?);
    hold(&redis, &sessions, &token).await?;
    for fault in [Redis::freeze, Redis::kill] {
        fault(&redis);
        let calls = async {
            let (logout, kick, login, batch) = tokio::join!(
                sessions.logout(&token),
                alice.kick(),
                sessions.token("bob"),
                sessions.kick_users(["carol"], None),
            );
            assert_eq!(batch.unwrap().failed[0].0, "carol");
            [logout, kick.map(drop), login.map(drop), sessions.check(&token).await.map(drop)]
        };
        for outcome in timeout(secs(2) + SLACK, calls).await.unwrap() {
            refused(outcome, "unavailable", "");
        }
    }
    redis.restart();
    sleep(secs(2)).await;
    sessions.check(&token).await??;
    sessions.token("bob").await.map(drop)
}

#[tokio::test(flavor = "multi_thread")]
async fn during_a_long_stall_calls_fail_at_once_and_none_runs_afterwards() -> Result<()> {
    let redis = Redis::start();
    let sessions = Sessions::open("shop", &redis.url()).await?;
    let (token, alice) = (sessions.token("alice").await?, sessions.user("alice")?);
    redis.freeze();
    // This one is in Redis's socket, and runs after its deadline.
    refused(sessions.token("late").await, "unavailable", "");
    let at_once = async || {
        let began = Instant::now();
        refused(sessions.check(&token).await, "unavailable", "");
        Ok(began.elapsed() < secs(1) / 2)
    };
    eventually("a refusal that does not wait", at_once).await?;
    for outcome in join_all((0..2000).map(|_| sessions.check(&token))).await {
        refused(outcome, "unavailable", "");
    }
    refused(alice.kick().await, "unavailable", "");
    redis.thaw();
    sleep(secs(2)).await;
    sessions.check(&token).await??;
    assert!(sessions.user("late")?.sessions().await?.is_empty());
    assert!(redis.calls("hmget") < 100);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn closed_connections_and_flushed_scripts_go_unnoticed() -> Result<()> {
    let redis = Redis::with(manual::node().config("timeout 1"));
    let sessions = open(&manual::url(&redis.url())).await?;
    let token = sessions.token("alice").await?;
    pause(2500).await;
    let disturbances: [&[&str]; 3] =
        [&["PING"], &["CLIENT", "KILL", "USER", "handstamp"], &["SCRIPT", "FLUSH"]];
    for (count, command) in (1..).zip(disturbances) {
        redis.query::<()>(command);
        sessions.write(&token, Change::new().increment("n", 1)).await?;
        assert_eq!(sessions.check(&token).await??.get("n")?, Some(count));
        sessions.warm(&sessions.token(count).await?).await?;
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_write_whose_reply_is_lost_is_applied_once() -> Result<()> {
    let Relayed { direct, relayed, relay, redis: _redis } = Relayed::start().await?;
    let token = direct.token("alice").await?;
    // Keeps the second try back until another write has landed.
    relay.refuse(true);
    relay.drop_next_reply_to(b"visits");
    let between = async {
        let landed = async || Ok(direct.check(&token).await??.get("visits")? == Some(1));
        eventually("the first try", landed).await?;
        direct.write(&token, Change::new().increment("visits", 10)).await?;
        relay.refuse(false);
        Ok(())
    };
    tokio::try_join!(relayed.write(&token, Change::new().increment("visits", 1)), between)?;
    assert_eq!(direct.check(&token).await??.get("visits")?, Some(11));

    relay.drop_next_reply_to(b"bob");
    relayed.token("bob").await?;
    assert_eq!((direct.user("bob")?.sessions().await?.len(), direct.log().await?.len()), (1, 2));
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_login_with_slow_replies_is_stored_when_it_returns() -> Result<()> {
    let Relayed { direct, relayed, relay, redis: _redis } = Relayed::start().await?;
    relay.delay_replies(Duration::from_millis(300));
    direct.warm(&relayed.token("alice").await?).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_renewal_that_lands_after_a_kick_revives_nothing() -> Result<()> {
    let Relayed { direct, relayed, relay, redis } = Relayed::start().await?;
    // The kick comes before the idle deadline, and then after it.
    for (user, wait, reason) in [("alice", 0, Reason::Kicked), ("bob", 3000, Reason::Idle)] {
        let token = direct.start(Login::new(user).idle_timeout(secs(3))).await?;
        pause(200).await;
        let renewal = relay.hold_next_request(br#""seen""#);
        let kick = async {
            eventually("the renewal", async || Ok(renewal.is_caught())).await?;
            pause(wait).await;
            direct.user(user)?.kick().await?;
            renewal.release();
            Ok(())
        };
        drop(tokio::try_join!(relayed.check(&token), kick)?);
        assert_eq!(direct.reason(&token).await?, Some(reason));
        assert!(redis.query::<i64>(&["TTL", &key(&token)]) > 0);
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_write_that_arrives_after_its_caller_gave_up_is_void() -> Result<()> {
    let Relayed { direct, relay, redis, .. } = Relayed::start().await?;
    let settings = Settings { store_deadline: secs(2), ..Settings::default() };
    let hasty = open_with("shop", &relay.url(), settings).await?;
    let token = direct.token("alice").await?;
    let (write, scripts) = (relay.hold_next_request(b"visits"), redis.calls("evalsha"));
    refused(hasty.write(&token, Change::new().increment("visits", 1)).await, "unavailable", "");
    pause(500).await;
    write.release();
    eventually("the late write", async || Ok(redis.calls("evalsha") > scripts)).await?;
    assert_eq!(direct.check(&token).await??.get::<i64>("visits")?, None);
    Ok(())
}
