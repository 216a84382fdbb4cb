//! `kick`, with ids as arguments and with `--everyone`.

use std::process::Command;

use serde_json::json;
use testkit::{Cluster, Options};

use crate::support::*;

#[test]
fn a_kick_ends_only_its_users_and_names_those_without_a_session() {
    let server = Server::start();
    let [alice, bob, carol] = ["alice", "bob", "carol"].map(|user| server.login(user));
    let outcome = server.run(&["kick", "alice", "bob", "dave", "bob", "-m", "bye", "--json"]);
    assert_eq!(outcome.json(0), json!({"ended": 2, "without_session": ["dave"], "failed": []}));
    assert_eq!([&alice, &bob, &carol].map(|it| server.state(it)), ["kicked", "kicked", "live"]);
    assert_eq!(server.check(&bob).problem(404, "no_session")["message"], "bye");
    server.run(&["kick", "alice"]).says("Ended 0 sessions.\n1 user had no session:\n  alice\n");
}

#[test]
fn an_app_key_kicks_one_user_and_no_more() {
    let server = Server::start();
    let [alice, bob] = ["alice", "bob"].map(|user| server.login(user));
    let kick = |args| server.program(args).set("API_KEY", APP_KEY).run();
    kick(&["kick", "alice", "bob"]).fails("this needs admin");
    kick(&["kick", "alice"]).says("Ended 1 session.");
    assert_eq!([&alice, &bob].map(|it| server.state(it)), ["kicked", "live"]);
}

#[test]
fn a_kick_that_names_nobody_or_two_kinds_of_target_is_a_usage_error() {
    let server = Server::start();
    let session = server.login("alice");
    server.run(&["kick"]).exits(2);
    server.run(&["kick", "--yes"]).exits(2);
    server.run(&["kick", "alice", "--everyone", "--yes"]).exits(2);
    server.run(&["kick", ""]).misused("a user id is 1 to 256 bytes");
    assert_eq!(server.state(&session), "live");
}

#[test]
fn everyone_needs_the_flag_where_there_is_no_terminal() {
    let server = Server::start();
    let (user, guest) = (server.login("alice"), server.login_with("{}"));
    server.program(&["kick", "--everyone"]).fed("yes\n").fails("needs --yes");
    assert_eq!(server.state(&user), "live");
    server.run(&["kick", "--everyone", "--yes"]).says("Ended 1 session.");
    assert_eq!([&user, &guest].map(|it| server.state(it)), ["kicked", "live"]);
}

#[test]
fn on_a_terminal_everyone_is_kicked_only_after_a_yes() {
    let server = Server::start();
    let session = server.login("alice");
    let answer = |answer: &str| {
        let mut script = Command::new("script");
        script.args(["-qec", r#""$PROGRAM" kick --everyone"#, "/dev/null"]);
        script.env("PROGRAM", env!("CARGO_BIN_EXE_handstamp")).env("SHELL", "/bin/sh");
        Program(script).set("URL", &server.url()).set("API_KEY", ADMIN_KEY).fed(answer)
    };
    assert_contains(answer("\n").exits(1), "nobody was kicked");
    assert_eq!(server.state(&session), "live");
    answer("yes\n").says("Log out every user of http://127.0.0.1");
    assert_eq!(server.state(&session), "kicked");
}

#[test]
fn with_a_primary_down_the_others_users_are_kicked_and_the_rest_are_named() {
    let options = Options::default().config("cluster-require-full-coverage no");
    let cluster = Cluster::without_replicas(options);
    let server = Launch::on(&cluster.url()).set("STORE_DEADLINE", "3s").start();
    let users: Vec<_> = (0..40).map(|n| format!("user-{n}")).collect();
    let sessions: Vec<_> = users.iter().map(|user| server.login(user)).collect();
    cluster.nodes()[1].kill();

    let ran = server.program(&["kick", "--from", "-", "--json"]).fed(users.join("\n"));
    ran.fails("may still have sessions, so run this again");
    let outcome = ran.json(1);
    let failed = outcome["failed"].as_array().unwrap();
    assert!((1..40).contains(&failed.len()) && outcome["ended"] == 40 - failed.len(), "{outcome}");
    let kicked = users.iter().zip(&sessions).filter(|(user, _)| !failed.contains(&json!(user)));
    kicked.for_each(|(_, session)| assert_eq!(server.state(session), "kicked"));
}
