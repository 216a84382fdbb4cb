//! The cookie's attributes, and the settings that stop start-up.

use std::collections::BTreeSet;
use std::time::Duration;

use handstamp::{CookieSettings, Error, SameSite, Sessions, Web, WebSettings};
use serde_json::json;

use crate::harness::{Instance, Reply, on_both, patient};

/// The name and attributes, in any order.
fn shape(reply: &Reply) -> BTreeSet<String> {
    let line = reply.header("set-cookie").replacen(&format!("={}", reply.token()), "", 1);
    line.split("; ").map(str::to_owned).collect()
}

#[test]
fn each_configuration_clears_with_the_attributes_that_it_issued() {
    on_both(async |on| {
        let usual = CookieSettings::default;
        let shared = CookieSettings {
            name: Some("sid".into()),
            domain: Some("example.com".into()),
            path: Some("/app".into()),
            same_site: SameSite::Strict,
            ..usual()
        };
        let embedded = CookieSettings { same_site: SameSite::None, partitioned: true, ..usual() };
        let plain = CookieSettings { insecure_plain_http: true, ..usual() };
        for (cookie, expected) in [
            (usual(), "__Host-session HttpOnly Secure Path=/ SameSite=Lax"),
            (shared, "sid HttpOnly Secure Domain=example.com Path=/app SameSite=Strict"),
            (embedded, "__Host-session HttpOnly Secure Path=/ SameSite=None Partitioned"),
            (plain, "session HttpOnly Path=/ SameSite=Lax"),
        ] {
            let web = WebSettings { cookie, ..WebSettings::default() };
            let app = Instance::start(on, "memory:", patient(), web);
            let mut expected: BTreeSet<_> = expected.split(' ').map(str::to_owned).collect();
            let login = app.login("alice").await;
            assert_eq!(shape(&login), expected);

            let pair = login.set_cookie().unwrap().stripped().to_string();
            assert_eq!(app.get("/me").header("cookie", &pair).await.outcome(), "alice");
            let logout = app.logout().header("cookie", &pair).await;
            expected.insert("Max-Age=0".into());
            assert_eq!((shape(&logout), &*logout.token()), (expected, ""));
            assert_eq!(app.get("/me").header("cookie", &pair).await.outcome(), "401 logged_out");
        }
    });
}

#[tokio::test]
async fn a_setting_that_browsers_would_ignore_is_refused_by_name_with_the_reason() {
    let sessions = Sessions::open("suite", "memory:").await.unwrap();
    let refusal = |settings| match Web::new(sessions.clone(), settings) {
        Err(error @ Error::Setting { .. }) => error.to_string(),
        other => panic!("{other:?}"),
    };
    let plain = |name: &str, value| json!({"cookie": {"insecure_plain_http": true, name: value}});
    for (settings, start) in [
        (plain("same_site", json!("none")), "cookie.same_site: SameSite=None needs Secure"),
        (plain("partitioned", json!(true)), "cookie.partitioned: Partitioned needs Secure"),
        (plain("name", json!("__secure-id")), "cookie.name: this prefix needs Secure"),
        (json!({"cookie": {"domain": "example.com"}}), "cookie.domain: a __Host- cookie"),
        (json!({"cookie": {"path": "/app"}}), "cookie.path: a __Host- cookie"),
        (json!({"cookie": {"name": ""}}), "cookie.name: must be"),
        (json!({"cookie": {"name": "a;b"}}), "cookie.name: must be"),
        (json!({"cookie": {"name": "n".repeat(257)}}), "cookie.name: must be at most 256"),
        (json!({"cookie": {"name": "id", "path": "app"}}), "cookie.path: must begin with /"),
        (json!({"cookie": {"name": "id", "domain": "a.test:80"}}), "cookie.domain: must be"),
        (json!({"cookie": {"name": "id", "domain": "."}}), "cookie.domain: must be"),
        (json!({"trusted_origins": ["example.com"]}), "trusted_origins: "),
        (json!({"trusted_origins": ["://example.com"]}), "trusted_origins: "),
        (json!({"trusted_origins": ["https://*.example.com"]}), "trusted_origins: "),
        (json!({"trusted_origins": ["https://example.com/app"]}), "trusted_origins: "),
        (json!({"cross_site_exempt": ["hooks"]}), "cross_site_exempt: "),
        (json!({"cross_site_exempt": ["/a/*/b"]}), "cross_site_exempt: "),
        (json!({"cross_site_exempt": ["/a/*/*"]}), "cross_site_exempt: "),
        (json!({"login_page": "/login\r\n"}), "login_page: "),
    ] {
        let message = refusal(serde_json::from_value(settings).unwrap());
        assert!(message.starts_with(start), "{message}");
    }
    let never_rests = WebSettings { rotate_every: Some(Duration::ZERO), ..WebSettings::default() };
    assert!(refusal(never_rests).starts_with("rotate_every: "));
}
