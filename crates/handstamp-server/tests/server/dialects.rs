//! How each dialect learns the client's method, URL and host. Envoy's is tested only here, with
//! the requests that its HTTP `ext_authz` filter is documented to make.

use crate::support::{Call, Launch, Server, sleep};

fn with_login_page() -> Server {
    let launch = Launch::in_memory().set("LOGIN_PAGE", "/login");
    launch.set("FORWARD_AUTH__RETURN_HOSTS", "App.example, *.shop.example").start()
}

fn forwarded(call: Call, method: &str, host: &str, uri: &str) -> Call {
    call.header("x-forwarded-method", method)
        .header("x-forwarded-host", host)
        .header("x-forwarded-uri", uri)
}

#[test]
fn only_a_page_load_is_redirected_and_never_for_nginx() {
    let server = with_login_page();
    let ask =
        |line, method| forwarded(server.keyless(line), method, "app.example", "/p?a=1&b=x%26y");
    let expected = ["next=https://app.example/p?a=1&b=x%26y", "reason=missing"];
    assert_eq!(ask("GET /auth", "GET").page_load().send().login_redirect(), expected);
    ask("GET /auth", "GET").header("accept", "application/json").send().expect(401);
    ask("GET /auth", "POST").page_load().send().expect(401);
    ask("GET /auth/nginx", "GET").page_load().send().expect(401);

    let envoy = server.keyless("GET /auth/envoy/p?a=1&b=x%26y").header("host", "app.example");
    let envoy = forwarded(envoy, "POST", "a.shop.example", "/ignored");
    assert_eq!(envoy.page_load().send().login_redirect(), expected);
}

#[test]
fn the_return_url_names_allowed_hosts_only() {
    let server = with_login_page();
    let has_next = |host, uri| {
        let call = forwarded(server.keyless("GET /auth"), "GET", host, uri);
        call.page_load().send().login_redirect().len() == 2
    };
    for host in ["APP.example", "app.example:8443", "a.b.shop.example"] {
        assert!(has_next(host, "/"), "{host}");
    }
    for host in [
        "other.example",
        "myshop.example",
        "app.example.other.example",
        "app.example:1@other.example",
        "other.example/.shop.example",
        "other.example\\.shop.example",
    ] {
        assert!(!has_next(host, "/"), "{host}");
    }
    assert!(!has_next("app.example", "@other.example"));
}

#[test]
fn the_route_picks_where_the_method_comes_from() {
    let server = Server::start();
    let session = server.login("alice");
    let cross_site = |line: &str, forwarded: Option<&str>| {
        let call = server.keyless(line).cookie(&session).header("sec-fetch-site", "cross-site");
        forwarded.into_iter().fold(call, |call, it| call.header("x-forwarded-method", it)).send()
    };
    for route in ["/auth", "/auth/nginx"] {
        cross_site(&format!("POST {route}"), Some("GET")).expect(200);
        cross_site(&format!("GET {route}"), Some("POST")).problem(403, "cross_site");
        cross_site(&format!("GET {route}"), None).problem(403, "cross_site");
    }
    cross_site("GET /auth/envoy/page", Some("POST")).expect(200);
    let refused = cross_site("POST /auth/envoy/page", Some("GET"));
    refused.problem(403, "cross_site");
    assert_eq!(refused.header("x-session-reason"), Some("cross_site"));
}

#[test]
fn origins_and_exempt_paths_are_compared_with_the_clients_request() {
    let server = Launch::in_memory().set("CROSS_SITE_EXEMPT", "/hooks/*").start();
    let session = server.login("alice");
    let ask = |line, origin| server.keyless(line).cookie(&session).header("origin", origin);
    let plain =
        |origin, uri| forwarded(ask("GET /auth", origin), "POST", "app.example", uri).send();
    plain("https://app.example", "/").expect(200);
    plain("https://other.example", "/").expect(403);
    plain("https://other.example", "/hooks/paid").expect(200);

    ask("POST /auth/envoy/hooks/paid", "https://other.example").send().expect(200);
    let claimed = ask("POST /auth/envoy/", "https://other.example");
    forwarded(claimed, "GET", "other.example", "/hooks/paid").send().expect(403);
}

#[test]
fn max_age_comes_from_the_proxy_and_never_from_the_client() {
    let server = Server::start();
    let strict = Launch::in_memory().set("FORWARD_AUTH__ENVOY_MAX_AGE", "1").start();
    let (session, strict_session) = (server.login("alice"), strict.login("alice"));
    sleep(1.1);
    let ask = |target: &str, uri: &str| {
        let call = server.keyless(&format!("GET {target}")).cookie(&session);
        call.header("x-forwarded-uri", uri).send()
    };
    for route in ["/auth", "/auth/nginx"] {
        ask(&format!("{route}?max_age=5m"), "/").expect(200);
        ask(&format!("{route}?max_age=1"), "/?max_age=1").problem(403, "reauthentication_required");
        ask(&format!("{route}?maxage=1"), "/").invalid("maxage");
    }
    // As from a Caddy whose `uri` has no query of its own.
    ask("/auth?a=1&b=", "/p?a=1&b=").expect(200);

    ask("/auth/envoy/p?max_age=1&anything=", "/").expect(200);
    let lenient = strict.keyless("GET /auth/envoy/p?max_age=1h").cookie(&strict_session).send();
    lenient.problem(403, "reauthentication_required");
}
