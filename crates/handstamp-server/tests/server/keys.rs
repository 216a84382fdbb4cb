//! API keys and their roles.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{ADMIN_KEY, APP_KEY, Launch, Server, VIEWER_KEY, assert_contains};

/// Each call, its body, and whether `app` and `viewer` may make it.
const CALLS: [(&str, &str, bool, bool); 27] = [
    ("POST /v1/sessions", "", true, false),
    ("GET /v1/session", "", true, false),
    ("PATCH /v1/session", "", true, false),
    ("PATCH /v1/session/data", "", true, false),
    ("POST /v1/session/rotate", "", true, false),
    ("DELETE /v1/session", "", true, false),
    ("POST /v1/visit", r#"{"method": "GET", "path": "/", "headers": []}"#, true, false),
    ("GET /v1/users/{user_id}/sessions", "", true, true),
    ("GET /v1/users/{user_id}/sessions/{session_id}", "", true, true),
    ("DELETE /v1/users/{user_id}/sessions", "", true, false),
    ("DELETE /v1/users/{user_id}/sessions/{session_id}", "", true, false),
    ("PUT /v1/users/{user_id}/profile", "{}", true, false),
    ("GET /v1/users/{user_id}/ban", "", true, true),
    ("PUT /v1/users/{user_id}/ban", "", true, false),
    ("DELETE /v1/users/{user_id}/ban", "", true, false),
    ("POST /v1/kicks", r#"{"everyone": true}"#, false, false),
    ("GET /v1/users/{user_id}", "", true, true),
    ("GET /v1/sessions", "", false, true),
    ("GET /v1/bans", "", false, true),
    ("GET /v1/stats", "", false, true),
    ("POST /v1/explain", r#"{"text": "a=b"}"#, false, true),
    ("GET /v1/config", "", false, false),
    ("GET /v1/events", "", false, true),
    ("GET /v1/events/latest", "", false, true),
    ("GET /v1/events/stream", "", false, true),
    ("POST /v1/attempts", r#"{"name": "alice"}"#, true, false),
    ("POST /v1/attempts/reset", r#"{"name": "alice"}"#, true, false),
];

#[test]
fn every_call_lets_in_its_roles_and_no_others() {
    let server = Server::start();
    for (n, (line, body, app, viewer)) in CALLS.into_iter().enumerate() {
        for (key, allowed) in [(ADMIN_KEY, true), (APP_KEY, app), (VIEWER_KEY, viewer)] {
            let user = format!("{n}-{key}");
            let session = server.login(&user);
            let line = line.replace("{user_id}", &user).replace("{session_id}", &session.id);
            let call = || server.keyless(&line).of(&session);
            call().body(body).problem(401, "bad_api_key");
            call().bearer(&key[1..]).body(body).problem(401, "bad_api_key");
            call().bearer(&session.token).body(body).problem(401, "bad_api_key");
            if !allowed {
                call().bearer(key).body(body).problem(403, "forbidden");
                assert_eq!(server.state(&session), "live");
            } else if line.ends_with("stream") {
                assert_eq!(call().bearer(key).open().status(), 200);
            } else {
                call().bearer(key).body(body).ok();
            }
        }
    }
}

#[test]
fn the_table_of_roles_covers_every_call() {
    let document = Server::start().keyless("GET /openapi.json").send().ok();
    let mut served = BTreeSet::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let methods = methods.as_object().unwrap().keys().filter(|_| path.starts_with("/v1"));
        served.extend(methods.map(|method| format!("{} {path}", method.to_uppercase())));
    }
    assert_eq!(served, CALLS.iter().map(|call| call.0.to_owned()).collect());
}

#[test]
fn a_viewer_sees_no_session_data() {
    let server = Server::start();
    let session = server.login_with(json!({"user_id": "alice", "data": {"card": "4111"}}));
    let read = server.keyless(&format!("GET /v1/users/alice/sessions/{}", session.id));
    let seen = read.bearer(VIEWER_KEY).send().ok();
    assert_eq!((&seen["id"], seen.get("data")), (&json!(session.id), None));
}

#[test]
fn the_first_start_makes_a_private_key_and_later_ones_keep_it() {
    let launch = Launch::bare();
    let file = launch.folder().join("handstamp-data/admin.key");
    let keys = [(); 2].map(|()| {
        let server = launch.start();
        let key = fs::read_to_string(&file).unwrap().trim().to_owned();
        server
            .keyless("GET /v1/events")
            .header("authorization", format!("bearer {key}"))
            .send()
            .ok();
        assert_contains(&server.process.output(), "handstamp-data/admin.key");
        assert!(!server.process.output().contains(&key));
        key
    });
    assert_eq!(keys[0], keys[1]);
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    fs::write(&file, format!("\u{feff}{ADMIN_KEY}\r\n")).unwrap();
    launch.start().login("alice");
    fs::write(&file, "").unwrap();
    assert_contains(&launch.refusal(), "admin.key: a key is at least 16");
}

#[test]
fn a_server_with_any_key_makes_none() {
    let server = Launch::in_memory().unset("ADMIN_KEY").start();
    assert!(!server.launch.folder().join("handstamp-data").exists());
}

#[test]
fn a_key_of_sixteen_digits_works_and_one_of_fifteen_does_not() {
    let digits = "0123456789012345";
    let server = Launch::in_memory().set("ADMIN_KEY", digits).start();
    server.keyless("GET /v1/events").bearer(digits).send().ok();
    let refusal = Launch::in_memory().set("ADMIN_KEY", &digits[1..]).refusal();
    assert_contains(&refusal, "admin_key (HANDSTAMP_ADMIN_KEY): a key is at least 16");
}

#[test]
fn a_reserved_name_or_a_shared_key_stops_start_up() {
    let with = |name: &str, key: &str| {
        Launch::in_memory().config(format!("keys.{name} = {{ key = '{key}', role = 'app' }}"))
    };
    for name in ["user", "Application", "expiry"] {
        assert_contains(&with(name, "another-key-for-the-tests").refusal(), "reserved");
    }
    assert_contains(&with("admin", "another-key-for-the-tests").refusal(), "keys.admin: ");
    assert_contains(&with("'a b'", "another-key-for-the-tests").refusal(), "\"a b\"");
    assert_contains(&with("twin", APP_KEY).refusal(), "keys.twin.key: is the same");
}
