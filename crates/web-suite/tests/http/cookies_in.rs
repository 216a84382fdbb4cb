//! What clients really send in `Cookie`.

use crate::harness::{COOKIE, Pair, on_both};

/// Has a token's form, and was never issued.
fn unknown(number: usize) -> String {
    format!("hs1_{number:070}")
}

#[test]
fn a_dead_cookie_before_or_after_the_live_one_is_passed_over() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        let dead = a.login("bob").await.token();
        a.kick("bob").await;
        let live = a.login("alice").await.token();
        for other in [&dead, &unknown(1), "junk", &live] {
            for both in [[other, &live], [&live, other]] {
                assert_eq!(b.get("/me").cookies(&both).await.outcome(), "alice");
            }
        }
        assert_eq!(b.get("/me").cookies(&[&dead, &unknown(1)]).await.outcome(), "401 kicked");
    });
}

#[test]
fn logout_and_login_end_every_live_cookie_presented() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        for second_user in ["alice", "bob"] {
            for call in [a.logout(), a.login("alice"), a.login("carol")] {
                let first = a.login("alice").await.token();
                let second = a.login(second_user).await.token();
                let guest = a.set("cart", 1).await.token();
                call.cookies(&[&first, &unknown(1), &second, &guest]).await.ok();
                for token in [first, second, guest] {
                    let data = b.data(&token).await;
                    assert!(["401 logged_out", "401 rotated"].contains(&&*data), "{data}");
                }
            }
        }
    });
}

#[test]
fn two_users_cookies_log_nobody_in_and_a_users_beats_a_guests() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        let (alice, bob) = (a.login("alice").await.token(), a.login("bob").await.token());
        let guest = a.set("cart", 1).await.token();
        for (tokens, outcome) in [
            ([&*alice, &bob], "401 unknown"),
            ([&bob, &alice], "401 unknown"),
            ([&alice, &guest], "alice"),
            ([&guest, &alice], "alice"),
        ] {
            assert_eq!(b.get("/me").cookies(&tokens).await.outcome(), outcome);
        }
    });
}

#[test]
fn two_hundred_cookies_cost_few_store_calls() {
    on_both(async |on| {
        let pair = Pair::start(on);
        let tokens: Vec<_> = (0..200).map(unknown).collect();
        let tokens: Vec<_> = tokens.iter().map(String::as_str).collect();
        for (call, status) in
            [(pair.a.get("/me"), 401), (pair.a.login("alice"), 200), (pair.a.logout(), 200)]
        {
            let before = pair.store_calls();
            assert_eq!(call.cookies(&tokens).await.status, status);
            let calls = pair.store_calls() - before;
            assert!(calls <= 40, "{calls} calls");
        }
    });
}

#[test]
fn odd_neighbours_do_not_hide_the_cookie() {
    on_both(async |on| {
        let Pair { a, .. } = &Pair::start(on);
        let ours = format!("{COOKIE}={}", a.login("alice").await.token()).into_bytes();
        let bob = a.login("bob").await.token();
        let lookalikes = format!("x{COOKIE}={bob}; {COOKIE}2={bob}; x={COOKIE}={bob}");
        let neighbours: [&[u8]; 9] = [
            b"a=%db",
            b"bare",
            br#"j={"a": [1, "b"]}"#,
            "名字=张三".as_bytes(),
            b"x=\xff",
            b"q=\"unclosed",
            b"=",
            b";",
            lookalikes.as_bytes(),
        ];
        for (neighbour, http2) in neighbours.into_iter().flat_map(|one| [(one, false), (one, true)])
        {
            for line in [[neighbour, &ours].join(&b"; "[..]), [&ours, neighbour].join(&b';')] {
                let reply = a.get("/me").header("cookie", &line).http2(http2).await;
                assert_eq!(reply.outcome(), "alice", "{}", neighbour.escape_ascii());
            }
        }
    });
}

#[test]
fn several_lines_quotes_and_32_kib_of_other_cookies_work() {
    on_both(async |on| {
        let Pair { a, .. } = &Pair::start(on);
        for http2 in [false, true] {
            let token = a.login("alice").http2(http2).await.token();
            let me = || a.get("/me").http2(http2);
            let lines = me().header("cookie", "a=1").cookie(&token).header("cookie", "b=2");
            assert_eq!(lines.await.outcome(), "alice");
            assert_eq!(me().cookie(&format!("\"{token}\"")).await.outcome(), "alice");
            // On HTTP/2, axum's server itself refuses more than 16 KiB of headers.
            let others =
                format!("other={}; ", "x".repeat(1016)).repeat(if http2 { 12 } else { 32 });
            let line = format!("{others}{COOKIE}={token}");
            assert_eq!(me().header("cookie", line).await.outcome(), "alice");
        }
    });
}

#[test]
fn a_value_that_is_no_token_gets_401_with_no_store_call_and_login_still_works() {
    on_both(async |on| {
        let pair = Pair::start(on);
        let real = pair.a.login("alice").await.token();
        let (long, padded) = ("A".repeat(4096), format!("{real}A"));
        for value in ["", "\"", &real[..real.len() - 1], &padded, "%00", &long, "s%3Aabc.def"] {
            let before = pair.store_calls();
            assert_eq!(pair.a.who(value).await, "401 unknown");
            assert_eq!(pair.store_calls(), before);
            let token = pair.a.login("bob").cookie(value).await.token();
            assert!(pair.store_calls() > before);
            assert_eq!(pair.b.who(&token).await, "bob");
        }
    });
}

#[test]
fn a_thousand_visitors_and_a_thousand_unknown_tokens_leave_no_key() {
    on_both(async |on| {
        let pair = Pair::start(on);
        let read = || pair.a.run(async |session| session.get::<i64>("cart").await);
        let (keys, before) = (pair.redis.keys(), pair.store_calls());
        for _ in 0..500 {
            assert_eq!(pair.a.get("/me").await.outcome(), "401 missing");
            assert_eq!(read().await.ok().set_cookie(), None);
        }
        assert_eq!(pair.store_calls(), before);
        for number in 0..500 {
            assert_eq!(pair.a.who(&unknown(number)).await, "401 unknown");
            assert_eq!(read().cookie(&unknown(number)).await.ok().set_cookie(), None);
        }
        pair.a.logout().cookie(&unknown(1)).await.ok();
        assert!(pair.store_calls() >= before + 1000);
        assert_eq!(pair.redis.keys(), keys);
    });
}
