use std::net::TcpStream;
use std::thread::sleep;
use std::time::{Duration, Instant};

use redis::Connection;
use testkit::{Redis, Relay, wait_until};

use crate::{TIMEOUT, connect, run};

fn start() -> (Redis, Relay, Connection) {
    let redis = Redis::start();
    let relay = Relay::to(redis.port());
    let connection = connect(&relay.url());
    connection.set_read_timeout(Some(TIMEOUT)).unwrap();
    (redis, relay, connection)
}

fn send(connection: &mut Connection, commands: &[&[&str]]) {
    let pack = |command: &&[&str]| redis::Cmd::new().arg(command).get_packed_command();
    connection.send_packed_command(&commands.iter().flat_map(pack).collect::<Vec<_>>()).unwrap();
}

#[test]
fn delays_do_not_add_up() {
    let (_redis, relay, mut connection) = start();
    let delay = Duration::from_millis(300);
    relay.delay_replies(delay);
    let start = Instant::now();
    for _ in 0..10 {
        send(&mut connection, &[&["PING"]]);
        sleep(Duration::from_millis(5));
    }
    for _ in 0..10 {
        connection.recv_response().unwrap();
        assert!(start.elapsed() >= delay);
    }
    assert!(start.elapsed() < 5 * delay);
}

#[test]
fn a_request_whose_reply_is_dropped_has_run() {
    let (_redis, relay, mut connection) = start();
    relay.drop_next_reply_to(b"INCR");
    run::<()>(&mut connection, &["PING"]).unwrap();
    assert!(run::<()>(&mut connection, &["INCR", "n"]).unwrap_err().is_connection_dropped());
    assert_eq!(run(&mut connect(&relay.url()), &["INCR", "n"]), Ok(2));
}

#[test]
fn a_held_request_outlives_its_client() {
    let (redis, relay, mut connection) = start();
    let held = relay.hold_next_request(b"held");
    send(&mut connection, &[&["INCR", "before"], &["INCR", "held"], &["INCR", "later"]]);
    held.wait_caught();
    connection.recv_response().unwrap();
    drop(connection);
    relay.cut();
    run::<()>(&mut connect(&relay.url()), &["GET", "held"]).unwrap();
    assert_eq!(redis.keys(), ["before"]);

    held.release();
    wait_until("the held writes", TIMEOUT, || redis.keys() == ["before", "held", "later"]);
}

#[test]
fn refuse_stops_new_connections_and_cut_the_open_ones() {
    let (_redis, relay, mut connection) = start();
    relay.refuse(true);
    wait_until("a refusal", TIMEOUT, || TcpStream::connect(("127.0.0.1", relay.port())).is_err());
    run::<()>(&mut connection, &["PING"]).unwrap();
    relay.cut();
    assert!(run::<()>(&mut connection, &["PING"]).is_err());
    relay.refuse(false);
    run::<()>(&mut connect(&relay.url()), &["PING"]).unwrap();
}

#[test]
fn only_subscribers_are_blocked() {
    let (_redis, relay, mut connection) = start();
    let mut subscriber = connection.as_pubsub();
    subscriber.subscribe("news").unwrap();
    relay.block_subscribers(true);
    assert_eq!(run(&mut connect(&relay.url()), &["PUBLISH", "news", "SUBSCRIBE"]), Ok(1));
    subscriber.set_read_timeout(Some(Duration::from_millis(100))).unwrap();
    assert!(subscriber.get_message().unwrap_err().is_timeout());

    relay.block_subscribers(false);
    subscriber.set_read_timeout(Some(TIMEOUT)).unwrap();
    assert_eq!(subscriber.get_message().unwrap().get_channel_name(), "news");
}
