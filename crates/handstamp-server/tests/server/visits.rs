//! The call that middleware in other languages makes for a request.

use serde_json::{Value, json};

use crate::support::{Answer, Server};

fn visit(server: &Server, headers: &[(&str, &str)], more: Value) -> Answer {
    let mut body = json!({"method": "POST", "path": "/", "headers": headers, "peer": "192.0.2.1"});
    body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    server.call("POST /v1/visit").body(body)
}

#[test]
fn the_live_cookie_is_picked_and_an_ending_is_explained() {
    let server = Server::start();
    let (dead, live) = (server.login("bob"), server.login("alice"));
    server.kick("bob");
    let both = format!("{}; a=%db; {}", dead.cookie, live.cookie);
    let found = visit(&server, &[("Cookie", &both)], json!({})).ok();
    assert_eq!(found["session"]["user_id"], "alice");
    assert_eq!((&found["token"], &found["set_cookie"]), (&json!(live.token), &Value::Null));
    assert_eq!(visit(&server, &[("cookie", &dead.cookie)], json!({})).ok()["reason"], "kicked");
}

#[test]
fn each_action_goes_on_from_the_token_of_the_one_before() {
    let server = Server::start();
    let mut last = Value::Null;
    let mut act = |action: Value| {
        let more = json!({"token": last["token"], "action": action});
        last = visit(&server, &[("user-agent", "lynx")], more).ok();
        last.clone()
    };
    act(json!({"write": {"set": {"cart": [1]}}}));
    let login = act(json!({"login": {"user_id": 7}}));
    assert_eq!(login["session"]["data"], json!({"cart": [1]}));
    assert_eq!(login["session"]["ip"], "192.0.2.1");
    assert_eq!(login["session"]["user_agent"], "lynx");
    let rotated = act(json!({"rotate": {}}));
    assert_ne!(rotated["token"], login["token"]);
    assert!(rotated["set_cookie"].as_str().unwrap().contains(rotated["token"].as_str().unwrap()));
    assert_eq!(act(json!({"logout": {}}))["reason"], "logged_out");
    assert!(server.listed("7").is_empty());
}

#[test]
fn another_site_may_neither_use_the_cookie_nor_log_in() {
    let server = Server::start();
    let (alice, foreign) = (server.login("alice"), ("sec-fetch-site", "cross-site"));
    visit(&server, &[foreign, ("cookie", &alice.cookie)], json!({})).problem(403, "cross_site");
    let login = json!({"action": {"login": {"user_id": "bob"}}});
    visit(&server, &[foreign], login).problem(403, "cross_site");
    let bearer = format!("Bearer {}", alice.token);
    let rotate = json!({"action": {"rotate": {}}});
    let rotated = visit(&server, &[foreign, ("authorization", &bearer)], rotate).ok();
    assert!(rotated["token"].is_string() && rotated["set_cookie"].is_null());
}
