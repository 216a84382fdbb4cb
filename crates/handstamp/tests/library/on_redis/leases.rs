//! Checks from memory, and what keeps them right.

use std::time::Duration;

use futures_util::future::try_join_all;
use handstamp::{Change, Login, Reason, Result, Settings};
use testkit::{Cluster, Options, Redis};
use tokio::time::{Instant, sleep, timeout};

use super::{Relayed, hold, key, leases};
use crate::support::{
    SLACK, Shortcuts, eventually, open, open_with, patient, pause, secs, steady, steady_sentinel,
};

/// Repeated checks make almost no calls, and holders that answer spare the writer their leases.
async fn leases_work(url: &str, primaries: &[&Redis]) -> Result<()> {
    let (writer, holders) = (open(url).await?, [open(url).await?, open(url).await?]);
    let reads = || primaries.iter().map(|node| node.calls("hmget")).sum::<u64>();
    let (token, before) = (writer.token("alice").await?, reads());
    for _ in 0..10_000 {
        holders[0].check(&token).await??;
    }
    assert!(reads() - before < 100);

    let mut waits = Vec::new();
    for user in 0..20 {
        let token = writer.token(user).await?;
        let home = primaries.iter().find(|node| node.keys().contains(&key(&token))).unwrap();
        for holder in &holders {
            hold(home, holder, &token).await?;
        }
        let began = Instant::now();
        writer.logout(&token).await?;
        waits.push(began.elapsed());
        for holder in &holders {
            assert_eq!(holder.reason(&token).await?, Some(Reason::LoggedOut));
        }
    }
    assert!(waits.iter().filter(|wait| **wait < secs(1) / 2).count() > 10, "{waits:?}");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn standalone_gives_and_recalls_leases() -> Result<()> {
    let redis = Redis::start();
    leases_work(&redis.url(), &[&redis]).await
}

#[tokio::test(flavor = "multi_thread")]
async fn sentinel_gives_and_recalls_leases() -> Result<()> {
    let sentinel = steady_sentinel(Options::default());
    leases_work(&sentinel.url(), &[sentinel.primary()]).await
}

#[tokio::test(flavor = "multi_thread")]
async fn cluster_gives_and_recalls_leases() -> Result<()> {
    let cluster = steady(Cluster::without_replicas(Options::default()));
    leases_work(&cluster.url(), &cluster.primaries()).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_deaf_holder_delays_each_kind_of_write_by_a_lease_and_no_more() -> Result<()> {
    let round = async |kind| {
        let Relayed { direct, relayed, relay, redis } = Relayed::start().await?;
        let (token, alice) = (direct.token("alice").await?, direct.user("alice")?);
        hold(&redis, &relayed, &token).await?;
        relay.block_subscribers(true);
        let write = async {
            match kind {
                0 => alice.kick().await.map(drop),
                1 => direct.logout(&token).await,
                2 => alice.ban(None, None).await.map(drop),
                3 => alice.set_profile(&1).await.map(drop),
                _ => direct.write(&token, Change::new().set("k", &1)?).await.map(drop),
            }
        };
        timeout(secs(1) + SLACK, write).await.unwrap()?;
        let answer = relayed.check(&token).await?;
        let is_old = answer.is_ok_and(|old| old.profile_json().or(old.data_json()).is_none());
        assert!(!is_old, "write {kind}");
        Result::<()>::Ok(())
    };
    try_join_all((0..5).map(round)).await.map(drop)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_ending_with_nothing_to_do_still_waits_for_holders() -> Result<()> {
    let Relayed { direct, relayed, relay, redis } = Relayed::start().await?;
    for second_is_kick in [true, false] {
        let token = direct.token(second_is_kick).await?;
        let user = direct.user(second_is_kick)?;
        hold(&redis, &relayed, &token).await?;
        relay.block_subscribers(true);
        let second = async {
            eventually("the first kick", async || Ok(user.sessions().await?.is_empty())).await?;
            match second_is_kick {
                true => assert_eq!(user.kick().await?, 0),
                false => direct.logout(&token).await?,
            }
            relayed.reason(&token).await
        };
        assert_eq!(tokio::try_join!(user.kick(), second)?, (1, Some(Reason::Kicked)));
        relay.block_subscribers(false);
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_recall_that_overtakes_its_grant_cancels_it() -> Result<()> {
    let Relayed { direct, relayed, relay, redis } = Relayed::start().await?;
    let mut overtaken = 0;
    for user in 0..3 {
        let token = direct.token(user).await?;
        relayed.check(&token).await??;
        // The grant's reply is slow, and the recall, on its own connection, is not.
        relay.delay_replies(Duration::from_millis(400));
        let (holder, asked) = (relayed.clone(), token.clone());
        let grant = tokio::spawn(async move { holder.reason(&asked).await });
        let granted = async || Ok(leases(&redis, &token).is_some() || grant.is_finished());
        eventually("the grant", granted).await?;
        pause(30).await;
        relay.delay_replies(Duration::ZERO);
        direct.user(user)?.kick().await?;
        overtaken += usize::from(!grant.is_finished());
        grant.await.unwrap()?;
        assert_eq!(relayed.reason(&token).await?, Some(Reason::Kicked));
    }
    assert!(overtaken > 0);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_key_deleted_behind_our_back_shows_within_a_second() -> Result<()> {
    let redis = Redis::start();
    let sessions = open(&redis.url()).await?;
    let token = sessions.token("alice").await?;
    hold(&redis, &sessions, &token).await?;
    redis.query::<()>(&["DEL", &key(&token)]);
    sleep(secs(1)).await;
    assert_eq!(sessions.reason(&token).await?, Some(Reason::Unknown));
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn an_instance_with_leases_off_takes_none_and_still_recalls() -> Result<()> {
    let redis = Redis::start();
    let plain = open_with("shop", &redis.url(), Settings { leases: false, ..patient() }).await?;
    let (holder, token) = (open(&redis.url()).await?, plain.token("alice").await?);
    plain.warm(&token).await?;
    assert_eq!(leases(&redis, &token), None);
    hold(&redis, &holder, &token).await?;
    plain.logout(&token).await?;
    assert_eq!(holder.reason(&token).await?, Some(Reason::LoggedOut));
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn an_account_that_is_written_often_is_not_leased_until_it_calms_down() -> Result<()> {
    let redis = Redis::start();
    let sessions = open(&redis.url()).await?;
    let token = sessions.token("alice").await?;
    for _ in 0..30 {
        sessions.write(&token, Change::new().increment("n", 1)).await?;
        sessions.warm(&token).await?;
    }
    assert_eq!(leases(&redis, &token), None);
    hold(&redis, &sessions, &token).await
}

#[tokio::test(flavor = "multi_thread")]
async fn the_cache_serves_no_more_sessions_than_fit_its_bound() -> Result<()> {
    let redis = Redis::start();
    let writer = open(&redis.url()).await?;
    let mut tokens = Vec::new();
    for user in 0..60 {
        tokens.push(writer.start(Login::new(user).set("k", &"x".repeat(10_000))?).await?);
    }
    for (cache_bytes, from_memory) in [(200_000, 1..=20), (32 << 20, 21..=60)] {
        let holder = open_with("shop", &redis.url(), Settings { cache_bytes, ..patient() }).await?;
        let mut most = 0;
        for _ in 0..3 {
            try_join_all(tokens.iter().map(|token| holder.warm(token))).await?;
            let reads = redis.calls("hmget");
            assert_eq!(holder.working(&tokens).await?, 60);
            most = most.max(60 - (redis.calls("hmget") - reads));
        }
        assert!(from_memory.contains(&most), "{most} in {cache_bytes} bytes");
    }
    Ok(())
}
