//! The address and user agent that a login records.

use handstamp::{Login, WebSettings};
use serde_json::json;

use crate::harness::{Instance, on_both, patient};

#[test]
fn the_address_is_the_one_that_the_outermost_trusted_proxy_saw() {
    on_both(async |on| {
        let cases: [(usize, &[&str], &str); 8] = [
            (0, &["203.0.113.1"], "127.0.0.1"),
            (1, &[], "127.0.0.1"),
            (1, &["198.51.100.9, 203.0.113.1"], "203.0.113.1"),
            (1, &["198.51.100.9", "198.51.100.8", "203.0.113.1"], "203.0.113.1"),
            (2, &["198.51.100.9", "203.0.113.1:4711 ,192.0.2.1"], "203.0.113.1"),
            (1, &["[2001:db8::1]:443"], "2001:db8::1"),
            (1, &["::ffff:203.0.113.1"], "203.0.113.1"),
            (1, &["198.51.100.9, unknown"], "127.0.0.1"),
        ];
        for (trusted_proxies, lines, address) in cases {
            let web = WebSettings { trusted_proxies, ..WebSettings::default() };
            let app = Instance::start(on, "memory:", patient(), web);
            for http2 in [false, true] {
                let login = app.run(async |session| {
                    session.login(Login::new("alice")).await?;
                    Ok([session.client_ip(), session.info()?.ip()])
                });
                let login =
                    lines.iter().fold(login, |call, line| call.header("x-forwarded-for", line));
                assert_eq!(login.http2(http2).await.json(), json!([address, address]), "{lines:?}");
            }
        }
    });
}

#[test]
fn any_user_agent_is_kept_as_text_and_a_long_one_is_cut() {
    on_both(async |on| {
        let app = Instance::start(on, "memory:", patient(), WebSettings::default());
        let long = "张".repeat(1000);
        for (sent, kept) in [
            (&b"=<b>\"x\"</b>"[..], "=<b>\"x\"</b>"),
            (b"a\xffb", "a\u{fffd}b"),
            (long.as_bytes(), &long[..510]),
        ] {
            let token = app.login("alice").header("user-agent", sent).await.token();
            let agent =
                app.run(async |session| Ok(session.info()?.user_agent().map(str::to_owned)));
            assert_eq!(agent.cookie(&token).await.json(), kept);
        }
    });
}
