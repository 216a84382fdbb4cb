//! Crashes, and a Redis that is absent, frozen or badly set up.

use std::process::Command;
use std::time::Duration;

use serde_json::json;
use testkit::{Options, Process, Redis, Relay, wait_until};

use crate::support::{Launch, PATIENCE, Server, assert_contains};

#[test]
fn the_embedded_file_keeps_sessions_and_endings_through_kill_9() {
    let launch = Launch::in_memory().unset("STORE");
    let server = launch.start();
    let [alice, bob] = ["alice", "bob"].map(|user| server.login(user));
    server.write(&alice, json!({"set": {"cart": [1]}})).ok();
    server.call("PUT /v1/users/bob/ban").send().ok();
    server.process.kill();

    let server = launch.start();
    assert_eq!(server.check(&alice).ok()["data"], json!({"cart": [1]}));
    assert_eq!(server.state(&bob), "banned");
    server.try_login(json!({"user_id": "bob"})).problem(403, "banned");
}

#[test]
fn the_embedded_file_works_again_after_the_disk_has_refused_writes() {
    let launch = Launch::in_memory().unset("STORE");
    // With the signal ignored, a write past the size limit fails as it would on a full disk.
    let mut shell = Command::new("sh");
    let script = r#"trap "" XFSZ; echo $$ >pid; exec "$0" serve"#;
    let serve = launch.command();
    shell.args(["-c", script]).arg(serve.get_program()).current_dir(launch.folder());
    shell.envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let server = Server { process: Process::spawn(shell), launch };
    server.process.wait_for_port(server.launch.port);
    let pid = std::fs::read_to_string(server.launch.folder().join("pid")).unwrap();
    let limit_files = |size: &str| {
        let set = Command::new("prlimit").args(["--pid", pid.trim(), size]).status();
        assert!(set.expect("prlimit is needed: apt-get install util-linux").success());
    };

    let alice = server.login("alice");
    limit_files("--fsize=0:");
    server.try_login(json!({"user_id": "bob"})).problem(503, "unavailable");
    server.keyless("GET /readyz").send().problem(503, "unavailable");
    limit_files("--fsize=unlimited:");
    server.wait_until_ready();
    assert_eq!(server.kick("alice"), 1);
    assert_eq!(server.state(&alice), "kicked");
}

#[test]
fn kicks_of_many_give_up_soon_when_redis_takes_no_writes() {
    let redis = Redis::start();
    let patient = Launch::on(&redis.url()).start();
    let users: Vec<String> = (0..10_000).map(|user| user.to_string()).collect();
    users.iter().step_by(50).for_each(|user| drop(patient.login(user)));
    let server = Launch::on(&redis.url()).set("STORE_DEADLINE", "1s").start();
    // Longer than the test waits for any answer.
    redis.query::<()>(&["CLIENT", "PAUSE", "600000", "WRITE"]);
    let batch = server.call("POST /v1/kicks").body(json!({"user_ids": users}));
    assert!(batch.problem(503, "unavailable")["failed"].as_array().unwrap().len() >= 200);
    let everyone = server.call("POST /v1/kicks").body(json!({"everyone": true}));
    assert_eq!(everyone.problem(503, "unavailable")["failed"], json!([]));
}

#[test]
fn a_server_that_starts_before_redis_waits_unready() {
    let redis = Redis::start();
    redis.kill();
    let server = Launch::on(&redis.url()).set("STORE_DEADLINE", "1s").start_unready();
    server.keyless("GET /healthz").send().expect(200);
    server.keyless("GET /readyz").send().problem(503, "unavailable");
    server.try_login("{}").problem(503, "unavailable");
    wait_until("a word of it", PATIENCE, || {
        server.process.output().contains("waiting for the store")
    });

    redis.restart();
    wait_until("a login to work", PATIENCE, || server.try_login("{}").status == 201);
    server.wait_until_ready();
}

#[test]
fn wrong_credentials_stop_the_server() {
    let redis = Redis::with(Options::default().acl_user("shop", "right", "~* &* +@all"));
    for credentials in ["shop:s3cret@", ""] {
        let refusal = Launch::on(&redis.url().replace("//", &format!("//{credentials}"))).refusal();
        assert_contains(&refusal, "error: store: ");
        assert_contains(&refusal, "password");
        assert!(!refusal.contains("s3cret"), "{refusal}");
    }
}

#[test]
fn a_frozen_redis_is_503_everywhere_and_never_logged_out() {
    let redis = Redis::start();
    let launch = Launch::on(&redis.url()).set("STORE_DEADLINE", "2s").set("LOGIN_PAGE", "/login");
    let server = launch.start();
    let [session, leaving] = ["alice", "bob"].map(|user| server.login(user));
    redis.freeze();
    let page = server.keyless("GET /auth").header("x-forwarded-method", "GET").page_load();
    let calls = [
        page.cookie(&session),
        server.call("GET /v1/session").of(&session),
        server.call("DELETE /v1/session").of(&leaving),
        server.call("POST /v1/sessions"),
        server.call("DELETE /v1/users/bob/sessions"),
        server.call("GET /v1/events/stream"),
        server.keyless("GET /readyz"),
    ];
    std::thread::scope(|scope| {
        for call in calls {
            scope.spawn(|| {
                let answer = call.send();
                answer.problem(503, "unavailable");
                assert_eq!(answer.header("retry-after"), Some("1"));
                assert_eq!(answer.header("x-session-reason"), None);
            });
        }
        let batch = server.call("POST /v1/kicks").body(json!({"user_ids": ["bob", 7]}));
        assert_eq!(batch.problem(503, "unavailable")["failed"], json!(["7", "bob"]));
    });
    server.keyless("GET /healthz").send().expect(200);

    redis.thaw();
    wait_until("the same token to work", PATIENCE, || server.check(&session).status == 200);
}

#[test]
fn a_login_is_stored_before_its_answer_leaves() {
    let redis = Redis::start();
    let relay = Relay::to(redis.port());
    let (slow, other) = (Launch::on(&relay.url()).start(), Launch::on(&redis.url()).start());
    relay.delay_replies(Duration::from_millis(300));
    assert_eq!(other.state(&slow.login("alice")), "live");
}

#[test]
fn a_ban_that_redis_may_evict_says_so() {
    let options = Options::default().config("maxmemory 100mb");
    let redis = Redis::with(options.config("maxmemory-policy allkeys-lru"));
    let server = Launch::on(&redis.url()).start();
    let session = server.login("alice");
    server.call("PUT /v1/users/alice/ban").send().problem(409, "ban_not_durable");
    assert_eq!(server.state(&session), "banned");
}

#[test]
fn a_kick_that_no_replica_confirms_says_so() {
    let primary = Redis::start();
    let replica =
        Redis::with(Options::default().config(format!("replicaof 127.0.0.1 {}", primary.port())));
    wait_until("the replica", PATIENCE, || {
        primary.query::<String>(&["INFO", "replication"]).contains("state=online")
    });
    let server = Launch::on(&primary.url()).set("STORE_DEADLINE", "3s").start();
    server.login("alice");
    replica.freeze();
    server.call("DELETE /v1/users/alice/sessions").send().problem(503, "unconfirmed");
}
