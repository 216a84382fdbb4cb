//! A new primary, under traffic.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use handstamp::{Change, Error, Result, Sessions, Settings, Token};
use testkit::{Cluster, Redis, Sentinel};
use tokio::time::sleep;

use super::key;
use crate::support::{Shortcuts, eventually, open, open_with, pause, secs};

const USERS: usize = 1000;

/// Kicks one user after another, and checks one that stays, until told to stop.
async fn traffic(
    sessions: Sessions,
    tokens: Vec<Token>,
    kicked: Arc<Mutex<Vec<Token>>>,
    stop: Arc<AtomicBool>,
) -> Result<()> {
    for (user, token) in tokens.iter().enumerate().skip(1) {
        match sessions.user(user)?.kick().await {
            Ok(_) => kicked.lock().unwrap().push(token.clone()),
            Err(Error::Unavailable(_) | Error::Unconfirmed) => {}
            Err(error) => return Err(error),
        }
        match sessions.check(&tokens[0]).await {
            Err(Error::Unavailable(_)) => {}
            answer => drop(answer??),
        }
        if stop.load(Ordering::SeqCst) {
            break;
        }
        pause(5).await;
    }
    Ok(())
}

/// `fail_over` returns once a new primary is announced, and gives that node.
async fn survives<'a>(url: &str, fail_over: impl FnOnce() -> &'a Redis) -> Result<()> {
    let preparing = open(url).await?;
    let tokens = preparing.crowd(USERS).await?;
    // A confirmed kick on each primary shows that a replica has every login.
    for user in USERS..USERS + 20 {
        preparing.token(user).await?;
    }
    assert_eq!(preparing.kick_users(USERS..USERS + 20, None).await?.ended, 20);
    let settings = Settings { store_deadline: secs(2), ..Settings::default() };
    let sessions = open_with("shop", url, settings).await?;
    let (kicked, stop) = (Arc::<Mutex<Vec<Token>>>::default(), Arc::<AtomicBool>::default());
    let task =
        tokio::spawn(traffic(sessions.clone(), tokens.clone(), kicked.clone(), stop.clone()));
    eventually("traffic", async || Ok(kicked.lock().unwrap().len() >= 20)).await?;

    let primary = fail_over();
    sleep(secs(2)).await;
    stop.store(true, Ordering::SeqCst);
    let fresh = futures_util::future::try_join_all((0..30).map(|n| sessions.token(-1 - n))).await?;
    assert!(fresh.iter().any(|token| primary.try_query(&["EXISTS", &key(token)]) == Ok(true)));
    sessions.write(&tokens[0], Change::new().increment("n", 1)).await?;
    task.await.unwrap()?;
    let kicked = kicked.lock().unwrap().clone();
    assert_eq!(preparing.working(&kicked).await?, 0);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn sentinel_by_crash_undoes_no_kick_and_serves_within_2_s() -> Result<()> {
    let sentinel = Sentinel::start();
    survives(&sentinel.url(), || {
        let old = sentinel.primary();
        old.kill();
        sentinel.wait_for_new_primary(old.port())
    })
    .await
}

#[tokio::test(flavor = "multi_thread")]
async fn sentinel_by_command_undoes_no_kick_and_serves_within_2_s() -> Result<()> {
    let sentinel = Sentinel::start();
    survives(&sentinel.url(), || sentinel.failover()).await
}

#[tokio::test(flavor = "multi_thread")]
async fn cluster_by_crash_undoes_no_kick_and_serves_within_2_s() -> Result<()> {
    let cluster = Cluster::start();
    survives(&cluster.url(), || {
        let old = cluster.primaries()[0];
        let heir = cluster.replica_of(old).unwrap();
        old.kill();
        cluster.wait_healthy();
        heir
    })
    .await
}

#[tokio::test(flavor = "multi_thread")]
async fn cluster_by_command_undoes_no_kick_and_serves_within_2_s() -> Result<()> {
    let cluster = Cluster::start();
    survives(&cluster.url(), || cluster.failover(cluster.primaries()[1])).await
}
