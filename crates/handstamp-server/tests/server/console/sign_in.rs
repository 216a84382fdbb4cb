//! Getting in, staying in, and being kept out.

use testkit::Redis;

use super::support::{Desk, post};
use crate::support::{ADMIN_KEY, APP_KEY, Launch, Server, assert_contains};

const SIGN_IN: &str = "POST /console/sign-in";

#[test]
fn a_stranger_is_sent_to_sign_in_and_then_back_but_never_elsewhere() {
    let server = Server::start();
    let asked = server.keyless("GET /console/user?id=a%26b").send().expect(303);
    let sign_in = asked.header("location").unwrap();
    let page = server.keyless(&format!("GET {sign_in}")).send().expect(200).text;
    assert_contains(&page, r#"name="next" value="/console/user?id=a%26b""#);

    for (next, location) in [
        ("/console/user?id=a%26b", "/console/user?id=a%26b"),
        ("//other.test/console/", "/console"),
        ("https://other.test", "/console"),
        ("/console/\r\nx: y", "/console"),
    ] {
        let fields = [("key", &*format!(" {ADMIN_KEY}\r\n")), ("next", next)];
        let answer = post(server.keyless(SIGN_IN), &fields).expect(303);
        assert_eq!(answer.header("location"), Some(location));
    }
}

#[test]
fn the_cookie_holds_no_key_and_is_secure_unless_the_form_was_on_plain_http() {
    let server = Server::start();
    for (scheme, secure) in [("http", false), ("https", true)] {
        let origin = format!("{scheme}://127.0.0.1:{}", server.launch.port);
        let answer = post(server.keyless(SIGN_IN).header("origin", origin), &[("key", ADMIN_KEY)]);
        let cookie = answer.header("set-cookie").unwrap();
        assert_eq!(cookie.contains("; Secure"), secure, "{cookie}");
        assert_contains(cookie, "; HttpOnly; SameSite=Lax");
        assert_contains(cookie, "; Path=/console");
        assert!(!cookie.contains(ADMIN_KEY) && !server.process.output().contains(ADMIN_KEY));
    }
}

#[test]
fn a_sign_in_holds_on_other_servers_until_it_expires_or_its_key_changes() {
    let first = Server::start();
    let cookie = Desk::admin(&first).cookie;
    let holds_on =
        |launch: Launch| Desk { server: &launch.start(), cookie: cookie.clone() }.is_signed_in();
    assert!(holds_on(Launch::in_memory()));
    assert!(holds_on(Launch::in_memory().clock("+7h")));
    assert!(!holds_on(Launch::in_memory().clock("+9h")));
    assert!(!holds_on(Launch::in_memory().set("ADMIN_KEY", "another-admin-key-of-the-tests")));
    assert!(!holds_on(Launch::in_memory().set("APP", "blog")));
}

#[test]
fn an_altered_cookie_or_an_applications_token_is_no_sign_in() {
    let server = Server::start();
    let genuine = Desk::with(&server, APP_KEY).cookie;
    let session = server.login("admin");
    for cookie in [
        genuine.replace("=backend:", "=admin:"),
        genuine.replace("=backend:", "=backend:9"),
        genuine[..genuine.len() - 1].to_owned(),
        format!("handstamp-console={}", session.token),
        format!("handstamp-console={ADMIN_KEY}"),
        session.cookie,
    ] {
        assert!(!Desk { server: &server, cookie }.is_signed_in());
    }
    let among_others = format!("a=张三; handstamp-console=old; word; {genuine}");
    assert!(Desk { server: &server, cookie: among_others }.is_signed_in());
}

#[test]
fn wrong_keys_are_refused_and_lock_nobody_out() {
    let server = Server::start();
    let attempt = |key: &str| post(server.keyless(SIGN_IN), &[("key", key)]);
    for _ in 0..20 {
        let page = attempt("a-key-that-was-mistyped").expect(403).text;
        assert!(page.contains("does not know that key") && !page.contains("mistyped"));
    }
    attempt(ADMIN_KEY).expect(303);
}

#[test]
fn no_form_works_from_another_site_even_one_that_the_application_trusts() {
    let server = Launch::in_memory()
        .config("trusted_origins = ['https://app.test']\ncross_site_exempt = ['/*']")
        .start();
    let (desk, alice) = (Desk::admin(&server), server.login("alice"));
    let fields = [("key", ADMIN_KEY), ("id", "alice"), ("app_name", "shop")];
    for path in ["sign-in", "sign-out", "user/kick", "user/ban", "selection/kick", "everyone"] {
        for (name, value) in [("origin", "https://app.test"), ("sec-fetch-site", "same-site")] {
            let call = desk.call(&format!("POST /console/{path}")).header(name, value);
            assert_eq!(post(call, &fields).expect(403).header("set-cookie"), None);
        }
    }
    assert_eq!(server.state(&alice), "live");
}

#[test]
fn every_response_forbids_caching_framing_and_inline_code() {
    let server = Server::start();
    let desk = Desk::admin(&server);
    for (path, status) in [
        ("/console", 200),
        ("/console/", 303),
        ("/console/assets/console.js", 200),
        ("/console/user?id=", 400),
        ("/console/nothing", 404),
        ("/console/user/nothing?id=1", 404),
        ("/console/selection", 405),
    ] {
        let answer = desk.get(path).expect(status);
        assert_eq!(answer.header("cache-control"), Some("no-store"));
        let policy = answer.header("content-security-policy").unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
        assert_contains(policy, "frame-ancestors 'none'");
        assert!(status < 400 || answer.text.contains("Back to the start"), "{path}");
    }
}

#[test]
fn with_the_store_down_the_operator_gets_in_and_is_told() {
    let redis = Redis::start();
    let server = Launch::on(&redis.url()).set("STORE_DEADLINE", "1s").start();
    redis.kill();
    let desk = Desk::admin(&server);
    let down = "The store is not answering";
    assert_contains(&desk.wait_for("/console", ">failure<"), down);
    for path in ["sessions", "bans", "events", "user?id=alice"] {
        assert_contains(&desk.get(&format!("/console/{path}")).expect(503).text, down);
    }
    let kick = desk.post("/console/user/kick", &[("id", "alice"), ("message", "Call us")]);
    let again = kick.expect(503).text;
    assert!(again.contains(down) && again.contains(r#"value="Call us""#));
    let everyone = desk.post("/console/everyone", &[("app_name", "shop")]).text;
    assert_contains(&everyone, "Some users may still be logged in");

    redis.restart();
    assert!(!desk.wait_for("/console", "Users online").contains(down));
}
