//! A cluster whose slots move.

use std::sync::{Arc, Once};

use futures_util::future::try_join_all;
use handstamp::{Change, Event, Result, Sessions};
use testkit::Cluster;
use tokio::task::{JoinHandle, block_in_place, spawn_blocking};

use crate::manual;
use crate::support::{Shortcuts, eventually, open, patient, refused, steady};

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
    let tokens = sessions.crowd(600).await?;
    let migration = moving(&cluster, 0, 2, 400);
    let moved = async || Ok(cluster.nodes()[0].calls("migrate") > 0);
    eventually("the first account to move", moved).await?;
    assert_eq!(sessions.kick_everyone(None).await?, 600);
    assert_eq!(sessions.working(&tokens).await?, 0);
    migration.await.unwrap();
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn kicking_everyone_goes_round_again_for_accounts_that_moved_behind_it() -> Result<()> {
    let (cluster, url) = start();
    let tokens = open(&url).await?.crowd(90).await?;
    let (held, moved) = (Arc::downgrade(&cluster), Once::new());
    // Holds the walk up at its first primary, and moves the last one's accounts there.
    let at_first_kick = move |_: &Event| {
        let cluster = held.upgrade().unwrap();
        let mut walked: Vec<_> = cluster.nodes().iter().collect();
        walked.sort_by_key(|node| node.port());
        block_in_place(|| moved.call_once(|| cluster.move_slots(walked[2], walked[0], 60)));
    };
    let builder = Sessions::builder("shop", &url).settings(patient()).on_event(at_first_kick);
    let sessions = builder.open().await?;
    assert_eq!(sessions.kick_everyone(None).await?, 90);
    assert_eq!(sessions.working(&tokens).await?, 0);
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
