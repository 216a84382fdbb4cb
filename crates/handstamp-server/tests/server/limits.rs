//! Each limit, from both sides.

use serde_json::json;

use crate::support::{ADMIN_KEY, Launch, Raw, Server, assert_contains};

const KIB: usize = 1024;
const MIB: usize = KIB * KIB;

fn text(bytes: usize) -> String {
    "x".repeat(bytes)
}

/// An object that is this long as JSON.
fn object(bytes: usize) -> serde_json::Value {
    json!({"k": text(bytes - 8)})
}

#[test]
fn names_and_messages_have_a_length() {
    let server = Server::start();
    server.login(&text(256));
    server.try_login(json!({"user_id": text(257)})).invalid("256");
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
    let server = Server::start();
    let session = server.login("alice");
    server.write(&session, json!({"set": object(64 * KIB)})).ok();
    server.write(&session, json!({"set": object(64 * KIB + 1)})).too_large("65536");
    server.call("PUT /v1/users/alice/profile").body(object(16 * KIB)).ok();
    server.call("PUT /v1/users/alice/profile").body(object(16 * KIB + 1)).too_large("16384");
    let kept = server.check(&session).ok();
    assert!(kept["data"] == object(64 * KIB) && kept["profile"] == object(16 * KIB));
}

#[test]
fn an_account_holds_16_mib() {
    let server = Launch::in_memory().set("MAX_DATA_BYTES", &MIB.to_string()).start();
    let login = json!({"user_id": "alice", "data": object(MIB)}).to_string();
    for _ in 0..16 {
        server.try_login(&login).expect(201);
    }
    server.try_login(&login).too_large(&(16 * MIB).to_string());
}

#[test]
fn json_nests_64_deep() {
    let server = Server::start();
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let login = |depth| server.try_login(format!(r#"{{"data": {{"k": {}}}}}"#, nested(depth)));
    login(64).ok();
    login(65).invalid("64");
    login(500_000).invalid("64");
    server.call("PUT /v1/users/alice/profile").body(nested(65)).invalid("64");
}

#[test]
fn counts_have_a_range() {
    let server = Server::start();
    let limit = |max| server.try_login(json!({"user_id": "alice", "limit": {"max": max}}));
    limit(1000).ok();
    limit(1001).invalid("1000");
    limit(0).invalid("1000");
    server.call("GET /v1/events?limit=1000").send().ok();
    server.call("GET /v1/events?limit=1001").send().invalid("1000");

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
    let server = Server::start();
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
    let server = Server::start();
    let body = |bytes: usize| format!("{{}}{}", " ".repeat(bytes - 2));
    server.try_login(body(2 * MIB)).ok();
    server.try_login(body(2 * MIB + 1)).too_large("2097152");

    let chunked = Raw::to(&server).login("Transfer-Encoding: chunked");
    let chunk = format!("{:x}\r\n{}\r\n0\r\n\r\n", 3 * MIB, body(3 * MIB));
    assert_contains(&chunked.send(&chunk).rest(), "too_large");
}

#[test]
fn a_body_that_is_announced_too_large_is_refused_unread() {
    let server = Server::start();
    let announced = Raw::to(&server).login("Content-Length: 1000000000000");
    assert_contains(&announced.rest(), "too_large");
}

#[test]
fn the_form_that_anyone_may_send_holds_64_kib() {
    let server = Server::start();
    let sign_in = |bytes: usize| {
        server.keyless("POST /console/sign-in").body(format!("key={}", text(bytes - "key=".len())))
    };
    assert_contains(&sign_in(64 * KIB).expect(403).text, "does not know that key");
    assert_contains(&sign_in(64 * KIB + 1).expect(400).text, "65536");
}

#[test]
fn headers_hold_64_kib() {
    let server = Server::start();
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
    let server = Server::start();
    let answer = server.keyless("GET /auth?max_age=18446744073709551615s%201000000000ns").send();
    answer.problem(400, "invalid");
}
