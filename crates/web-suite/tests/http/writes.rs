//! Writes that race each other, and the session's end.

use futures_util::future::join_all;
use handstamp::{Change, Login};
use serde_json::{Map, Value};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::sleep;

use crate::harness::{Instance, Pair, Reply, on_both, seconds};

/// A request that has loaded its session, and waits.
struct Paused(oneshot::Sender<()>, JoinHandle<Reply>);

impl Paused {
    async fn start(app: &Instance, token: &str, then_write: Option<&'static str>) -> Self {
        let ((loaded, has_loaded), (resume, resumed)) = (oneshot::channel(), oneshot::channel());
        let call = app.run(async move |session| {
            loaded.send(session.info().is_ok()).unwrap();
            resumed.await.unwrap();
            let Some(key) = then_write else { return Ok(()) };
            session.set(key, &1).await
        });
        let reply = tokio::spawn(call.cookie(token).into_future());
        assert!(has_loaded.await.unwrap());
        Self(resume, reply)
    }

    async fn finish(self) -> Reply {
        self.0.send(()).unwrap();
        self.1.await.unwrap()
    }
}

#[test]
fn parallel_requests_keep_all_keys_and_slow_ones_bring_no_removed_key_back() {
    on_both(async |on| {
        let pair = Pair::start(on);
        let token =
            pair.a.login_with(Login::new("alice").set("removed", &1).unwrap()).await.token();
        let reader = Paused::start(&pair.a, &token, None).await;
        let writer = Paused::start(&pair.b, &token, Some("late")).await;

        let mut keys: Vec<_> = ('a'..='z').map(String::from).collect();
        let sets = keys.iter().enumerate().map(|(index, key)| pair.nth(index).set(key, 1));
        let calls = sets.chain([pair.b.run(async |session| session.remove("removed").await)]);
        join_all(calls.map(async |call| call.cookie(&token).await.ok())).await;
        writer.finish().await.ok();
        reader.finish().await.ok();

        keys.push("late".into());
        let expected: Map<_, _> = keys.into_iter().map(|key| (key, Value::from(1))).collect();
        assert_eq!(
            serde_json::from_str::<Map<_, _>>(&pair.a.data(&token).await).unwrap(),
            expected
        );
    });
}

#[test]
fn fifty_parallel_increments_and_updates_each_count_once() {
    on_both(async |on| {
        let pair = Pair::start(on);
        let token = pair.a.login("alice").await.token();
        let calls = (0..50).map(async |index| {
            let call = pair.nth(index).run(async |session| {
                session.update("updated", |count: Option<i64>| count.unwrap_or(0) + 1).await?;
                session.increment("added", 1).await
            });
            call.cookie(&token).await.ok().json().as_i64().unwrap()
        });
        let mut sums = join_all(calls).await;
        sums.sort_unstable();
        assert_eq!(sums, Vec::from_iter(1..=50));
        assert_eq!(pair.b.data(&token).await, r#"{"added":50,"updated":50}"#);
    });
}

#[test]
fn of_two_writes_to_one_version_one_conflicts() {
    on_both(async |on| {
        let pair = Pair::start(on);
        let token = pair.a.set("count", 0).await.token();
        let version = pair.a.run(async |session| Ok(session.info()?.version().to_owned()));
        let version = version.cookie(&token).await.json();
        let calls = (0..2).map(async |index| {
            let change = Change::new().increment("count", 1).if_version(version.as_str().unwrap());
            let call = pair.nth(index).run(async |session| session.write(change).await.map(drop));
            call.cookie(&token).await.outcome()
        });
        let mut outcomes = join_all(calls).await;
        outcomes.sort();
        assert_eq!(outcomes, ["409 version_conflict", "null"]);
    });
}

#[test]
fn a_write_after_the_session_ended_elsewhere_is_told_and_brings_nothing_back() {
    on_both(async |on| {
        let Pair { a, b, redis } = &Pair::start(on);
        for reason in ["logged_out", "kicked", "expired"] {
            let lifetime = seconds(if reason == "expired" { 3 } else { 600 });
            let token = a.login_with(Login::new("alice").lifetime(lifetime)).await.token();
            let (writer, keys) = (Paused::start(a, &token, Some("late")).await, redis.keys());
            match reason {
                "logged_out" => drop(b.logout().cookie(&token).await.ok()),
                "kicked" => assert_eq!(b.kick("alice").await, 1),
                _ => sleep(lifetime + seconds(1) / 4).await,
            }
            let (reply, refusal) = (writer.finish().await, format!("401 {reason}"));
            assert_eq!((&reply.outcome(), reply.set_cookie()), (&refusal, None));
            assert_eq!((b.who(&token).await, b.listed("alice").await), (refusal, 0));
            assert_eq!(redis.keys(), keys);
        }
    });
}

#[test]
fn ten_parallel_rotations_leave_one_successor_with_the_data() {
    on_both(async |on| {
        let pair = Pair::start(on);
        let old = pair.a.login_with(Login::new("alice").set("cart", &1).unwrap()).await.token();
        let replies =
            join_all((0..10).map(async |index| pair.nth(index).rotate().cookie(&old).await)).await;
        let (won, lost): (Vec<_>, Vec<_>) =
            replies.iter().partition(|reply| reply.set_cookie().is_some());
        assert_eq!(won.len(), 1);
        assert!(lost.iter().all(|reply| reply.outcome() == "401 rotated"));
        assert_eq!(pair.b.data(&won[0].token()).await, r#"{"cart":1}"#);
        assert_eq!(pair.b.listed("alice").await, 1);
    });
}
