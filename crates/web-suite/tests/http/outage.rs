//! A store that cannot tell.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use handstamp::{Settings, WebSettings};
use testkit::{Options, Redis, Relay};
use tokio::time::sleep;

use crate::harness::{Instance, Pair, on_both, patient, seconds};

async fn assert_unavailable(app: &Instance, token: &str) {
    let pages = ["/me", "/maybe", "/option", "/passive", "/recent"].map(|path| app.get(path));
    let calls = pages.into_iter().chain([app.logout(), app.set("cart", 1), app.login("alice")]);
    let calls = calls.map(|call| call.cookie(token).header("accept", "text/html"));
    let began = Instant::now();
    let (replies, kick) = tokio::join!(
        join_all(calls.chain([app.login("bob")]).map(IntoFuture::into_future)),
        async { app.sessions.user("carol").unwrap().kick().await },
    );
    assert!(began.elapsed() < 5 * app.sessions.settings().store_deadline);
    assert_eq!(kick.unwrap_err().code(), "unavailable");
    for reply in replies {
        assert_eq!((&*reply.outcome(), reply.set_cookie()), ("503 unavailable", None));
        assert_eq!([reply.header("location"), reply.header("retry-after")], ["", "1"]);
    }
    assert_eq!(app.get("/open").cookie(token).await.outcome(), "open");
    assert_eq!(app.get("/maybe").await.outcome(), "nobody");
}

#[test]
fn redis_frozen_then_killed_gives_503_and_the_same_cookie_works_once_it_is_back() {
    on_both(async |on| {
        let redis = Redis::with(Options::default().aof());
        let web = WebSettings { login_page: Some("/login".into()), ..WebSettings::default() };
        // Logs in elsewhere, so that the short deadline does not hang on the disk's speed.
        let patient_app = Instance::start(on, &redis.url(), patient(), web.clone());
        let token = patient_app.login("alice").await.token();
        let app = Instance::start(
            on,
            &redis.url(),
            Settings { store_deadline: seconds(2), ..patient() },
            web,
        );
        assert_eq!(app.who(&token).await, "alice");

        redis.freeze();
        assert_unavailable(&app, &token).await;
        redis.kill();
        assert_unavailable(&app, &token).await;

        redis.restart();
        let began = Instant::now();
        while app.who(&token).await == "503 unavailable" {
            assert!(began.elapsed() < seconds(30));
            sleep(Duration::from_millis(50)).await;
        }
        assert_eq!(app.who(&token).await, "alice");
    });
}

#[test]
fn with_a_slow_redis_the_cookie_works_elsewhere_as_soon_as_it_arrives() {
    on_both(async |on| {
        let pair = Pair::start(on);
        let relay = Relay::to(pair.redis.port());
        let slow = Instance::start(on, &relay.url(), patient(), WebSettings::default());
        relay.delay_replies(Duration::from_millis(300));
        let guest = slow.set("cart", 1).await.token();
        assert_eq!(pair.b.data(&guest).await, r#"{"cart":1}"#);
        assert_eq!(pair.b.who(&slow.login("alice").await.token()).await, "alice");
    });
}

#[test]
fn a_login_that_redis_refuses_to_store_gets_503_and_no_cookie() {
    on_both(async |on| {
        let Pair { a, redis, .. } = &Pair::start(on);
        let token = a.login("alice").await.token();
        redis.query::<()>(&["CONFIG", "SET", "min-replicas-to-write", "1"]);
        let settings = Settings { store_deadline: seconds(2), ..patient() };
        let app = Instance::start(on, &redis.url(), settings, WebSettings::default());
        let calls = [app.login("bob"), app.set("cart", 1), app.logout().cookie(&token)];
        for reply in join_all(calls.map(IntoFuture::into_future)).await {
            assert_eq!((&*reply.outcome(), reply.set_cookie()), ("503 unavailable", None));
        }
        assert_eq!(a.who(&token).await, "alice");
    });
}
