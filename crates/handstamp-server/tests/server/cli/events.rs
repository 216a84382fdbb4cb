//! `events`.

use serde_json::Value;
use testkit::{Process, Redis, wait_until};

use crate::support::{Launch, PATIENCE, Server, assert_contains, in_parallel};

fn users_in(output: &str) -> Vec<String> {
    let events = output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    events.map(|event| event["user_id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_latest_events_are_shown_also_from_a_log_of_several_pages() {
    let server = Server::start();
    server.run(&["events"]).says("No events.");
    server.login("alice");
    in_parallel(8, |a| (0..130).for_each(|b| drop(server.login(&format!("{a}-{b}")))));
    server.login("bob");
    server.kick("alice");
    let users = |args| users_in(server.run(args).exits(0));
    assert_eq!(users(&["events", "--limit", "2", "--json"]), ["bob", "alice"]);
    let metrics = server.keyless("GET /metrics").send().text;
    assert_contains(&metrics, "_count{route=\"/v1/events/latest\",status=\"200\"} 2\n");
    assert_eq!(users(&["events", "--user", "alice", "--json"]), ["alice", "alice"]);
    server.run(&["events"]).says("session_ended    kicked");
}

#[test]
fn following_misses_and_repeats_nothing_across_the_servers_restart() {
    let redis = Redis::start();
    let [server, other] = [(); 2].map(|()| Launch::on(&redis.url()).start());
    other.login("before");
    let follower = Process::spawn(server.program(&["events", "--follow", "--json"]).0);
    let wait_for = |text| wait_until(text, PATIENCE, || follower.output().contains(text));
    wait_for("Following");
    other.login("alice");
    wait_for("alice");

    server.process.kill();
    other.login("bob");
    let _server = server.launch.start();
    other.login("carol");
    wait_for("carol");
    assert_eq!(users_in(&follower.output()), ["alice", "bob", "carol"]);
}
