//! A cluster whose slots move.

use std::sync::Arc;

use futures_util::future::try_join_all;
use handstamp::{Change, Result, Sessions};
use testkit::Cluster;
use tokio::task::{JoinHandle, spawn_blocking};

use crate::manual;
use crate::support::{Shortcuts, open, refused, steady};

fn start() -> (Arc<Cluster>, String) {
    let cluster = steady(Cluster::without_replicas(manual::cluster_node()));
    let url = manual::url(&cluster.url());
    (Arc::new(cluster), url)
}

fn moving(cluster: &Arc<Cluster>, from: usize, to: usize, count: usize) -> JoinHandle<()> {
    let cluster = cluster.clone();
    spawn_blocking(move || cluster.move_slots(&cluster.nodes()[from], &cluster.nodes()[to], count))
}

#[tokio::test(flavor = "multi_thread")]
async fn while_slots_move_300_users_see_no_error_and_lose_no_write() -> Result<()> {
    let (cluster, url) = start();
    let (a, b) = (open(&url).await?, open(&url).await?);
    let (tokens, mut rounds) = (a.crowd(300).await?, 0);
    for (from, to) in [(0, 1), (1, 2)] {
        let migration = moving(&cluster, from, to, 70);
        while !migration.is_finished() {
            rounds += 1;
            let round = tokens.iter().map(async |token| {
                a.write(token, Change::new().increment("n", 1)).await?;
                assert_eq!(b.check(token).await??.get("n")?, Some(rounds));
                Result::<()>::Ok(())
            });
            try_join_all(round).await?;
        }
        migration.await.unwrap();
    }
    assert!(rounds > 0 && cluster.nodes().iter().all(|node| !node.keys().is_empty()));
    manual::assert_nothing_denied(cluster.nodes());
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn kicking_everyone_while_slots_move_misses_nobody() -> Result<()> {
    let (cluster, url) = start();
    let sessions = open(&url).await?;
    // Both ways, since a walk misses only what moves to a primary that it has passed.
    for (from, to) in [(0, 2), (2, 0)] {
        let tokens = sessions.crowd(600).await?;
        let migration = moving(&cluster, from, to, 400);
        assert_eq!(sessions.kick_everyone(None).await?, 600);
        assert_eq!(sessions.working(&tokens).await?, 0);
        migration.await.unwrap();
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn kicking_everyone_reaches_a_primary_that_has_just_got_its_first_slots() -> Result<()> {
    let (cluster, url) = start();
    let (giver, newcomer) = (&cluster.nodes()[0], &cluster.nodes()[2]);
    // The newcomer's slots are still empty, so they can change hands in one step.
    for node in cluster.nodes() {
        node.query::<()>(&["CLUSTER", "DELSLOTSRANGE", "10923", "16383"]);
    }
    giver.query::<()>(&["CLUSTER", "ADDSLOTSRANGE", "10923", "16383"]);
    giver.query::<()>(&["CLUSTER", "BUMPEPOCH"]);
    cluster.wait_healthy();

    let sessions = open(&url).await?;
    let tokens = sessions.crowd(100).await?;
    // While its first slot is only half moved, no walk can reach what it holds.
    let (id, hasty) =
        (newcomer.query::<String>(&["CLUSTER", "MYID"]), Sessions::open("shop", &url));
    giver.query::<()>(&["CLUSTER", "SETSLOT", "16383", "MIGRATING", &id]);
    refused(hasty.await?.kick_everyone(None).await, "unavailable", "");
    giver.query::<()>(&["CLUSTER", "SETSLOT", "16383", "STABLE"]);
    cluster.move_slots(giver, newcomer, 20);
    assert_eq!(sessions.kick_everyone(None).await?, 100);
    assert_eq!(sessions.working(&tokens).await?, 0);
    Ok(())
}
