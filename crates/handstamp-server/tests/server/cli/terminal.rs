//! Users' text in the terminal, and a reader that goes away.

use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use serde_json::json;
use testkit::wait_until;

use crate::support::{PATIENCE, Server};

/// What an id and a device type may hold: no controls.
const NAME: &str = "mal\u{202e}lo\u{2066}ry\u{2028}é";
const TEXT: &str = "a\u{1b}]0;title\u{7}\u{1b}[2J\r\nforged\u{9b}31m\u{7f}\u{202e}";

#[test]
fn hostile_text_is_shown_as_text_and_survives_in_json() {
    let server = Server::start();
    let login = json!({"user_id": NAME, "device": NAME, "user_agent": TEXT, "profile": TEXT});
    let session = server.login_with(login);
    let check = |args: &[&str]| {
        for args in [args, &[args, &["--json"]].concat()] {
            let ran = server.program(args).fed(&session.token);
            let is_raw = |c: char| c != '\n' && !c.is_ascii_graphic() && !" é…".contains(c);
            assert!(!ran.out.contains(is_raw) && !ran.out.contains("\nforged"), "{ran:?}");
            assert!(ran.out.contains("202e"), "{args:?}: {ran:?}");
        }
    };
    let listed = server.run(&["sessions", "--json"]).json(0)["sessions"][0].take();
    assert_eq!((&listed["user_id"], &listed["profile"]), (&json!(NAME), &json!(TEXT)));
    wait_until("a sweep", PATIENCE, || server.run(&["stats"]).out.contains("DEVICE"));
    for args in [&["sessions"][..], &["sessions", NAME], &["stats"], &["explain"], &["events"]] {
        check(args);
    }
    check(&["ban", NAME, "-m", TEXT]);
    for args in [&["bans"][..], &["sessions", NAME], &["explain"], &["kick", NAME]] {
        check(args);
    }
    server.run(&["kick", "--from", TEXT]).fails(r"a\u{1b}]0;title\u{7}\u{1b}[2J\r\nforged");
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let server = Server::start();
    let session = server.login("alice");
    for args in
        [&["sessions"][..], &["events", "--json"], &["completions", "zsh"], &["kick", "alice"]]
    {
        // Shut down and not only dropped: another test's child may hold a copy for a moment.
        let (writer, _reader) = UnixStream::pair().unwrap();
        writer.shutdown(Shutdown::Write).unwrap();
        let output = server.program(args).0.stdout(OwnedFd::from(writer)).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(141), &b""[..]), "{args:?}");
    }
    assert_eq!(server.state(&session), "kicked");
}
