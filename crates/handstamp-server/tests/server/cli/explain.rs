//! `explain`.

use serde_json::{Value, json};
use testkit::{Redis, wait_until};

use crate::support::*;

#[track_caller]
fn explain(server: &Server, pasted: &str, code: i32) -> Vec<Value> {
    let [json, text] =
        [&["explain", "--json"][..], &["explain"]].map(|args| server.program(args).fed(pasted));
    for ran in [&json, &text] {
        assert!(!ran.exits(code).contains("hs1_") && ran.err.is_empty(), "{ran:?}");
    }
    json.json(code)["explanations"].as_array().unwrap().clone()
}

#[track_caller]
fn verdicts(server: &Server, pasted: &str, code: i32) -> Value {
    explain(server, pasted, code).iter().map(|it| it["verdict"].clone()).collect()
}

#[test]
fn a_live_token_is_found_in_every_form() {
    let server = Server::start();
    let Session { token, id, cookie } = server.login("alice");
    for pasted in [
        format!("\u{feff}{token}\r\n"),
        format!("\"{token}\""),
        format!("Bearer {token}"),
        format!("authorization: bearer {token}"),
        cookie.clone(),
        format!("theme=dark; {cookie}; a=b"),
        format!("'Cookie: theme=dark; {cookie}'"),
        format!("X-Session-Token: {token}"),
        format!("GET /?a=b HTTP/1.1\r\nHost: shop.test\r\nCookie: {cookie}\r\nAccept: */*;q=1\r\n"),
        format!("Authorization: Bearer an-api-key\nX-Session-Token: {token}"),
        format!("Authorization: Bearer foreign\nCookie: a=b\nCookie: {cookie}"),
        format!("Cookie: __Host-session=old\nAuthorization: Bearer {token}"),
        format!("-H 'Cookie: {cookie}'"),
        format!("curl -H \"Cookie: {cookie}\" -H 'Accept: */*' 'https://shop.test'"),
        format!("curl 'https://shop.test/?a=b' \\\n  -b 'a=b; {cookie}' \\\n  --compressed"),
        format!("Set-Cookie: {cookie}; Path=/; Secure"),
    ] {
        let [live] = &explain(&server, &pasted, 0)[..] else { panic!("{pasted}") };
        assert_eq!((&live["user_id"], &live["session_id"]), (&json!("alice"), &json!(id)));
    }
    server.program(&["explain"]).fed(&token).says("A live session of the user alice, with 2");
}

#[test]
fn each_way_of_not_working_is_told_apart() {
    let (server, elsewhere) = (Server::start(), Server::start());
    let (live, kicked) = (server.login("alice"), server.login("bob"));
    server.run(&["kick", "bob", "-m", "a new password"]).exits(0);
    for (pasted, expected) in [
        ("Cookie: theme=dark", "no_cookie"),
        ("Host: shop.test\nAccept: */*", "no_cookie"),
        ("JSESSIONID=1A2B", "no_cookie"),
        ("__Host-session=s%3Aother", "not_a_token"),
        ("__Host-session=", "not_a_token"),
        ("b3RoZXI=", "not_a_token"),
        (&live.token[..60], "not_a_token"),
        (&elsewhere.login("alice").token, "no_record"),
        (&format!("{}{}", &live.token[..42], "A".repeat(32)), "no_record"),
        (&kicked.cookie, "ended"),
    ] {
        assert_eq!(verdicts(&server, pasted, 3), json!([expected]), "{pasted}");
    }
    let ended = explain(&server, &kicked.token, 3).remove(0);
    assert_eq!((&ended["reason"], &ended["message"]), (&json!("kicked"), &json!("a new password")));
    assert_contains(ended["summary"].as_str().unwrap(), &ended["ended_at"].as_str().unwrap()[..19]);

    let twice = format!("{}; {}", kicked.cookie, live.cookie);
    assert_eq!(verdicts(&server, &twice, 0), json!(["ended", "live"]));
    for name in ["session", &kicked.token] {
        let misnamed = format!("{name}={}", live.token);
        assert_eq!(verdicts(&server, &misnamed, 3), json!(["no_cookie", "live"]));
    }
}

#[test]
fn explaining_does_not_keep_a_session_alive() {
    let server = Server::start();
    let session = server.login_with(json!({"user_id": "alice", "idle_timeout": 2}));
    let ask = || server.program(&["explain"]).fed(&session.token);
    wait_until("the session to go idle", PATIENCE, || ask().out.contains("as idle"));
    assert_eq!(server.state(&session), "idle");
}

#[test]
fn a_store_that_is_down_is_an_error_and_not_a_verdict() {
    let redis = Redis::start();
    let server = Launch::on(&redis.url()).set("STORE_DEADLINE", "3s").start();
    let session = server.login("alice");
    redis.kill();
    server.program(&["explain"]).fed(&session.token).fails("(unavailable)");
}

#[test]
fn nothing_too_much_or_an_argument_is_refused() {
    let server = Server::start();
    server.program(&["explain"]).fed("\n").misused("give a token or a Cookie header");
    server.program(&["explain"]).fed("a=b;".repeat(100_000)).fails("at most 65536 bytes");
    let ran = server.run(&["explain", &server.login("alice").token]);
    ran.misused("on standard input");
    assert!(!ran.err.contains("hs1_"));
}

#[test]
fn cookies_that_a_request_is_refused_for_count_for_nothing() {
    let server = Server::start();
    let (alices, bob) = ([(); 9].map(|()| server.login("alice").cookie), server.login("bob"));
    for (cookies, status, code, first) in [
        (alices[..8].join("; "), 200, 0, "live"),
        (alices.join("; "), 401, 3, "ambiguous"),
        (format!("{}; {}", [&*alices[0]; 20].join("; "), bob.cookie), 401, 3, "ambiguous"),
    ] {
        server.keyless("GET /auth").header("cookie", &cookies).send().expect(status);
        assert_eq!(verdicts(&server, &cookies, code)[0], first);
    }
}
