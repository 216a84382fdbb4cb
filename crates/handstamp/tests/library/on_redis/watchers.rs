//! `Sessions::ended` when messages or Redis fail, and in numbers.

use futures_util::future::join_all;
use handstamp::{Reason, Result, Sessions};
use testkit::{Options, Redis};
use tokio::time::{sleep, timeout};

use super::{Relayed, stat};
use crate::support::{PATIENCE, SLACK, Shortcuts, eventually, open, secs};

#[tokio::test(flavor = "multi_thread")]
async fn with_pub_sub_cut_a_kick_is_noticed_within_five_seconds() -> Result<()> {
    let Relayed { direct, relayed, relay, redis } = Relayed::start().await?;
    let (token, reads) = (direct.token("alice").await?, redis.calls("hmget"));
    let ended = tokio::spawn(relayed.ended(&token));
    eventually("the watcher's read", async || Ok(redis.calls("hmget") > reads)).await?;
    relay.block_subscribers(true);
    direct.user("alice")?.kick().await?;
    assert_eq!(timeout(secs(5), ended).await.unwrap().unwrap().reason, Reason::Kicked);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn an_outage_is_not_an_ending() -> Result<()> {
    let redis = Redis::with(Options::default().aof());
    let watching = Sessions::open("shop", &redis.url()).await?;
    let ended = tokio::spawn(watching.ended(&watching.token("alice").await?));
    redis.kill();
    sleep(secs(2)).await;
    redis.restart();
    assert!(!ended.is_finished());
    open(&redis.url()).await?.user("alice")?.kick().await?;
    assert_eq!(timeout(secs(3) + SLACK, ended).await.unwrap().unwrap().reason, Reason::Kicked);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn ten_thousand_watchers_add_no_connection() -> Result<()> {
    let redis = Redis::start();
    let (kicking, watching) = (open(&redis.url()).await?, open(&redis.url()).await?);
    let tokens = kicking.crowd(100).await?;
    let (clients, reads) = (stat(&redis, "connected_clients"), redis.calls("hmget"));
    let watch = |token| tokio::spawn(watching.ended(token));
    let watchers: Vec<_> = tokens.iter().cycle().take(10_000).map(watch).collect();
    eventually("every first read", async || Ok(redis.calls("hmget") >= reads + 10_000)).await?;
    // Our own earlier questions may not have been hung up yet.
    eventually("no more clients", async || Ok(stat(&redis, "connected_clients") <= clients))
        .await?;
    assert_eq!(kicking.kick_everyone(None).await?, 100);
    for ended in timeout(PATIENCE / 2, join_all(watchers)).await.unwrap() {
        assert_eq!(ended.unwrap().reason, Reason::Kicked);
    }
    Ok(())
}
