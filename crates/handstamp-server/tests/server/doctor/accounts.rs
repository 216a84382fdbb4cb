//! What the sample of keys shows.

use serde_json::json;
use testkit::Redis;

use super::examine;
use crate::support::Launch;

#[test]
fn an_oversized_session_is_named() {
    let redis = Redis::start();
    let server = Launch::on(&redis.url()).start();
    let login = |user, bytes| json!({"user_id": user, "data": {"cart": "x".repeat(bytes)}});
    server.login_with(login("alice", 2000));
    examine(&redis.url()).has("ok", "session size", "in 1 account is 2.0 KiB");
    server.login_with(login("bob", 50_000));
    examine(&redis.url()).has("warning", "session size", "48.8 KiB, belongs to the user bob");
}

#[test]
fn an_account_without_a_ttl_is_named_unless_it_is_banned_and_a_kick_mends_it() {
    let redis = Redis::start();
    let server = Launch::on(&redis.url()).start();
    server.login("alice");
    server.run(&["ban", "bob"]).exits(0);
    examine(&redis.url()).has("ok", "expiry", "0 without");
    for key in redis.keys() {
        redis.query::<()>(&["PERSIST", &key]);
    }
    let found = "1 without a TTL or a ban in 2 accounts: the user alice";
    examine(&redis.url()).has("warning", "expiry", found);
    server.kick("alice");
    examine(&redis.url()).has("ok", "expiry", "0 without");
}

#[test]
fn other_app_names_are_found_and_other_programs_keys_are_not() {
    let redis = Redis::start();
    redis.query::<()>(&["SET", "spring:session:sessions:0a1b", "x"]);
    examine(&redis.url()).has("ok", "other apps", "no other");
    Launch::on(&redis.url()).set("APP", "shop:prod").start().login("alice");
    examine(&redis.url()).has("warning", "other apps", "accounts of shop:prod, and none of shop");
}

#[test]
fn the_work_does_not_grow_with_the_number_of_keys() {
    let redis = Redis::start();
    let fill = "for n = 1, 50000 do redis.call('HSET', ARGV[1]:format(n), 'account', '') end";
    redis.query::<()>(&["EVAL", fill, "0", "cache:%d"]);
    examine(&redis.url()).has("ok", "session size", "a sample of 0 accounts");
    assert!(redis.calls("scan") < 50);
    redis.query::<()>(&["EVAL", fill, "0", "shop:session:%022d"]);
    examine(&redis.url()).has("warning", "expiry", "a sample of 1");
    assert!(redis.calls("hscan") < 2000);
}
