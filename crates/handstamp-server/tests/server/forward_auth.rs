//! What forward auth answers, in any dialect.

use serde_json::json;
use testkit::Redis;

use crate::support::{Launch, Server};

const ROUTES: [&str; 3] = ["/auth", "/auth/nginx", "/auth/envoy/page"];

#[test]
fn a_user_is_allowed_by_cookie_or_bearer_token_with_any_method() {
    let server = Server::start();
    let session = server.login("a b/é~");
    for route in ROUTES {
        for method in ["GET", "POST", "HEAD", "PROPFIND"] {
            let call = || server.keyless(&format!("{method} {route}"));
            let beside_other_bearer = call().cookie(&session).bearer("the-backends-own");
            for answer in [beside_other_bearer.send(), call().bearer(&session.token).send()] {
                assert_eq!(answer.status, 200);
                assert_eq!(answer.header("x-user-id"), Some("a%20b%2F%C3%A9~"));
                assert_eq!(answer.header("x-session-id"), Some(&*session.id));
                assert_eq!(answer.header("set-cookie"), None);
            }
        }
    }
}

#[test]
fn a_denial_carries_its_reason() {
    let server = Server::start();
    let (guest, kicked) = (server.login_with("{}"), server.login("alice"));
    server.kick("alice");
    let cookies = ["a=b", "__Host-session=x", &guest.cookie, &kicked.cookie];
    for route in ROUTES {
        for (cookie, reason) in cookies.iter().zip(["missing", "unknown", "guest", "kicked"]) {
            let answer = server.keyless(&format!("GET {route}")).header("cookie", cookie).send();
            assert_eq!(answer.problem(401, "no_session")["reason"], reason);
            assert_eq!(answer.header("x-session-reason"), Some(reason));
            assert_eq!((answer.header("x-user-id"), answer.header("set-cookie")), (None, None));
        }
    }
}

#[test]
fn odd_neighbours_of_the_cookie_do_no_harm() {
    let server = Server::start();
    let session = server.login("alice");
    let odd = b"a=%db; bare; j={\"a\":1}; b=\xff; q=\"open; ;";
    let call =
        server.keyless("GET /auth").header("cookie", odd).header("cookie", "x".repeat(32_768));
    call.cookie(&session).send().expect(200);
}

#[test]
fn a_request_with_no_token_costs_no_store_call() {
    let redis = Redis::start();
    let server = Launch::on(&redis.url()).set("SWEEPER", "false").start();
    redis.freeze();
    server.keyless("GET /auth").send().problem(401, "no_session");
}

#[test]
fn profile_headers_are_always_sent_and_stay_within_2_kib() {
    let config = "[forward_auth.profile_headers]\nX-Name = 'name'\nx_roles = 'roles'";
    let server = Launch::in_memory().config(config).start();
    let headers = |profile| {
        let session = server.login_with(json!({"user_id": "alice", "profile": profile}));
        let answer = server.keyless("GET /auth").cookie(&session).send().expect(200);
        ["x-name", "x-roles"].map(|name| answer.header(name).unwrap().to_owned())
    };
    assert_eq!(headers(json!(null)), ["", ""]);
    assert_eq!(headers(json!("not an object")), ["", ""]);
    assert_eq!(headers(json!({"name": null, "roles": 7})), ["", "7"]);
    assert_eq!(headers(json!({"name": "A\r\nB", "roles": ["a"]})), ["A%0D%0AB", "%5B%22a%22%5D"]);

    let fits = "x".repeat(2048 - "x-name: \r\nx-roles: \r\n".len());
    assert_eq!(headers(json!({"name": fits, "roles": "a"})), [&fits, ""]);
    assert_eq!(headers(json!({"name": fits + "x", "roles": "a"})), ["", "a"]);
}
