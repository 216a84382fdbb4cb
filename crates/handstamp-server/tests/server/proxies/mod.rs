//! The files in `deploy/proxies`, each on its real proxy.

mod site;

use std::time::Instant;

use serde_json::json;
use testkit::{Redis, wait_until};

use self::site::{Proxy, Site};
use crate::support::{Launch, PATIENCE, Raw, assert_contains, sleep};

macro_rules! on_every_proxy {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            #[test]
            fn nginx() { super::$case(super::Proxy::Nginx) }
            #[test]
            fn caddy() { super::$case(super::Proxy::Caddy) }
            #[test]
            fn traefik() { super::$case(super::Proxy::Traefik) }
        }
    )*};
}

on_every_proxy!(
    the_backend_sees_the_real_identity_and_never_the_clients,
    a_denial_gets_through_with_its_reason,
    an_old_authentication_is_refused_under_admin,
    a_path_that_climbs_out_of_admin_does_not_reach_it,
    the_backend_sees_an_upgrade_and_the_clients_address,
    a_session_slides,
    a_store_fault_is_503,
);

fn the_backend_sees_the_real_identity_and_never_the_clients(proxy: Proxy) {
    let site = Site::start(proxy, Launch::in_memory());
    let alice = site.server.login_with(json!({"user_id": "alice", "profile": {"name": "A L"}}));
    let nameless = site.server.login("bob");
    let claiming = |line| {
        let names = ["X-User-Id", "X_User_Id", "X-User_Id", "X_Session_Id", "X-Session-Id"];
        let names = names.into_iter().chain(["X-User-Name", "X_User_Name"]);
        names.fold(site.call(line), |call, name| call.header(name, "claimed"))
    };
    let seen = claiming("POST /p?a=1").cookie(&alice).body("the body").expect(200).text;
    for part in ["post /p?a=1 ", "x-user-id: alice\n", "x-user-name: a%20l\n", "the body"] {
        assert_contains(&seen, part);
    }
    assert_contains(&seen, &format!("x-session-id: {}\n", alice.id.to_lowercase()));
    let others = [
        claiming("GET /").header("X.User.Id", "claimed").bearer(&nameless.token),
        claiming("GET /admin").cookie(&nameless),
        claiming("GET /login"),
    ];
    for seen in others.map(|call| call.send().expect(200).text).into_iter().chain([seen]) {
        assert!(!seen.contains("claimed"), "{seen}");
    }

    let longest = json!({"user_id": "é".repeat(128), "profile": {"name": "x".repeat(2033)}});
    let seen = site.call("GET /").cookie(&site.server.login_with(longest)).send().expect(200);
    assert_contains(&seen.text, &"x".repeat(2033));
}

fn a_denial_gets_through_with_its_reason(proxy: Proxy) {
    let site = Site::start(proxy, Launch::in_memory());
    let session = site.server.login("alice");
    let post = |origin: &str| site.call("POST /p").cookie(&session).header("origin", origin);
    post(&format!("http://127.0.0.1:{}", site.port)).body("a").expect(200);
    let foreign = post("https://other.example").header("x-forwarded-method", "GET");
    let foreign = foreign.header("x-forwarded-host", "other.example").body("a");
    foreign.problem(403, "cross_site");
    assert_eq!(foreign.header("x-session-reason"), Some("cross_site"));

    site.server.kick("alice");
    let call = site.call("POST /page.html").cookie(&session).body("a");
    assert_eq!(call.problem(401, "no_session")["reason"], "kicked");
    assert_eq!(call.header("x-session-reason"), Some("kicked"));

    let page = || site.call("GET /p?a=1&b=x%26y").page_load();
    if proxy == Proxy::Nginx {
        page().send().problem(401, "no_session");
        site.call("GET /_handstamp/user").cookie(&session).send().expect(404);
    } else {
        let next = format!("next=http://127.0.0.1:{}/p?a=1&b=x%26y", site.port);
        assert_eq!(page().send().login_redirect(), [&next, "reason=missing"]);
        let foreign = page().header("host", "other.example").send();
        assert_eq!(foreign.login_redirect(), ["reason=missing"]);
    }
}

fn an_old_authentication_is_refused_under_admin(proxy: Proxy) {
    let launch = Launch::in_memory().unset("STORE");
    let old = launch.clone().clock("-10m").start().login("alice");
    let site = Site::start(proxy, launch);
    site.call("GET /p?max_age=1").cookie(&old).send().expect(200);
    for path in ["/admin", "/Admin/users?max_age=1h", "//admin", "/%61dmin"] {
        let answer = site.call(&format!("GET {path}")).cookie(&old).send();
        answer.problem(403, "reauthentication_required");
    }
    let rotate = site.server.call("POST /v1/session/rotate").of(&old);
    let fresh = rotate.body(json!({"reauthenticated": true})).into();
    site.call("GET /admin?a=1").cookie(&fresh).send().expect(200);
}

fn a_path_that_climbs_out_of_admin_does_not_reach_it(proxy: Proxy) {
    let site = Site::start(proxy, Launch::in_memory());
    for path in ["/admin/../login", "/admin/users/..%2F..%2Flogin", "/admin/%2e%2E/login"] {
        let request = format!("GET {path} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n");
        let answer = Raw::to_port(site.port).send(&request).rest();
        assert!(answer.starts_with("HTTP/1.1 ") && !answer.contains("get /admin"), "{answer}");
    }
}

fn the_backend_sees_an_upgrade_and_the_clients_address(proxy: Proxy) {
    let site = Site::start(proxy, Launch::in_memory());
    let call = site.call("GET /socket").cookie(&site.server.login("alice"));
    let seen = call.header("connection", "upgrade").header("upgrade", "websocket").send();
    let seen = seen.expect(200).text;
    assert_contains(&seen, "upgrade: websocket\n");
    assert_contains(&seen, "x-forwarded-for: 127.0.0.1\n");

    let seen = site.call("GET /login").header("x-forwarded-proto", "https").send().expect(200);
    assert_contains(&seen.text, "x-forwarded-proto: http\n");
}

fn a_session_slides(proxy: Proxy) {
    let site = Site::start(proxy, Launch::in_memory());
    let session = site.server.login_with(json!({"user_id": "alice", "idle_timeout": 4}));
    let began = Instant::now();
    while began.elapsed().as_secs() < 5 {
        sleep(0.25);
        site.call("GET /").cookie(&session).send().expect(200);
    }
}

fn a_store_fault_is_503(proxy: Proxy) {
    let redis = Redis::start();
    let site = Site::start(proxy, Launch::on(&redis.url()).set("STORE_DEADLINE", "2s"));
    let session = site.server.login("alice");
    let load = || site.call("GET /").cookie(&session).page_load().send();
    redis.freeze();
    let answer = load();
    answer.problem(503, "unavailable");
    assert_eq!(answer.header("retry-after"), Some("1"));
    redis.thaw();
    wait_until("the same cookie to work", PATIENCE, || load().status == 200);
}
