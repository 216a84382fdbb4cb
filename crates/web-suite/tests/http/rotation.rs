//! Periodic rotation.

use std::time::Duration;

use futures_util::future::join_all;
use handstamp::{Reason, Token, WebSettings};
use tokio::time::sleep;

use crate::harness::{Framework, Pair, on_both, seconds};

const EVERY: Duration = seconds(3);
const MARGIN: Duration = Duration::from_millis(500);

/// Two instances, and a token that is due.
async fn due(on: Framework, rotation_grace: Duration) -> (Pair, String) {
    let web = WebSettings { rotate_every: Some(EVERY), rotation_grace, ..WebSettings::default() };
    let pair = Pair::with(on, web);
    let token = pair.a.login("alice").await.token();
    assert_eq!(pair.b.get("/me").cookie(&token).await.ok().set_cookie(), None);
    sleep(EVERY + MARGIN).await;
    (pair, token)
}

#[test]
fn one_of_many_parallel_requests_rotates_and_all_succeed() {
    on_both(async |on| {
        let (pair, old) = due(on, seconds(60)).await;
        assert_eq!(pair.a.get("/passive").cookie(&old).await.ok().set_cookie(), None);
        assert_eq!(pair.a.get("/me").bearer(&old).await.ok().set_cookie(), None);

        let calls = (0..20)
            .map(|index| pair.nth(index).run(async |session| session.increment("count", 1).await));
        let replies = join_all(calls.map(async |call| call.cookie(&old).await.ok())).await;
        let cookies: Vec<_> = replies.iter().filter_map(|reply| reply.set_cookie()).collect();
        let [new] = &cookies[..] else { panic!("{} rotations", cookies.len()) };
        assert_ne!(new.value(), old);
        assert_eq!(pair.b.data(new.value()).await, r#"{"count":20}"#);
        assert_eq!(pair.a.who(&old).await, "alice");
        assert_eq!(pair.a.listed("alice").await, 1);
    });
}

#[test]
fn a_lost_response_logs_nobody_out() {
    on_both(async |on| {
        let (pair, old) = due(on, seconds(1)).await;
        let lost = pair.a.get("/me").cookie(&old).await.token();
        sleep(EVERY + MARGIN).await;
        let new = pair.b.get("/me").cookie(&old).await.ok().token();
        assert!(new != lost && new != old);
        assert_eq!(pair.a.who(&new).await, "alice");
    });
}

#[test]
fn the_old_token_after_the_grace_ends_the_session_as_stolen() {
    on_both(async |on| {
        let (pair, old) = due(on, seconds(1)).await;
        let new = pair.a.get("/me").cookie(&old).await.token();
        assert_eq!(pair.a.who(&new).await, "alice");
        sleep(seconds(2) + MARGIN).await;
        let peeked = pair.b.sessions.inspect().peek(&Token::parse(&old).unwrap()).await.unwrap();
        assert_eq!(peeked.unwrap_err().reason, Reason::Stolen);
        assert_eq!(pair.a.listed("alice").await, 1, "a peek ends nothing");
        assert_eq!(pair.b.who(&old).await, "401 stolen");
        assert_eq!(pair.a.who(&new).await, "401 stolen");
        assert_eq!(pair.a.listed("alice").await, 0);
    });
}

#[test]
fn a_logout_that_is_also_due_for_rotation_clears_the_cookie() {
    on_both(async |on| {
        let (pair, old) = due(on, seconds(60)).await;
        assert_eq!(pair.a.logout().cookie(&old).await.token(), "");
        assert_eq!((&*pair.b.who(&old).await, pair.b.listed("alice").await), ("401 logged_out", 0));
    });
}
