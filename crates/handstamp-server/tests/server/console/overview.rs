//! The overview's figures.

use handstamp::Login;
use serde_json::json;
use testkit::{Options, Redis};

use super::support::{Desk, log_in_by_library};
use crate::support::{Launch, Server, assert_contains, sleep};

#[test]
fn counts_and_charts_cover_applications_that_use_only_the_library() {
    let redis = Redis::start();
    let logins = (0..1200).map(|n| Login::new(n / 2).device(["web", "app"][n % 2]));
    log_in_by_library(&redis.url(), logins);
    let server = Launch::on(&redis.url()).start();
    let desk = Desk::admin(&server);
    let page = desk.wait_for("/console", "<dt>Sessions</dt><dd>1,200</dd>");
    for part in ["<dt>Users online</dt><dd>600</dd>", "Counted <time", "sessions?device=app"] {
        assert_contains(&page, part);
    }
    desk.wait_for("/console", "logins <b>1,200</b>");

    // Each later look adds what is new, once.
    server.kick("7");
    server.call("DELETE /v1/session").of(&server.login("alice")).send().ok();
    let page = desk.wait_for("/console", "logged out <b>1</b>");
    assert_contains(&page, "logins <b>1,201</b>");
    assert_contains(&page, "kicked <b>2</b>");
}

#[test]
fn events_older_than_an_hour_are_left_out() {
    let redis = Redis::start();
    let server = Launch::on(&redis.url()).start();
    server.login("alice");
    let log = redis.keys().into_iter().find(|key| key.ends_with("events")).unwrap();
    let old = json!({"type": "session_started", "user_id": "bob", "session_id": null,
        "reason": null, "by": "user", "at": "2020-01-01T00:00:00Z"});
    redis.query::<()>(&["XADD", &log, "*", "event", &old.to_string()]);
    let desk = Desk::admin(&server);
    assert_contains(&desk.page("/console/events"), "2020-01-01 00:00:00 UTC");
    assert!(!desk.wait_for("/console", "logins <b>1</b>").contains("only since"));
}

#[test]
fn a_log_that_is_shorter_than_the_hour_says_where_it_begins() {
    let server = Launch::in_memory().set("MAX_EVENTS", "3").start();
    for user in 0..8 {
        server.login(&user.to_string());
    }
    Desk::admin(&server).wait_for("/console", "only since");
}

#[test]
fn the_latency_chart_shows_this_servers_checks_of_either_kind() {
    for line in ["GET /auth", "GET /v1/session"] {
        let server = Server::start();
        let (desk, alice) = (Desk::admin(&server), server.login("alice"));
        assert_contains(&desk.page("/console"), "This server made no check");
        server.call(line).of(&alice).cookie(&alice).send().expect(200);
        assert_contains(&desk.page("/console"), "99th percentile <b>");
    }
}

#[test]
fn redis_figures_and_the_doctors_findings_are_shown() {
    let options = Options::default().config("maxmemory 64mb");
    let redis = Redis::with(options.config("maxmemory-policy allkeys-lru"));
    let server = Launch::on(&redis.url()).start();
    let desk = Desk::admin(&server);
    assert_contains(&desk.wait_for("/console", "of 64.0 MiB"), "<dt>Evictions</dt><dd>0</dd>");
    let page = desk.wait_for("/console", "checks passed");
    let (_, doctor) = page.split_once(r#"id="doctor""#).unwrap();
    assert!(doctor.contains("allkeys-lru") && doctor.contains("Fix:"));
}

#[test]
fn the_log_is_not_read_while_nobody_looks() {
    let redis = Redis::start();
    let server = Launch::on(&redis.url()).start();
    server.login("alice");
    let page = Desk::admin(&server).wait_for("/console", "logins <b>1</b>");
    assert_contains(&page, "all instances");
    // Lets a refresh that the last look began come to its end.
    sleep(2.0);
    let reads = redis.calls("xrevrange");
    sleep(3.0);
    assert!(reads > 0 && redis.calls("xrevrange") == reads);
}
