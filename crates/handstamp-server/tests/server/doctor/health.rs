//! Reaching Redis, its memory, and what it keeps.

use std::fs;
use std::time::Duration;

use testkit::{Cluster, Options, Redis, Relay, Sentinel, free_port, wait_until};

use super::{Findings, doctor, examine};
use crate::support::{PATIENCE, Program, assert_contains};

fn configured(lines: &str) -> Redis {
    Redis::with(Options::default().config(lines))
}

/// Two megabytes that may be evicted.
fn fill(redis: &Redis) {
    for n in 0..20 {
        redis.query::<()>(&["SET", &format!("cache:{n}"), &"x".repeat(100_000), "EX", "600"]);
    }
}

fn limit_memory(redis: &Redis, times_used: f64) {
    let info: String = redis.query(&["INFO", "memory"]);
    let used = info.lines().find_map(|line| line.strip_prefix("used_memory:")).unwrap();
    let limit = (used.parse::<f64>().unwrap() * times_used).round();
    redis.query::<()>(&["CONFIG", "SET", "maxmemory", &limit.to_string()]);
}

#[test]
fn a_redis_set_up_as_advised_passes_every_check() {
    let advised = "appendonly yes\nmaxmemory 256mb\nmaxmemory-policy volatile-ttl";
    let sentinel = Sentinel::with(Options::default().config(advised));
    let findings = examine(&sentinel.url());
    findings.has("ok", "connection", "sentinel, at 127.0.0.1").has("ok", "replicas", "replicas");
    assert_eq!(findings.0.len(), 15);
    // A busy machine can be slow even on loopback.
    let is_fine = |it: &serde_json::Value| it["level"] == "ok" || it["check"] == "latency";
    assert!(findings.0.iter().all(is_fine), "{findings:#?}");
}

#[test]
fn a_redis_with_its_defaults_gets_warnings_and_exits_with_zero() {
    let redis = Redis::start();
    examine(&redis.url())
        .has("ok", "version", ".")
        .has("warning", "memory", "with no limit")
        .has("warning", "persistence", "is off")
        .has("warning", "restart", "started")
        .has("warning", "replicas", "0 replicas");
    let plain = Program::new(&["doctor", "--store", &redis.url(), "--app", "shop"]);
    let plain = plain.set("STORE_DEADLINE", "20s").run();
    for part in
        ["WARNING  persistence", "Breaks: A restart", "Fix: Set appendonly yes.", "0 failures"]
    {
        plain.says(part);
    }
}

#[test]
fn no_connection_is_a_failure_that_names_the_cause_and_no_password() {
    let nowhere = doctor(&format!("redis://127.0.0.1:{}", free_port())).set("STORE_DEADLINE", "1s");
    Findings::from(nowhere).has("failure", "connection", "cannot be reached");

    let redis = Redis::with(Options::default().acl_user("shop", "right", "~* &* +@all"));
    let findings = examine(&redis.url().replace("//", "//shop:s3cret@"));
    findings.has("failure", "connection", "refused the user name or password");
    assert!(!format!("{findings:?}").contains("s3cret"));

    redis.freeze();
    Findings::from(doctor(&redis.url()).set("STORE_DEADLINE", "200ms")).has(
        "failure",
        "connection",
        "in time",
    );
}

#[test]
fn a_missing_store_or_app_is_named() {
    Program::new(&["doctor"]).run().fails("--store");
    Program::new(&["doctor", "--store", "redis://127.0.0.1:1"]).run().fails("--app");
}

#[test]
fn certificates_come_from_the_settings_file() {
    let (redis, folder) = (Redis::with(Options::default().tls()), tempfile::tempdir().unwrap());
    examine(&redis.url()).has("failure", "connection", "certificate");
    let (files, path) = (redis.tls_files(), folder.path().join("handstamp.toml"));
    let (ca, cert, key) = (&files.ca, &files.cert, &files.key);
    fs::write(&path, format!("[tls]\nca_file = {ca:?}\ncert_file = {cert:?}\nkey_file = {key:?}"))
        .unwrap();
    let findings = Findings::from(doctor(&redis.url()).set("CONFIG", path.to_str().unwrap()));
    findings.has("ok", "write and read", "read back").has("ok", "permissions", "no command");
}

#[test]
fn a_distant_redis_is_slow() {
    let redis = Redis::start();
    let relay = Relay::to(redis.port());
    relay.delay_replies(Duration::from_millis(30));
    examine(&relay.url()).has("warning", "latency", "a round trip takes");
}

#[test]
fn a_policy_that_may_evict_bans_fails_once_there_is_a_limit() {
    let redis = configured("maxmemory-policy allkeys-lru");
    examine(&redis.url()).has("warning", "eviction policy", "allkeys-lru");
    limit_memory(&redis, 50.0);
    examine(&redis.url()).has("failure", "eviction policy", "allkeys-lru");
    redis.query::<()>(&["CONFIG", "SET", "maxmemory-policy", "volatile-lru"]);
    examine(&redis.url()).has("warning", "eviction policy", "volatile-lru");
}

#[test]
fn evictions_and_little_headroom_are_warnings() {
    let redis = configured("maxmemory-policy volatile-ttl");
    fill(&redis);
    limit_memory(&redis, 0.8);
    examine(&redis.url()).has("warning", "evictions", "keys evicted").has("warning", "memory", "%");
}

#[test]
fn full_memory_fails_the_write() {
    let redis = Redis::start();
    fill(&redis);
    limit_memory(&redis, 0.5);
    examine(&redis.url())
        .has("failure", "memory", "%")
        .has("failure", "write and read", "memory is full")
        .has("ok", "permissions", "no command");
}

#[test]
fn a_snapshot_that_cannot_be_written_is_a_failure() {
    let redis = Redis::start();
    let folder: Vec<String> = redis.query(&["CONFIG", "GET", "dir"]);
    fs::create_dir(format!("{}/dump.rdb", folder[1])).unwrap();
    redis.query::<()>(&["BGSAVE"]);
    wait_until("the snapshot to fail", PATIENCE, || {
        redis.query::<String>(&["INFO", "persistence"]).contains("rdb_last_bgsave_status:err")
    });
    examine(&redis.url()).has("failure", "persistence", "failed");
}

#[test]
fn on_a_cluster_each_primary_is_judged_and_lost_slots_fail() {
    let cluster =
        Cluster::without_replicas(Options::default().config("cluster-node-timeout 60000"));
    let [first, second, _] = cluster.nodes() else { panic!() };
    second.query::<()>(&["CONFIG", "SET", "maxmemory-policy", "allkeys-lfu"]);
    examine(&cluster.url())
        .has("ok", "slots", "all 16384")
        .has("ok", "permissions", "no command")
        .has("warning", "eviction policy", &format!("{}: allkeys-lfu", second.port()));

    cluster.nodes().iter().for_each(|node| node.query(&["CLUSTER", "DELSLOTS", "0", "1"]));
    let hasty = || Findings::from(doctor(&cluster.url()).set("STORE_DEADLINE", "2s"));
    hasty().has("failure", "slots", "2 of 16384");

    first.kill();
    let findings = hasty();
    findings.has("failure", "connection", &first.port().to_string());
    assert_contains(findings.of("version")["found"].as_str().unwrap(), &second.port().to_string());
}
