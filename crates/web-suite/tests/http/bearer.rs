//! The token in `Authorization`.

use crate::harness::{Pair, on_both};

#[test]
fn a_bearer_client_does_everything_and_is_never_sent_a_cookie() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        let first = a.login("alice").await.json().as_str().unwrap().to_owned();
        assert_eq!(b.set("cart", 1).bearer(&first).await.ok().set_cookie(), None);

        let rotated = a.rotate().bearer(&first).await;
        assert_eq!(rotated.set_cookie(), None);
        // The body holds a token, whatever the handler said of caching.
        assert_eq!(rotated.header("cache-control"), "no-store");
        let second = rotated.json().as_str().unwrap().to_owned();
        let lower_case = b.get("/me").header("authorization", format!("bearer  {second}"));
        assert_eq!(lower_case.await.outcome(), "alice");
        assert_eq!(b.get("/me").bearer(&first).await.outcome(), "401 rotated");

        assert_eq!(a.logout().bearer(&second).await.ok().set_cookie(), None);
        // It could not be told of a new guest, so the write is refused.
        assert_eq!(b.set("cart", 2).bearer(&second).await.outcome(), "401 logged_out");
    });
}

#[test]
fn our_bearer_token_overrides_the_cookie_and_any_other_is_left_alone() {
    on_both(async |on| {
        let Pair { a, .. } = &Pair::start(on);
        let (alice, bob) = (a.login("alice").await.token(), a.login("bob").await.token());
        for (authorization, outcome) in [
            (&*format!("Bearer {bob}"), "bob"),
            ("Bearer hs1_short", "401 unknown"),
            ("Bearer eyJhbGciOi.e30.x", "alice"),
            ("Basic YTpi", "alice"),
            ("Bearer", "alice"),
        ] {
            let call = a.get("/me").cookie(&alice).header("authorization", authorization);
            assert_eq!(call.await.outcome(), outcome);
        }
    });
}
