//! When a response has `Set-Cookie`, and what it says to caches.

use handstamp::{Error, Login};

use crate::harness::{Pair, on_both};

#[test]
fn an_ordinary_response_or_a_401_for_an_old_token_sets_no_cookie() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        let old = a.login("alice").await.token();
        let new = a.login("alice").cookie(&old).await.token();
        for call in [b.get("/me"), b.get("/open"), b.get("/maybe"), b.set("cart", 1)] {
            assert_eq!(call.cookie(&new).await.ok().set_cookie(), None);
        }
        // The write must not start a guest either, whose cookie would replace the new one.
        for call in [b.get("/me"), b.set("cart", 2)] {
            let late = call.cookie(&old).await;
            assert_eq!((&*late.outcome(), late.set_cookie()), ("401 rotated", None));
        }
    });
}

#[test]
fn setting_the_cookie_forbids_caching_and_reading_it_adds_vary() {
    on_both(async |on| {
        let Pair { a, .. } = &Pair::start(on);
        let login = a.login("alice").await;
        assert_eq!(login.header("cache-control"), "no-store");

        let read = a.run(async |_| Ok(())).cookie(&login.token()).await;
        assert_eq!(read.header("cache-control"), "public, max-age=60");
        assert_eq!(read.header("vary"), "Accept, Cookie");
        assert_eq!(a.get("/maybe").await.header("vary"), "Cookie");
        assert_eq!(a.get("/open").cookie(&login.token()).await.header("vary"), "");

        assert_eq!(a.logout().cookie(&login.token()).await.header("cache-control"), "no-store");
    });
}

#[test]
fn a_handler_or_an_inner_middleware_that_fails_after_login_still_sets_the_cookie() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        let failing = a.run(async |session| {
            session.login(Login::new("alice")).await?;
            Err::<(), _>(Error::VersionConflict)
        });
        for (call, status) in [(failing, 409), (a.login("alice").at("/broken"), 500)] {
            let reply = call.await;
            assert_eq!((reply.status, &*reply.header("cache-control")), (status, "no-store"));
            assert_eq!(b.who(&reply.token()).await, "alice");
        }
    });
}

#[test]
fn several_changes_in_one_request_set_only_the_last_cookie() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        let busy = a.run(async |session| {
            tokio::try_join!(session.set("a", &1), session.set("b", &2))?;
            session.login(Login::new("alice")).await?;
            session.rotate().await?;
            session.set("c", &3).await
        });
        assert_eq!(b.data(&busy.await.token()).await, r#"{"a":1,"b":2,"c":3}"#);

        let brief = a.run(async |session| {
            session.login(Login::new("bob")).await?;
            session.logout().await
        });
        assert_eq!(brief.await.token(), "");
        assert_eq!(b.listed("bob").await, 0);
    });
}
