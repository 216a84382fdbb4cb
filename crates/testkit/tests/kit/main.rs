mod cluster;
mod node;
mod process;
mod relay;
mod sentinel;

use std::time::Duration;

use testkit::Options;

const TIMEOUT: Duration = Duration::from_secs(20);
const PASSWORD: &str = "p@:/# \"w\\é";

/// Every option that could keep the nodes of a topology from talking to each other.
fn locked_down() -> Options {
    Options::default().tls().acl_user("app", PASSWORD, "~app:* +@all").sentinel_password(PASSWORD)
}

fn connect(url: &str) -> redis::Connection {
    redis::Client::open(url).unwrap().get_connection().unwrap()
}

fn run<T: redis::FromRedisValue>(
    connection: &mut redis::Connection,
    command: &[&str],
) -> redis::RedisResult<T> {
    redis::Cmd::new().arg(command).query(connection)
}

#[test]
fn everything_can_be_shared_between_threads() {
    use testkit::{Cluster, Held, Process, Redis, Relay, Sentinel};
    fn shared<T: Send + Sync>() {}
    shared::<(Cluster, Held, Options, Process, Redis, Relay, Sentinel)>();
}
