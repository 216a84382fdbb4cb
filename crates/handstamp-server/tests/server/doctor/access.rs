//! Permissions, and what the doctor itself does to Redis.

use testkit::{Options, Redis, wait_until};

use super::{Findings, examine};
use crate::support::{PATIENCE, assert_contains};

/// The rules of the ACL in the manual.
fn smallest_acl() -> &'static str {
    let page = include_str!("../../../../../docs/operations.md");
    page.lines().find_map(|line| line.strip_prefix("user handstamp on >PASSWORD ")).unwrap()
}

fn under(rules: &str) -> (Redis, Findings) {
    let redis = Redis::with(Options::default().acl_user("shop", "pw", rules));
    redis.query::<()>(&["HSET", "shop:session:AAAAAAAAAAAAAAAAAAAAAA", "account", "corrupt"]);
    let findings = examine(&redis.url().replace("//", "//shop:pw@"));
    (redis, findings)
}

#[test]
fn the_manuals_acl_is_enough_for_every_check() {
    let (redis, findings) = under(smallest_acl());
    findings.has("ok", "permissions", "no command").has("ok", "write and read", "read back");
    assert!(!format!("{findings:?}").contains("not checked"), "{findings:#?}");
    assert!(redis.query::<Vec<()>>(&["ACL", "LOG"]).is_empty());
}

#[test]
fn each_command_of_the_manuals_acl_is_missed_when_it_is_denied() {
    let redis = Redis::with(Options::default().acl_user("shop", "pw", "+@all"));
    redis.query::<()>(&["HSET", "shop:session:AAAAAAAAAAAAAAAAAAAAAA", "account", "corrupt"]);
    for command in smallest_acl().split(' ').filter_map(|rule| rule.strip_prefix('+')) {
        redis.query::<()>(&["ACL", "SETUSER", "shop", "~*", "&*", "+@all", &format!("-{command}")]);
        let (level, check) = match command {
            "info" | "time" => ("failure", "connection"),
            "publish" | "subscribe" | "wait" | "script|load" => ("warning", "permissions"),
            "pttl" => ("warning", "expiry"),
            _ => ("failure", "permissions"),
        };
        examine(&redis.url().replace("//", "//shop:pw@")).has(level, check, command);
    }
}

#[test]
fn a_user_without_the_apps_keys_cannot_write() {
    let (_redis, findings) = under("~other:* &* +@all");
    findings.has("failure", "permissions", "hmget").has("failure", "write and read", "denies");
    assert_contains(findings.of("permissions")["fix"].as_str().unwrap(), "~shop:*");
}

#[test]
fn a_command_that_a_provider_has_removed_counts_as_denied() {
    let redis = Redis::with(Options::default().config("rename-command WAIT \"\""));
    examine(&redis.url()).has("warning", "permissions", "denies wait");
}

#[test]
fn the_doctor_leaves_nothing_behind_and_needs_no_config() {
    let redis = Redis::start();
    examine(&redis.url()).has("ok", "write and read", "read back");
    assert!(redis.keys().iter().all(|key| key.starts_with("shop:attempts:")));
    assert_eq!((redis.calls("config"), redis.calls("keys")), (0, 0));
    wait_until("the trial record to expire", PATIENCE, || redis.keys().is_empty());
}

#[test]
fn an_acl_that_leaves_out_one_kind_of_key_fails() {
    let all = "~shop:session:* ~shop:attempts:* ~shop:status ~shop:events &* +@all";
    let (redis, findings) = under(all);
    findings.has("ok", "permissions", "no command");
    assert!(!redis.keys().iter().any(|key| key == "shop:events" || key == "shop:status"));
    for (keys, denied) in [("events", "xadd"), ("status", "hset"), ("attempts:*", "hset")] {
        under(&all.replace(&format!("~shop:{keys} "), "")).1.has("failure", "permissions", denied);
    }
}

#[test]
fn a_file_that_does_not_exist_fails_and_is_not_created() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("typo.redb");
    let store = format!("file:{}", path.display());
    super::doctor(&store).run().fails("typo.redb");
    assert!(!path.exists());
    crate::support::Launch::on(&store).start().process.terminate();
    examine(&store).has("ok", "write and read", "read back");
}
