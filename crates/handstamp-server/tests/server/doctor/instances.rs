//! Instances that disagree.

use handstamp::{Limit, Sessions, Settings, Web};
use testkit::{Redis, wait_until};

use super::examine;
use crate::support::{Launch, PATIENCE};

fn notes(redis: &Redis) -> Vec<String> {
    let fields: Vec<String> = redis.query(&["HKEYS", "shop:status"]);
    fields.into_iter().filter(|field| field.starts_with("settings:")).collect()
}

#[test]
fn a_server_and_a_program_with_the_library_that_disagree_are_seen() {
    let redis = Redis::start();
    examine(&redis.url()).has("ok", "instances", "none has reported");
    let _server = Launch::on(&redis.url()).set("COOKIE__NAME", "__Secure-id").start();
    wait_until("the server's note", PATIENCE, || notes(&redis).len() == 1);
    examine(&redis.url()).has("ok", "instances", "all agree");

    let runtime = tokio::runtime::Runtime::new().unwrap();
    let settings =
        Settings { limit: Limit::evict(1), store_deadline: PATIENCE, ..Settings::default() };
    let opened = Sessions::builder("shop", &redis.url()).settings(settings).open();
    let _web = Web::from(runtime.block_on(opened).unwrap());
    wait_until("the library's note", PATIENCE, || notes(&redis).len() == 2);
    examine(&redis.url())
        .has("warning", "instances", r#"cookie.name is "__Host-session" (server-"#)
        .has("warning", "instances", r#" and "__Secure-id" (handstamp, process "#)
        .has("warning", "instances", r#"limit is {"max":1,"#);
}

#[test]
fn a_stopped_instances_note_is_ignored_and_then_removed() {
    let redis = Redis::start();
    let old = r#"{"values":{"lifetime":"\"1h\""},"by":"gone","at":"2020-01-01T00:00:00Z"}"#;
    redis.query::<()>(&["HSET", "shop:status", "settings:old", old]);
    examine(&redis.url()).has("ok", "instances", "none has reported");
    let _server = Launch::on(&redis.url()).set("SWEEPER", "false").start();
    wait_until("the old note to go", PATIENCE, || !notes(&redis).contains(&"settings:old".into()));
    assert_eq!(notes(&redis).len(), 1);
    assert!(redis.query::<i64>(&["TTL", "shop:status"]) > 0);
}

#[test]
fn the_notes_stop_at_sixteen() {
    let (redis, runtime) = (Redis::start(), tokio::runtime::Runtime::new().unwrap());
    let standing = r#"{"values":{},"by":"another","at":"2999-01-01T00:00:00Z"}"#;
    for n in 0..16 {
        redis.query::<()>(&["HSET", "shop:status", &format!("settings:{n}"), standing]);
    }
    let settings = Settings { store_deadline: PATIENCE, ..Settings::default() };
    let opened = Sessions::builder("shop", &redis.url()).settings(settings).open();
    let sessions = runtime.block_on(opened).unwrap();
    // A beat reads the record twice: for the census, and for its note.
    let reads = redis.calls("hscan");
    wait_until("a beat", PATIENCE, || redis.calls("hscan") >= reads + 2);
    assert_eq!(runtime.block_on(sessions.inspect().settings_in_use()).unwrap().len(), 16);
    assert_eq!(redis.calls("evalsha"), 0);
}
