//! Metrics, logs and the OpenAPI document.

use serde_json::json;
use testkit::{Options, Redis, wait_until};

use crate::support::{ADMIN_KEY, Launch, PATIENCE, Server, Session, assert_contains};

#[test]
fn the_published_openapi_document_is_the_served_one() {
    let served = Server::start().keyless("GET /openapi.json").send().text;
    assert!(
        served == include_str!("../../../../docs/openapi.json"),
        "start a server and run: curl http://127.0.0.1:7600/openapi.json > docs/openapi.json"
    );
}

#[test]
fn metrics_have_buckets_and_name_no_user() {
    let server = Server::start();
    server.check(&server.login("alice")).ok();
    server.kick("alice");
    server.call("GET /alice").send().expect(404);
    let metrics = server.keyless("GET /metrics").send().expect(200).text;
    for line in [
        "handstamp_logins_total 1",
        r#"handstamp_checks_total{result="valid"} 1"#,
        r#"handstamp_endings_total{reason="kicked"} 1"#,
        r#"handstamp_store_seconds_bucket{le="0.001"}"#,
        r#"handstamp_http_request_seconds_count{route="/v1/users/{user_id}/sessions",status="200"} 1"#,
    ] {
        assert_contains(&metrics, line);
    }
    let is_ours =
        |line: &str| line.is_empty() || line.starts_with('#') || line.starts_with("handstamp_");
    assert!(metrics.lines().all(is_ours) && !metrics.contains("alice"), "{metrics}");
}

#[test]
fn logs_at_trace_level_hold_no_token_key_or_password() {
    let redis = Redis::with(Options::default().acl_user("shop", "s3cret", "~* &* +@all"));
    let url = redis.url().replace("//", "//shop:s3cret@");
    let server = Launch::on(&url).set("LOG", "trace").start();
    let old = server.login("alice");
    let session = server.login_with(json!({"user_id": "alice", "previous_token": old.token}));
    server.keyless("GET /auth").cookie(&session).send().expect(200);
    server.call(&format!("GET /v1/session?token={}", session.token)).send().expect(400);
    server.call(&format!("GET /v1/session/{}", session.token)).send().expect(404);
    server.keyless("GET /v1/events").bearer("a-key-with-a-slip").send().expect(401);
    let new = Session::from(server.call("POST /v1/session/rotate").of(&session).send());
    redis.restart();
    wait_until("a reconnection", PATIENCE, || server.check(&new).status == 404);
    server.process.terminate();

    let log = server.process.output();
    assert_contains(&log, "/v1/session/rotate");
    let secrets = [&old, &session, &new].map(|session| &session.token[42..]);
    for secret in secrets.into_iter().chain([ADMIN_KEY, "a-key-with-a-slip", "s3cret"]) {
        assert!(!log.contains(secret), "{secret} is in: {log}");
    }
}
