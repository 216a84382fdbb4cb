//! What a login inherits, and what it races.

use futures_util::future::join_all;
use handstamp::{Limit, Login};
use serde_json::{Value, json};

use crate::harness::{Pair, on_both};

#[test]
fn with_a_limit_of_one_a_single_one_of_twenty_parallel_logins_holds() {
    on_both(async |on| {
        let pair = Pair::start(on);
        for (user, limit, refusal) in [
            ("alice", Limit::evict(1), "401 replaced"),
            ("bob", Limit::refuse(1), "409 limit_reached"),
        ] {
            let login =
                async |index| pair.nth(index).login_with(Login::new(user).limit(limit)).await;
            let mut outcomes = Vec::new();
            for reply in join_all((0..20).map(login)).await {
                outcomes.push(match reply.set_cookie() {
                    Some(cookie) => pair.a.who(cookie.value()).await,
                    None => reply.outcome(),
                });
            }
            outcomes.sort();
            assert_eq!(outcomes, [vec![refusal; 19], vec![user]].concat());
        }
    });
}

#[test]
fn no_login_outlives_a_ban_that_it_raced_and_after_a_kick_what_works_is_listed() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        for round in 0..200 {
            let (name, banning) = (format!("user{round}"), round % 2 == 0);
            let user = b.sessions.user(&name).unwrap();
            let end = async {
                // Waits out a request of its own on some rounds, so that either side may be first.
                if round % 4 < 2 {
                    b.get("/open").await;
                }
                if banning {
                    user.ban(None, None).await.map(drop)
                } else {
                    user.kick().await.map(drop)
                }
            };
            let (login, ended) = tokio::join!(a.login(&name).into_future(), end);
            ended.unwrap();
            let outcome = match login.set_cookie() {
                Some(cookie) => a.who(cookie.value()).await,
                None => login.outcome(),
            };
            let allowed =
                if banning { ["401 banned", "403 banned"] } else { ["401 kicked", &name] };
            assert!(allowed.contains(&&*outcome), "{outcome}");
            assert_eq!(b.listed(&name).await, usize::from(outcome == name));
        }
    });
}

#[test]
fn a_guests_cart_follows_the_first_login_on_a_browser_and_not_the_second() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        let guest = a.set("cart", 3).await.token();
        let alice = b.login("alice").cookie(&guest).await.token();
        assert_eq!(a.data(&alice).await, r#"{"cart":3}"#);
        let bob = a.login("bob").cookie(&alice).await.token();
        assert_eq!([b.who(&bob).await, b.data(&bob).await], ["bob", "null"]);
        assert_eq!([a.data(&guest).await, b.data(&alice).await], ["401 rotated", "401 logged_out"]);
    });
}

#[test]
fn a_visitor_whose_session_has_ended_starts_again_as_an_empty_guest() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        let alice = a.login_with(Login::new("alice").set("secret", &1).unwrap()).await.token();
        b.kick("alice").await;
        let guest = a.set("cart", 1).cookie(&alice).await.token();
        assert_eq!([b.who(&guest).await, b.data(&guest).await], ["401 guest", r#"{"cart":1}"#]);
    });
}

#[test]
fn a_late_write_with_the_earlier_users_cookie_does_not_replace_the_new_login() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        let alice = a.login_with(Login::new("alice")).await.token();
        a.login_with(Login::new("bob")).cookie(&alice).await.token();
        let late = b.set("cart", 1).cookie(&alice).await;
        assert!(late.status == 401 && late.headers.get("set-cookie").is_none());
    });
}

#[test]
fn a_profile_cannot_change_the_identity_and_a_new_role_shows_in_every_session_at_once() {
    on_both(async |on| {
        let pair = Pair::start(on);
        let profile = |role| json!({"user_id": "bob", "role": role});
        let login = || pair.a.login_with(Login::new("alice").profile(&profile("admin")).unwrap());
        let tokens = [login().await.token(), login().await.token()];
        for role in ["admin", "reader"] {
            pair.a.sessions.user("alice").unwrap().set_profile(&profile(role)).await.unwrap();
            // Often enough that each instance answers from memory.
            for index in 0..8 {
                let (app, token) = (pair.nth(index), &tokens[index % 2]);
                let read = app.run(async |session| session.info()?.profile::<Value>());
                assert_eq!(read.cookie(token).await.json(), profile(role));
                assert_eq!(app.who(token).await, "alice");
            }
        }
    });
}
