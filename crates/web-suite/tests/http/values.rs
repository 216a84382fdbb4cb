//! Data and user ids come back exactly.

use std::time::Duration;

use handstamp::Login;
use serde_json::value::RawValue;
use tokio::time::sleep;

use crate::harness::{Pair, on_both, seconds};

#[test]
fn data_survives_a_login_a_renewal_a_rotation_and_another_write() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        const VALUES: [&str; 7] =
            ["1234567890123456789", "18446744073709551616", "0.1", "[]", "{}", "null", "\"🛒\""];
        let fill = a.run(async |session| {
            for value in VALUES {
                session.set(value, &RawValue::from_string(value.into())?).await?;
            }
            Ok(())
        });
        let login = b.login_with(Login::new("alice").idle_timeout(seconds(15)));
        let token = login.cookie(&fill.await.token()).await.token();
        // A thirtieth of the idle timeout, after which a use is written down.
        sleep(Duration::from_millis(600)).await;
        assert_eq!(a.who(&token).await, "alice");
        let token = b.rotate().cookie(&token).await.token();
        a.set("other", 1).cookie(&token).await.ok();
        for value in VALUES {
            let read =
                b.run(async move |session| Ok(session.get::<Box<RawValue>>(value).await?.unwrap()));
            assert_eq!(read.cookie(&token).await.outcome(), value);
        }
    });
}

#[test]
fn odd_user_ids_round_trip_and_kicking_one_touches_no_other() {
    on_both(async |on| {
        let Pair { a, b, .. } = &Pair::start(on);
        let ids =
            "-4 0 null a A a:b a* {x} } a/b a%2Fb a+b@c 张三 9007199254740992 9007199254740993";
        let mut tokens = Vec::new();
        for id in ids.split(' ') {
            tokens.push((id, a.login(id).await.token()));
        }
        for (id, token) in tokens {
            assert_eq!(b.who(&token).await, id);
            assert_eq!(a.kick(id).await, 1);
            assert_eq!(b.who(&token).await, "401 kicked");
        }
    });
}

#[test]
fn a_value_too_large_or_of_another_type_is_refused_without_loss_or_leak() {
    on_both(async |on| {
        let Pair { a, .. } = &Pair::start(on);
        let token = a.run(async |session| session.set("note", "private").await).await.token();
        let large = a.run(async |session| session.set("note", &"x".repeat(70_000)).await);
        assert_eq!(large.cookie(&token).await.outcome(), "413 too_large");
        let misread = a.run(async |session| session.get::<i64>("note").await).cookie(&token).await;
        assert_eq!(misread.outcome(), "500 internal");
        assert!(!misread.body.contains("private"));
        assert_eq!(a.data(&token).await, r#"{"note":"private"}"#);
    });
}
