//! Login and the calls that take a token.

use serde_json::json;

use crate::support::{Launch, Server, Session, assert_contains, sleep};

#[test]
fn a_login_comes_back_whole_from_a_check() {
    let server = Server::start();
    let given = json!({
        "user_id": "alice", "device": "web", "profile": {"name": "Alice"}, "data": {"cart": [1]},
        "remember": true, "idle_timeout": 90, "ip": "203.0.113.7", "user_agent": "curl",
    });
    let answer = server.try_login(&given).expect(201);
    let issued = answer.ok();
    let session = Session::from(answer);
    for (name, value) in given.as_object().unwrap() {
        assert_eq!(&issued["session"][name], value, "{name}");
    }
    let checked = server.call("GET /v1/session?passive=True").of(&session).send();
    assert_eq!(checked.ok(), issued["session"]);
    assert_eq!(checked.header("cache-control"), Some("no-store"));
    let cookie =
        format!("__Host-session={}; HttpOnly; SameSite=Lax; Secure; Path=/", session.token);
    assert_contains(issued["set_cookie"].as_str().unwrap(), &cookie);
}

#[test]
fn a_login_with_no_user_is_a_guest_with_empty_data() {
    let server = Server::start();
    let session = server.check(&server.login_with("{}")).ok();
    assert_eq!((&session["user_id"], &session["data"]), (&json!(null), &json!({})));
    assert_eq!((&session["idle_timeout"], &session["remember"]), (&json!(1800), &json!(false)));
}

#[test]
fn a_missing_or_foreign_token_is_no_session_with_its_reason() {
    let server = Server::start();
    let reason = |token: &str| {
        let answer = server.call("GET /v1/session").header("x-session-token", token).send();
        answer.problem(404, "no_session")["reason"].clone()
    };
    assert_eq!(reason(""), "missing");
    assert_eq!(reason("s%3Aanother.framework"), "unknown");
    assert_eq!(reason(&format!("hs1_{}", "A".repeat(70))), "unknown");
    let session = server.login("alice");
    server.call("GET /v1/session").of(&session).of(&session).send().invalid("twice");
}

#[test]
fn a_write_sets_then_removes_then_increments_or_does_nothing() {
    let server = Server::start();
    let session = server.login("alice");
    let change =
        json!({"set": {"a": 1, "b": 7, "c": "x"}, "remove": ["b"], "increment": {"a": 2, "b": 1}});
    let written = server.write(&session, change).ok();
    assert_eq!(written["data"], json!({"a": 3, "b": 1, "c": "x"}));

    server.write(&session, json!({"set": {"d": 1}, "increment": {"c": 1}})).invalid("integers");
    let after = server.check(&session).ok();
    assert_eq!((&after["data"], &after["version"]), (&written["data"], &written["version"]));
}

#[test]
fn timeouts_can_be_changed() {
    let server = Server::start();
    let session = server.login("alice");
    let change = |body| server.call("PATCH /v1/session").of(&session).body(body).ok();
    let before = change(json!({"idle_timeout": "never"}));
    assert_eq!(before["idle_timeout"], "never");
    let after = change(json!({"lifetime": "1h"}));
    let time =
        |at: &serde_json::Value| at.as_str().unwrap().parse::<handstamp::Timestamp>().unwrap();
    assert!(time(&after["expires_at"]) < time(&before["expires_at"]));
    assert_eq!(change(json!({"idle_timeout": 600.5}))["idle_timeout"], 600.5);
}

#[test]
fn rotation_keeps_the_session_and_the_old_token_can_still_log_out() {
    let server = Server::start();
    let old = server.login("alice");
    let new = Session::from(server.call("POST /v1/session/rotate").of(&old).send().expect(200));
    assert_eq!(new.id, old.id);
    assert_eq!([server.state(&old), server.state(&new)], ["rotated", "live"]);

    server.call("DELETE /v1/session").of(&old).send().ok();
    assert_eq!(server.state(&new), "logged_out");
}

#[test]
fn logout_succeeds_again_but_not_without_a_token() {
    let server = Server::start();
    let session = server.login("alice");
    for token in [&session.token, &session.token, "not-a-token"] {
        let answer = server.call("DELETE /v1/session").header("x-session-token", token).send();
        assert_contains(answer.ok()["set_cookie"].as_str().unwrap(), "Max-Age=0");
    }
    assert_eq!(server.state(&session), "logged_out");
    let answer = server.call("DELETE /v1/session").send();
    assert_eq!(answer.problem(404, "no_session")["reason"], "missing");
}

#[test]
fn a_cart_follows_the_first_login_and_not_the_second() {
    let server = Server::start();
    let guest = server.login_with(json!({"data": {"cart": [1], "csrf": "x", "theme": "dark"}}));
    let alice = server.login_with(json!({
        "user_id": "alice", "previous_token": guest.token,
        "data": {"theme": "light"}, "remove": ["csrf"],
    }));
    assert_eq!(server.check(&alice).ok()["data"], json!({"cart": [1], "theme": "light"}));
    let bob = server.login_with(json!({"user_id": "bob", "previous_token": alice.token}));
    assert_eq!(server.check(&bob).ok()["data"], json!({}));
    assert_ne!(server.state(&guest), "live");
    assert_eq!(server.state(&alice), "logged_out");

    let again = server.login_with(json!({"user_id": "bob", "previous_token": bob.token}));
    assert_eq!([server.state(&bob), server.state(&again)], ["rotated", "live"]);
    server.login_with(json!({"user_id": "bob", "previous_token": "not-a-token"}));
}

#[test]
fn a_limit_counts_per_user_or_per_device() {
    let server = Server::start();
    let login = |device, limit| {
        server.try_login(json!({"user_id": "alice", "device": device, "limit": limit}))
    };
    let [web, app, newer] = ["web", "app", "web"]
        .map(|device| Session::from(login(device, json!({"max": 1, "per": "device"}))));
    assert_eq!([&web, &app, &newer].map(|it| server.state(it)), ["replaced", "live", "live"]);
    login("tv", json!({"max": 2, "per": "user", "overflow": "refuse"}))
        .problem(409, "limit_reached");
}

#[test]
fn what_a_limit_leaves_out_comes_from_the_configuration() {
    let server = Launch::in_memory().set("LIMIT", "{ max = 5, overflow = 'refuse' }").start();
    server.login("alice");
    server
        .try_login(json!({"user_id": "alice", "limit": {"max": 1}}))
        .problem(409, "limit_reached");
}

#[test]
fn max_age_refuses_an_old_authentication_until_it_is_repeated() {
    let server = Server::start();
    let old = server.login("alice");
    sleep(1.1);
    let demand = |session: &Session, max_age| {
        server.call(&format!("GET /v1/session?max_age={max_age}")).of(session).send()
    };
    assert_eq!(demand(&old, "1").problem(403, "reauthentication_required")["max_age"], 1);
    let before = demand(&old, "5m").ok();

    let rotate = server.call("POST /v1/session/rotate").of(&old);
    let new = rotate.body(json!({"reauthenticated": true})).into();
    assert_ne!(demand(&new, "5m").ok()["authenticated_at"], before["authenticated_at"]);
    let guest = server.login_with("{}");
    assert_eq!(demand(&guest, "5m").problem(404, "no_session")["reason"], "guest");
}
