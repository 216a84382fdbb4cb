//! The answer to a request that needs a user, or a recent one, and has none.

use handstamp::web::Reply;
use handstamp::{Kick, Reason, Web, WebSettings};
use tokio::time::sleep;

use crate::harness::{Instance, Pair, on_both, patient, seconds};

fn with_login_page(page: &str) -> WebSettings {
    WebSettings { login_page: Some(page.into()), ..WebSettings::default() }
}

#[test]
fn the_401_has_the_reason_and_a_kicks_message_stays_text() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        let (token, message) = (a.login("alice").await.token(), "=<b>再见</b>\nSet-Cookie: a=b");
        a.sessions.user("alice").unwrap().kick_with(Kick::all().message(message)).await.unwrap();
        let reply = b.get("/me").header("accept", "text/html").cookie(&token).await;
        assert_eq!((&*reply.outcome(), reply.set_cookie()), ("401 kicked", None));
        assert_eq!(reply.json()["message"], message);
        let names = ["content-type", "x-session-reason", "www-authenticate", "cache-control"];
        let values = names.map(|name| reply.header(name));
        assert_eq!(values, ["application/problem+json", "kicked", "Bearer", "no-store"]);
    });
}

#[test]
fn an_optional_user_lets_in_visitors_guests_and_ended_sessions() {
    on_both(async |on| {
        let Pair { a, .. } = &Pair::with(on, with_login_page("/login"));
        let (alice, ended) = (a.login("alice").await.token(), a.login("bob").await.token());
        let guest = a.set("cart", 1).await.token();
        a.kick("bob").await;
        assert_eq!(a.who(&guest).await, "401 guest");
        for path in ["/maybe", "/option"] {
            for (token, name) in
                [(&*alice, "alice"), (&guest, "nobody"), (&ended, "nobody"), ("", "nobody")]
            {
                let page_load = a.get(path).header("accept", "text/html");
                assert_eq!(page_load.cookie(token).await.outcome(), name);
            }
        }
    });
}

#[test]
fn only_a_page_load_goes_to_the_login_page_with_its_exact_target() {
    on_both(async |on| {
        let Pair { a, .. } = &Pair::with(on, with_login_page("/login?lang=en"));
        let page = || a.get("/nested/me?a=1&b=x%26y").header("accept", "text/html,*/*");
        for call in [page(), page().http2(true), page().header("sec-fetch-mode", "navigate")] {
            let reply = call.await;
            let location =
                "/login?lang=en&next=%2Fnested%2Fme%3Fa%3D1%26b%3Dx%2526y&reason=missing";
            assert_eq!((reply.status, &*reply.header("location")), (303, location));
        }
        let not_pages = [
            a.get("/me").header("accept", "application/json"),
            page().header("sec-fetch-mode", "cors"),
            page().method("POST"),
            page().bearer("hs1_short"),
        ];
        for call in not_pages {
            assert_eq!(call.await.status, 401);
        }
    });
}

#[test]
fn on_denial_comes_before_the_login_page_and_may_decline() {
    on_both(async |on| {
        let app = Instance::custom(on, "memory:", patient(), |sessions| {
            Web::new(sessions, with_login_page("/login")).unwrap().on_denial(|request, none| {
                let goodbye = || Reply::redirect(format!("/goodbye{}", request.target()));
                (none.reason == Reason::Kicked).then(goodbye)
            })
        });
        let token = app.login("alice").await.token();
        app.kick("alice").await;
        for path in ["/me", "/passive", "/recent"] {
            let page = || app.get(path).header("accept", "text/html");
            assert_eq!(page().cookie(&token).await.header("location"), format!("/goodbye{path}"));
            assert!(page().await.header("location").starts_with("/login?next="));
        }
    });
}

#[test]
fn an_old_login_needs_step_up_which_rotation_alone_does_not_give() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        let token = a.login("alice").await.token();
        assert_eq!(b.get("/recent").cookie(&token).await.outcome(), "alice");
        sleep(seconds(2) + seconds(1) / 4).await;
        let token = a.rotate().cookie(&token).await.token();
        let refused = b.get("/recent").cookie(&token).await;
        assert_eq!(refused.outcome(), "403 reauthentication_required");
        assert_eq!(refused.json()["max_age"], 2);

        let step_up = a.run(async |session| session.reauthenticate().await.map(drop));
        let fresh = step_up.cookie(&token).await.token();
        assert_eq!(b.get("/recent").cookie(&fresh).await.outcome(), "alice");
        assert_eq!(b.get("/recent").cookie(&token).await.outcome(), "401 rotated");
    });
}

#[test]
fn a_route_outside_the_middleware_answers_500_and_says_so() {
    on_both(async |on| {
        let app = Instance::start(on, "memory:", patient(), WebSettings::default());
        let reply = app.get("/outside").await;
        assert_eq!(reply.outcome(), "500 internal");
        assert!(reply.body.contains("this route"), "{}", reply.body);
    });
}
