//! The event log and its stream.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use testkit::{Options, Redis, wait_until};

use crate::support::{APP_KEY, Call, Launch, PATIENCE, Server, sleep};

type Message = BTreeMap<String, String>;

fn follow(call: Call) -> impl Iterator<Item = Message> {
    let response = call.open();
    assert_eq!(response.headers()["content-type"], "text/event-stream");
    let mut lines = BufReader::new(response).lines().map(Result::unwrap);
    let field = |line: String| line.split_once(": ").map(|(name, it)| (name.into(), it.into()));
    // Keep-alive comments come as empty messages. A few are let pass, and then the test fails.
    std::iter::repeat_with(move || {
        lines.by_ref().take_while(|line| !line.is_empty()).filter_map(field).collect::<Message>()
    })
    .take(8)
    .filter(|message| !message.is_empty())
}

fn user_of(message: &Message) -> Value {
    serde_json::from_str::<Value>(&message["data"]).unwrap()["user_id"].clone()
}

fn page(server: &Server, query: &str) -> Value {
    server.call(&format!("GET /v1/events?{query}")).send().ok()
}

fn events(server: &Server) -> Vec<Value> {
    page(server, "limit=1000")["events"].as_array().unwrap().clone()
}

#[test]
fn events_come_oldest_first_in_pages_and_say_who_did_it() {
    let server = Server::start();
    let login =
        server.keyless("POST /v1/sessions").bearer(APP_KEY).body(json!({"user_id": "alice"}));
    let session = login.into();
    server.call("POST /v1/session/rotate").of(&session).send().ok();
    server.kick("alice");
    server.keyless("PUT /v1/users/alice/ban").bearer(APP_KEY).send().ok();
    server.call("DELETE /v1/users/alice/ban").send().ok();

    let all = events(&server);
    let seen: Vec<_> = all.iter().map(|it| json!([it["type"], it["reason"], it["by"]])).collect();
    let expected = json!([
        ["session_started", null, "backend"],
        ["session_rotated", null, "admin"],
        ["session_ended", "kicked", "admin"],
        ["user_banned", null, "backend"],
        ["user_unbanned", null, "admin"],
    ]);
    assert_eq!(json!(seen), expected);
    assert_eq!(all[0]["session_id"], session.id);

    let first = page(&server, "limit=2");
    let rest = page(&server, &format!("after={}", first["cursor"].as_str().unwrap()));
    assert_eq!((&first["events"], &rest["events"]), (&json!(all[..2]), &json!(all[2..])));
    assert_eq!(rest["trimmed"], false);
    server.call("GET /v1/events?after=yesterday").send().invalid("cursor");
}

#[test]
fn three_servers_end_30_sessions_and_each_has_one_event() {
    let redis = Redis::start();
    let servers = [(); 3].map(|()| Launch::on(&redis.url()).start());
    let reasons = ["logged_out", "kicked", "expired"];
    for n in 0..30 {
        let (server, reason) = (&servers[n / 10], reasons[n % 3]);
        let lifetime = if reason == "expired" { 1 } else { 600 };
        let session = server.login_with(json!({"user_id": n, "lifetime": lifetime}));
        match reason {
            "logged_out" => drop(server.call("DELETE /v1/session").of(&session).send().ok()),
            "kicked" => assert_eq!(server.kick(&n.to_string()), 1),
            _ => {}
        }
    }
    let endings = || -> Vec<_> {
        events(&servers[0]).into_iter().filter(|event| event["type"] == "session_ended").collect()
    };
    wait_until("the sweeper", PATIENCE, || endings().len() >= 30);
    // Long enough for one more sweep.
    sleep(2.5);
    let mut seen: Vec<_> = endings()
        .iter()
        .map(|it| (it["user_id"].as_str().unwrap().parse::<usize>().unwrap(), it["reason"].clone()))
        .collect();
    seen.sort_by_key(|(user, _)| *user);
    assert_eq!(seen, Vec::from_iter((0..30).map(|n| (n, json!(reasons[n % 3])))));
}

#[test]
fn with_the_sweeper_off_an_expiry_has_no_event() {
    let server = Launch::in_memory().set("SWEEPER", "false").start();
    server.login_with(json!({"user_id": "alice", "lifetime": 1}));
    sleep(4.5);
    assert_eq!(events(&server).len(), 1);
}

#[test]
fn a_stream_begins_now_and_resumes_from_the_last_id() {
    let server = Server::start();
    server.login("earlier");
    let mut stream = follow(server.call("GET /v1/events/stream"));
    let start = stream.next().unwrap();
    server.login("alice");
    let alice = stream.next().unwrap();
    assert_eq!(user_of(&alice), "alice");
    drop(stream);

    server.login("bob");
    let from_start = format!("GET /v1/events/stream?after={}", start["id"]);
    assert_eq!(follow(server.call(&from_start)).nth(1), Some(alice.clone()));
    let resumed = server.call(&from_start).header("last-event-id", &alice["id"]);
    assert_eq!(user_of(&follow(resumed).nth(1).unwrap()), "bob");
    server.call("GET /v1/events/stream").header("last-event-id", "x").send().invalid("cursor");
}

#[test]
fn a_stream_outlives_a_restart_of_redis() {
    let redis = Redis::with(Options::default().aof());
    let server = Launch::on(&redis.url()).start();
    let mut stream = follow(server.call("GET /v1/events/stream"));
    redis.kill();
    sleep(0.5);
    redis.restart();
    server.wait_until_ready();
    server.login("alice");
    assert_eq!(user_of(&stream.nth(1).unwrap()), "alice");
}

#[test]
fn a_cursor_past_which_events_were_dropped_is_told() {
    let server = Launch::in_memory().set("MAX_EVENTS", "2").start();
    server.login("alice");
    let after = format!("after={}", page(&server, "")["cursor"].as_str().unwrap());
    (0..6).for_each(|n| drop(server.login(&n.to_string())));
    assert_eq!(page(&server, &after)["trimmed"], true);
    let mut stream = follow(server.call(&format!("GET /v1/events/stream?{after}")));
    assert_eq!(stream.nth(1).unwrap()["event"], "trimmed");
}
