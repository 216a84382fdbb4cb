//! Expiry, through HTTP.

use std::time::Instant;

use handstamp::Timestamp;
use serde_json::json;
use testkit::{Redis, wait_until};

use crate::support::{Launch, PATIENCE, Server, Session, assert_contains, sleep};

#[test]
fn a_used_session_slides_and_one_that_is_only_watched_does_not() {
    let server = Server::start();
    let [used, watched] =
        ["alice", "bob"].map(|user| server.login_with(json!({"user_id": user, "idle_timeout": 4})));
    let began = Instant::now();
    while began.elapsed().as_secs() < 6 {
        server.check(&used).ok();
        server.state(&watched);
        server.call(&format!("GET /v1/users/bob/sessions/{}", watched.id)).send();
        sleep(0.25);
    }
    assert_eq!(server.state(&watched), "idle");
    assert_eq!(server.kick("alice"), 1);
}

#[test]
fn neither_use_nor_rotation_nor_writes_outlast_the_lifetime() {
    let redis = Redis::start();
    let server = Launch::on(&redis.url()).start();
    let old = server.login_with(json!({"user_id": "alice", "idle_timeout": 4, "lifetime": 6}));
    let session = Session::from(server.call("POST /v1/session/rotate").of(&old).send());
    wait_until("a write to be refused", PATIENCE, || {
        server.write(&session, json!({"increment": {"n": 1}})).status != 200
    });
    let late = server.write(&session, json!({"increment": {"n": 1}}));
    assert_eq!(late.problem(404, "no_session")["reason"], "expired");
    let accounts: Vec<_> = redis.keys().into_iter().filter(|it| it.contains(":session:")).collect();
    assert!(!accounts.is_empty());
    assert!(accounts.iter().all(|key| redis.query::<i64>(&["TTL", key]) > 0));
}

#[test]
fn a_short_login_neither_cuts_a_remembered_one_short_nor_takes_its_place() {
    let server = Server::start();
    let remembered =
        server.try_login(json!({"user_id": "alice", "remember": true, "lifetime": 600}));
    let plain = server.try_login(json!({"user_id": "alice", "lifetime": 1}));
    assert_contains(&remembered.text, "Max-Age=");
    assert!(!plain.text.contains("Max-Age"));
    let (remembered, plain) = (remembered.into(), plain.into());
    wait_until("the short one to expire", PATIENCE, || server.state(&plain) == "expired");

    server.login_with(json!({"user_id": "alice", "limit": {"max": 2}}));
    assert_eq!(server.state(&remembered), "live");
    assert_eq!(server.kick("alice"), 2);
}

#[test]
fn servers_whose_clocks_are_20_minutes_apart_agree() {
    let redis = Redis::start();
    let right = Launch::on(&redis.url()).start();
    let fast = Launch::on(&redis.url()).clock("+20m").start();
    let [right_clock, fast_clock] = [&right, &fast].map(|server| {
        server.process.output().split(' ').next().unwrap().parse::<Timestamp>().unwrap()
    });
    assert!(fast_clock.duration_since(right_clock).as_mins() >= 20);

    for (from, to) in [(&right, &fast), (&fast, &right)] {
        let session = from.login_with(json!({"user_id": "alice", "lifetime": "10m"}));
        let seen = to.call("GET /v1/session?max_age=5m").of(&session).send().ok();
        assert_eq!(seen["expires_at"], from.check(&session).ok()["expires_at"]);
        let short = from.login_with(json!({"user_id": "alice", "lifetime": 1}));
        wait_until("it to expire on both", PATIENCE, || {
            [from, to].map(|server| server.state(&short)) == ["expired"; 2]
        });
    }
}
