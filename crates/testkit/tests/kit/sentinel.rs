use testkit::Sentinel;

use crate::{PASSWORD, connect, locked_down, run};

#[test]
fn an_ordered_failover_promotes_a_replica_with_the_data() {
    let sentinel = Sentinel::with(testkit::Options::default().sentinel_password(PASSWORD));
    assert!(sentinel.url().starts_with("redis+sentinel://127.0.0.1:"));
    let mut outsider = connect(&sentinel.sentinels()[0].url());
    assert!(run::<()>(&mut outsider, &["PING"]).is_err());
    run::<()>(&mut outsider, &["AUTH", PASSWORD]).unwrap();

    let old = sentinel.primary();
    let mut connection = old.connection();
    run::<()>(&mut connection, &["SET", "a", "1"]).unwrap();
    assert_eq!(run(&mut connection, &["WAIT", "2", "500"]), Ok(2));

    let new = sentinel.failover();
    assert!(new != old && new.is_primary());
    assert_eq!(new.keys(), ["a"]);
}

#[test]
fn a_crashed_primary_is_replaced_and_rejoins_under_tls_and_acl() {
    let sentinel = Sentinel::with(locked_down());
    assert!(sentinel.url().starts_with("rediss+sentinel://"));
    let old = sentinel.primary();
    old.kill();
    assert!(sentinel.wait_for_new_primary(old.port()).is_primary());

    sentinel.sentinels()[0].restart();
    old.restart();
    sentinel.wait_healthy();
    assert_eq!(sentinel.nodes().iter().filter(|node| node.is_primary()).count(), 1);
}
