//! Each limit, from both sides, with the server under a memory cap.

use serde_json::json;

use crate::support::{ADMIN_KEY, Launch, Raw, assert_contains, in_parallel};

const KIB: usize = 1024;
const MIB: usize = KIB * KIB;

fn capped() -> Launch {
    Launch::in_memory().memory_mib(256)
}

fn text(bytes: usize) -> String {
    "x".repeat(bytes)
}

/// An object that is this long as JSON.
fn object(bytes: usize) -> serde_json::Value {
    json!({"k": text(bytes - 8)})
}

/// That many different short keys, each followed by `rest`, with commas between them.
fn keys(count: usize, rest: &str) -> String {
    Vec::from_iter((0..count).map(|n| format!(r#""{n:x}"{rest}"#))).join(",")
}

#[test]
fn names_and_messages_have_a_length() {
    let server = capped().start();
    server.login(&text(256));
    server.try_login(json!({"user_id": text(257)})).invalid("256");
    server.try_login(json!({"user_id": ""})).invalid("1 to 256");
    server.try_login(json!({"user_id": "a\nb"})).invalid("control");
    server.try_login(json!({"user_id": ".."})).invalid("..");
    server.login_with(json!({"device": text(64)}));
    server.try_login(json!({"device": text(65)})).invalid("64");

    let ban = |bytes| server.call("PUT /v1/users/bob/ban").body(json!({"message": text(bytes)}));
    ban(KIB).ok();
    ban(KIB + 1).invalid("1024");
    for bytes in [512, 513] {
        let issued = server.try_login(json!({"user_agent": text(bytes)})).ok();
        assert_eq!(issued["session"]["user_agent"], text(512));
    }
}

#[test]
fn data_and_profile_have_a_size() {
    let server = capped().start();
    let session = server.login("alice");
    server.write(&session, json!({"set": object(64 * KIB)})).ok();
    server.write(&session, json!({"set": object(64 * KIB + 1)})).too_large("65536");
    server.call("PUT /v1/users/alice/profile").body(object(16 * KIB)).ok();
    server.call("PUT /v1/users/alice/profile").body(object(16 * KIB + 1)).too_large("16384");
    let kept = server.check(&session).ok();
    assert!(kept["data"] == object(64 * KIB) && kept["profile"] == object(16 * KIB));
}

#[test]
fn the_size_of_data_can_be_set_up_to_1_mib() {
    let launch = |max: usize| capped().set("MAX_DATA_BYTES", &max.to_string());
    let server = launch(MIB).start();
    server.login_with(json!({"data": object(MIB)}));
    server.try_login(json!({"data": object(MIB + 1)})).too_large("1048576");
    assert_contains(&launch(MIB + 1).refusal(), "1048576");
}

#[test]
fn data_may_be_full_of_tiny_keys() {
    let data = format!("{{{}}}", keys(100, ":0"));
    let server = capped().set("MAX_DATA_BYTES", &data.len().to_string()).start();
    let session = server.login_with(format!(r#"{{"data": {data}}}"#));
    for field in ["set", "increment"] {
        server.write(&session, format!(r#"{{"{field}": {data}}}"#)).ok();
        let one_more = format!(r#"{{"{field}": {{{}}}}}"#, keys(101, ":0"));
        server.write(&session, one_more).too_large(&data.len().to_string());
    }
}

#[test]
fn a_long_change_is_taken_if_what_it_leaves_fits() {
    let server = capped().start();
    let session = server.login("alice");
    let data_after = |change: String| server.write(&session, change).ok()["data"].take();
    let (set, remove) = (keys(20_000, ":0"), keys(20_000, ""));
    let undone = format!(r#"{{"set": {{{set}, "kept": 1}}, "remove": [{remove}]}}"#);
    assert_eq!(data_after(undone), json!({"kept": 1}));
    let repeats = r#""k": 0, "#.repeat(20_000);
    let repeated = format!(r#"{{"set": {{"k": "{}", {repeats} "k": 2}}}}"#, text(MIB));
    assert_eq!(data_after(repeated), json!({"kept": 1, "k": 2}));
    let long = format!(r#"{{"remove": [{}, "kept"]}}"#, keys(250_000, ""));
    assert_eq!(data_after(long), json!({"k": 2}));
}

#[test]
fn many_full_bodies_of_tiny_items_at_once_fit_in_memory() {
    let server = capped().start();
    let session = server.login("alice");
    let (members, ids) = (keys(200_000, ":0"), "0,".repeat(1_000_000));
    let headers = r#"["",""],"#.repeat(250_000);
    let visit = format!(r#"{{"method": "GET", "path": "/", "headers": [{headers} ["",""]]}}"#);
    let refused = [
        ("POST /v1/sessions", format!(r#"{{"data": {{{members}}}}}"#), "65536"),
        ("PATCH /v1/session/data", format!(r#"{{"set": {{{members}}}}}"#), "65536"),
        ("PATCH /v1/session/data", format!(r#"{{"increment": {{{members}}}}}"#), "65536"),
        ("POST /v1/kicks", format!(r#"{{"user_ids": [{ids} 0]}}"#), "10000"),
        ("POST /v1/visit", visit, "1000"),
    ];
    let removal = format!(r#"{{"remove": [{}]}}"#, keys(250_000, ""));
    in_parallel(32, |n| match refused.get(n % 8) {
        Some((line, body, limit)) => server.call(line).of(&session).body(body).too_large(limit),
        None => drop(server.write(&session, &removal).ok()),
    });
    assert_eq!(server.state(&session), "live");
}

#[test]
fn a_user_has_up_to_1000_sessions() {
    let launch = |max: &str| capped().set("LIMIT__MAX", max).set("LIMIT__OVERFLOW", "refuse");
    let server = launch("1000").start();
    in_parallel(4, |_| (0..250).for_each(|_| drop(server.login("alice"))));
    let refusal = server.try_login(json!({"user_id": "alice"})).problem(409, "limit_reached");
    assert_contains(&refusal.to_string(), "1000");
    assert_eq!(server.listed("alice").len(), 1000);
    assert_contains(&launch("1001").refusal(), "1 to 1000");
}

#[test]
fn an_account_holds_16_mib() {
    let server = capped().set("MAX_DATA_BYTES", &MIB.to_string()).start();
    let login = json!({"user_id": "alice", "data": object(MIB)}).to_string();
    for _ in 0..16 {
        server.try_login(&login).expect(201);
    }
    server.try_login(&login).too_large(&(16 * MIB).to_string());
}

#[test]
fn json_nests_64_deep() {
    let server = capped().start();
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let login = |depth| server.try_login(format!(r#"{{"data": {{"k": {}}}}}"#, nested(depth)));
    login(64).ok();
    login(65).invalid("64");
    login(500_000).invalid("64");
    server.call("PUT /v1/users/alice/profile").body(nested(65)).invalid("64");
}

#[test]
fn counts_have_a_range() {
    let server = capped().start();
    let limit = |max| server.try_login(json!({"user_id": "alice", "limit": {"max": max}}));
    limit(1000).ok();
    limit(1001).invalid("1000");
    limit(0).invalid("1000");
    server.call("GET /v1/events?limit=1000").send().ok();
    server.call("GET /v1/events?limit=1001").send().invalid("1000");

    let visit = |headers| {
        let request = json!({"method": "GET", "path": "/", "headers": vec![["a", "b"]; headers]});
        server.call("POST /v1/visit").body(request)
    };
    visit(1000).ok();
    visit(1001).too_large("1000");

    let kick = |users: u32| {
        server.call("POST /v1/kicks").body(json!({"user_ids": Vec::from_iter(0..users)}))
    };
    let last = server.login("9999");
    kick(10_001).too_large("10000");
    assert_eq!(server.state(&last), "live");
    assert_eq!(kick(10_000).ok()["ended"], 1);
}

#[test]
fn timeouts_run_from_a_second_to_400_days() {
    let server = capped().start();
    for field in ["idle_timeout", "lifetime"] {
        for fine in [json!(1), json!("400d")] {
            server.login_with(json!({field: fine}));
        }
        for wrong in [json!(0), json!(0.999), json!("400d 1s"), json!(i64::MAX)] {
            server.try_login(json!({field: wrong})).invalid("1 s to 400 days");
        }
        server.try_login(json!({field: -1})).invalid(field);
    }
}

#[test]
fn a_body_holds_2_mib() {
    let server = capped().start();
    let body = |bytes: usize| format!("{{}}{}", " ".repeat(bytes - 2));
    server.try_login(body(2 * MIB)).ok();
    server.try_login(body(2 * MIB + 1)).too_large("2097152");

    let chunked = Raw::to(&server).login("Transfer-Encoding: chunked");
    let chunk = format!("{:x}\r\n{}\r\n0\r\n\r\n", 3 * MIB, body(3 * MIB));
    assert_contains(&chunked.send(&chunk).rest(), "too_large");
}

#[test]
fn a_body_that_is_announced_too_large_is_refused_unread() {
    let server = capped().start();
    let announced = Raw::to(&server).login("Content-Length: 1000000000000");
    assert_contains(&announced.rest(), "too_large");
}

#[test]
fn the_form_that_anyone_may_send_holds_64_kib() {
    let server = capped().start();
    let sign_in = |bytes: usize| {
        server.keyless("POST /console/sign-in").body(format!("key={}", text(bytes - "key=".len())))
    };
    assert_contains(&sign_in(64 * KIB).expect(403).text, "does not know that key");
    assert_contains(&sign_in(64 * KIB + 1).expect(400).text, "65536");
}

#[test]
fn headers_hold_64_kib() {
    let server = capped().start();
    let send = |path: &str, bytes: usize| {
        let fixed =
            format!("Host: x\r\nConnection: close\r\nAuthorization: Bearer {ADMIN_KEY}\r\n");
        let padding = text(bytes - fixed.len() - "Cookie: \r\n".len());
        let request = format!("GET {path} HTTP/1.1\r\n{fixed}Cookie: {padding}\r\n\r\n");
        Raw::to(&server).send(&request).rest()
    };
    assert_contains(&send("/v1/events", 64 * KIB), "200 OK");
    assert_contains(&send("/auth", 64 * KIB), "no_session");
    for path in ["/v1/events", "/auth"] {
        let refused = send(path, 64 * KIB + 1);
        assert!(refused.starts_with("HTTP/1.1 431") && refused.contains("65536"), "{refused}");
    }
    assert_contains(&send("/auth", MIB), "HTTP/1.1 431");
}

#[test]
fn a_duration_whose_sum_would_overflow_is_refused() {
    let server = capped().start();
    let answer = server.keyless("GET /auth?max_age=18446744073709551615s%201000000000ns").send();
    answer.problem(400, "invalid");
}
