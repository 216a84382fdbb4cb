//! Expiry, as a client with a cookie jar meets it.

use std::time::{Duration, Instant};

use handstamp::{Limit, Login};
use tokio::time::sleep;

use crate::harness::{Jar, Pair, Reply, on_both, seconds};

/// Long enough that a busy machine's stall between two requests does not reach it.
const IDLE: Duration = seconds(3);
const PACE: Duration = Duration::from_millis(250);
/// An instance follows the store's clock only to within a round trip.
const CLOCK: Duration = Duration::from_millis(500);

/// Asks until the session is refused, which must be `after` its login. Gives the refusal.
async fn until_refused(
    (before_login, after_login): (Instant, Instant),
    after: Duration,
    mut ask: impl AsyncFnMut() -> Reply,
) -> String {
    loop {
        let age = after_login.elapsed();
        let reply = ask().await;
        if reply.status != 200 {
            assert!(before_login.elapsed() > after - CLOCK, "early: {}", reply.outcome());
            return reply.outcome();
        }
        assert!(age < after + CLOCK, "still accepted after {age:?}");
        sleep(PACE).await;
    }
}

fn max_age(reply: &Reply) -> Option<i64> {
    let cookie = reply.set_cookie().unwrap();
    // A date would depend on the client's clock and on the instance's.
    assert_eq!(cookie.expires(), None);
    cookie.max_age().map(|max_age| max_age.whole_seconds())
}

#[test]
fn steady_use_outlasts_the_idle_timeout_and_a_kick_still_ends_it() {
    on_both(async |on| {
        let pair = Pair::start(on);
        let mut jars = [Jar::default(), Jar::default()];
        for (jar, remember) in jars.iter_mut().zip([false, true]) {
            let login = Login::new("alice").idle_timeout(IDLE).remember(remember);
            jar.send(pair.a.login_with(login)).await.ok();
        }
        for index in 0..16 {
            sleep(2 * PACE).await;
            for jar in &mut jars {
                assert_eq!(jar.send(pair.nth(index).get("/me")).await.outcome(), "alice");
            }
        }
        assert_eq!(pair.b.kick("alice").await, 2);
        for jar in &mut jars {
            assert_eq!(jar.send(pair.a.get("/me")).await.outcome(), "401 kicked");
        }
    });
}

#[test]
fn passive_checks_and_routes_without_sessions_do_not_keep_a_session_alive() {
    on_both(async |on| {
        let (Pair { a, b, .. }, began) = (&Pair::start(on), Instant::now());
        let token = a.login_with(Login::new("alice").idle_timeout(IDLE)).await.token();
        let poll = async || {
            a.get("/open").cookie(&token).await.ok();
            b.get("/passive").cookie(&token).await
        };
        assert_eq!(until_refused((began, Instant::now()), IDLE, poll).await, "401 idle");
    });
}

#[test]
fn constant_use_and_a_rotation_do_not_stretch_the_lifetime() {
    on_both(async |on| {
        let (Pair { a, b, .. }, began) = (&Pair::start(on), Instant::now());
        let (mut jar, lifetime) = (Jar::default(), seconds(5));
        jar.send(a.login_with(Login::new("alice").idle_timeout(IDLE).lifetime(lifetime))).await;
        let login = (began, Instant::now());
        sleep(seconds(1)).await;
        jar.send(b.rotate()).await.ok();
        let refusal = until_refused(login, lifetime, async || jar.send(a.get("/me")).await);
        assert_eq!(refusal.await, "401 expired");
    });
}

#[test]
fn a_short_login_neither_shortens_a_remembered_one_nor_counts_once_it_has_expired() {
    on_both(async |on| {
        let (Pair { a, b, .. }, mut jar) = (&Pair::start(on), Jar::default());
        let login =
            |lifetime| Login::new("alice").lifetime(seconds(lifetime)).limit(Limit::evict(2));
        let remembered = jar.send(a.login_with(login(60).remember(true))).await;
        let plain = a.login_with(login(2)).await;
        assert_eq!([max_age(&remembered), max_age(&plain)], [Some(60), None]);

        sleep(seconds(2) + CLOCK).await;
        assert_eq!(b.who(&plain.token()).await, "401 expired");
        b.login_with(login(60)).await.ok();
        assert_eq!(jar.send(b.get("/me")).await.outcome(), "alice");
        assert!(max_age(&jar.send(a.rotate()).await).is_some_and(|left| left < 60));
        assert_eq!(a.kick("alice").await, 2);
        assert_eq!(jar.send(b.get("/me")).await.outcome(), "401 kicked");
    });
}

#[test]
fn a_longer_lifetime_lengthens_a_remembered_cookie() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        let token =
            a.login_with(Login::new("alice").remember(true).lifetime(seconds(60))).await.token();
        let extend = b.run(async |session| session.set_timeouts(None, Some(seconds(6000))).await);
        let extended = extend.cookie(&token).await;
        assert_eq!(extended.token(), token);
        assert!(max_age(&extended) > Some(5900));
    });
}

#[test]
fn writes_around_the_deadline_succeed_or_are_told_and_every_key_keeps_a_ttl() {
    on_both(async |on| {
        let Pair { a, redis, .. } = &Pair::start(on);
        let token = a.login_with(Login::new("alice").lifetime(seconds(2))).await.token();
        let (began, mut reply) = (Instant::now(), a.set("count", 0).bearer(&token).await.ok());
        while reply.status == 200 && began.elapsed() < seconds(30) {
            sleep(Duration::from_millis(5)).await;
            reply = a.run(async |session| session.increment("count", 1).await).bearer(&token).await;
        }
        assert_eq!(reply.outcome(), "401 expired");
        let records: Vec<_> =
            redis.keys().into_iter().filter(|key| key.contains(":session:")).collect();
        assert_eq!(records.len(), 1);
        assert!(redis.query::<i64>(&["PTTL", &records[0]]) > 0);
    });
}

#[test]
fn a_lifetime_of_nothing_or_of_ages_is_refused_with_no_cookie() {
    on_both(async |on| {
        let Pair { a, .. } = &Pair::start(on);
        for lifetime in [Duration::ZERO, seconds(i64::MAX as u64), Duration::MAX] {
            let reply = a.login_with(Login::new("alice").lifetime(lifetime)).await;
            assert_eq!((&*reply.outcome(), reply.set_cookie()), ("400 invalid", None));
            assert!(reply.body.contains("lifetime"), "{}", reply.body);
        }
    });
}
