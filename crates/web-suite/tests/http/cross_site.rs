//! Requests that a browser sends on behalf of another site.

use handstamp::WebSettings;

use crate::harness::{Call, Pair, on_both};

const OTHER: &str = "https://other.test";
const REFUSED: &str = "403 cross_site";

fn from(origin: &str, call: Call) -> Call {
    call.header("sec-fetch-site", "cross-site").header("origin", origin)
}

#[test]
fn another_sites_post_can_neither_use_nor_set_nor_clear_the_cookie() {
    on_both(async |on| {
        let Pair { a, .. } = &Pair::start(on);
        let token = a.login("alice").await.token();
        let mut calls = vec![a.login("bob"), a.logout(), a.set("cart", 1)];
        calls
            .extend([a.login("bob"), a.logout(), a.set("cart", 1)].map(|call| call.cookie(&token)));
        for method in ["POST", "PUT", "PATCH", "DELETE"] {
            let paths = ["/me", "/maybe", "/option", "/passive"];
            calls.extend(paths.map(|path| a.get(path).method(method).cookie(&token)));
        }
        for call in calls {
            let reply = from(OTHER, call).await;
            assert_eq!((&*reply.outcome(), reply.set_cookie()), (REFUSED, None));
        }
        assert_eq!((&*a.data(&token).await, a.listed("bob").await), ("null", 0));
    });
}

#[test]
fn links_bearer_tokens_other_clients_and_routes_without_sessions_pass() {
    on_both(async |on| {
        let Pair { a, .. } = &Pair::start(on);
        let token = a.login("alice").await.token();
        let post = |path| a.get(path).method("POST");
        assert_eq!(from(OTHER, a.get("/me").cookie(&token)).await.outcome(), "alice");
        assert_eq!(from(OTHER, post("/me").bearer(&token)).await.outcome(), "alice");
        assert_eq!(post("/me").cookie(&token).await.outcome(), "alice");
        assert_eq!(from(OTHER, post("/open").cookie(&token)).await.outcome(), "open");
        // Someone else's bearer token is no licence to use the cookie.
        assert_eq!(from(OTHER, post("/me").bearer("x").cookie(&token)).await.outcome(), REFUSED);
    });
}

#[test]
fn sec_fetch_site_decides_and_without_it_the_origin_must_be_the_host() {
    on_both(async |on| {
        let Pair { a, .. } = &Pair::start(on);
        let token = a.login("alice").await.token();
        let post = || a.get("/me").method("POST").cookie(&token);
        for (site, outcome) in [("same-origin", "alice"), ("none", "alice"), ("same-site", REFUSED)]
        {
            assert_eq!(post().header("sec-fetch-site", site).await.outcome(), outcome);
        }
        let own = format!("http://127.0.0.1:{}", a.port);
        for http2 in [false, true] {
            for (origin, outcome) in [
                (&*own, "alice"),
                (OTHER, REFUSED),
                ("null", REFUSED),
                ("http://127.0.0.1", REFUSED),
            ] {
                assert_eq!(post().http2(http2).header("origin", origin).await.outcome(), outcome);
            }
        }
        let proxied = post().header("host", "Shop.test:443").header("origin", "https://shop.test");
        assert_eq!(proxied.await.outcome(), "alice");
    });
}

#[test]
fn a_websocket_upgrade_is_checked_although_it_is_a_get() {
    on_both(async |on| {
        let Pair { a, .. } = &Pair::start(on);
        let token = a.login("alice").await.token();
        let own = format!("http://127.0.0.1:{}", a.port);
        for (origin, outcome) in [(OTHER, REFUSED), (&own, "alice")] {
            let upgrade = a.get("/me").header("upgrade", "WebSocket").header("origin", origin);
            assert_eq!(upgrade.cookie(&token).await.outcome(), outcome);
        }
    });
}

#[test]
fn only_the_trusted_origins_and_the_exempt_paths_are_let_in() {
    on_both(async |on| {
        let web = WebSettings {
            trusted_origins: vec!["https://App.test/".into(), "https://admin.test:443".into()],
            cross_site_exempt: vec!["/return".into(), "/hooks/*".into(), "/nested/me".into()],
            ..WebSettings::default()
        };
        let Pair { a, .. } = &Pair::with(on, web);
        for (origin, path, status) in [
            ("https://app.test", "/run", 200),
            ("https://admin.test", "/run", 200),
            ("http://app.test", "/run", 403),
            ("https://app.test:8443", "/run", 403),
            ("https://app.test.other.test", "/run", 403),
            (OTHER, "/return?order=1", 200),
            (OTHER, "/returns", 403),
            (OTHER, "/run?/return", 403),
            (OTHER, "/hooks/pay/1", 200),
            (OTHER, "/hooksmith", 403),
            (OTHER, "/hooks/../run", 403),
            (OTHER, "/hooks/%2E%2e/run", 403),
        ] {
            assert_eq!(
                from(origin, a.login("alice").at(path)).await.status,
                status,
                "{origin} {path}"
            );
        }
        let nested = a.get("/nested/me").method("POST").cookie(&a.login("alice").await.token());
        assert_eq!(from(OTHER, nested).await.outcome(), "alice");
    });
}
