//! The login throttle and the allowance for guests.

use serde_json::json;

use crate::support::{Launch, in_parallel};

#[test]
fn parallel_guesses_stop_at_the_limit_until_a_reset() {
    let server = Launch::in_memory().set("ATTEMPTS_PER_NAME", "3").start();
    let attempt = json!({"name": "alice", "ip": "203.0.113.7"});
    let answers = in_parallel(10, |_| server.call("POST /v1/attempts").body(&attempt));
    let (passed, refused): (Vec<_>, Vec<_>) = answers.iter().partition(|it| it.status == 200);
    assert_eq!(passed.len(), 3);
    for answer in refused {
        answer.problem(429, "throttled");
        assert!(answer.header("retry-after").unwrap().parse::<u32>().unwrap() > 60);
    }
    server.call("POST /v1/attempts/reset").body(&attempt).ok();
    server.call("POST /v1/attempts").body(&attempt).ok();
}

#[test]
fn an_address_is_counted_across_names() {
    let server = Launch::in_memory().set("ATTEMPTS_PER_IP", "1").start();
    let attempt = |body| server.call("POST /v1/attempts").body(body);
    attempt(json!({"name": "alice", "ip": "2001:db8::1"})).ok();
    attempt(json!({"name": "bob", "ip": "2001:db8::2"})).problem(429, "throttled");
    attempt(json!({})).invalid("a name or an address");
    attempt(json!({"ip": "somewhere"})).invalid("ip");
}

#[test]
fn a_flood_of_guests_is_throttled_and_users_still_log_in() {
    let server = Launch::in_memory().set("NEW_GUESTS_PER_SECOND", "1").start();
    let refused = (0..200).map(|_| server.try_login("{}")).find(|answer| answer.status != 201);
    refused.unwrap().problem(429, "throttled");
    server.login("alice");
}
