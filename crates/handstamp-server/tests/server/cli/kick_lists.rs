//! `kick --from`.

use std::fs;

use serde_json::json;
use testkit::Redis;

use crate::support::{Launch, Ran, Server};

fn kick(server: &Server, file: impl AsRef<[u8]>) -> Ran {
    fs::write(server.launch.folder().join("ids.csv"), file).unwrap();
    server.run(&["kick", "--from", "ids.csv", "--json"])
}

fn utf_16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let server = Server::start();
    let marked = "\u{feff}007\r\n12e45\r\nZoë\r\n";
    let files: [Vec<u8>; 10] = [
        "007\n12e45\nZoë".into(),
        marked.into(),
        utf_16(marked, u16::to_le_bytes),
        utf_16(marked, u16::to_be_bytes),
        "007\r12e45\rZoë\r".into(),
        "\n 007 \n\n\t\n12e45\u{a0}\nZoë\nZoë\n\n".into(),
        "\"007\"\r\n\"\"\r\n\"12e45\"\r\n\"Zoë\"\r\n".into(),
        "sep=;\n007;;\n;;\n12e45;;\nZoë;;\n".into(),
        ",007\n,12e45\n,Zoë\n".into(),
        "=\"007\"\n\"=\"\"12e45\"\"\"\nZoë\n".into(),
    ];
    for file in files {
        let ids = kick(&server, &file).json(0)["without_session"].take();
        assert_eq!(ids, json!(["007", "12e45", "Zoë"]), "{}", file.escape_ascii());
    }
}

#[test]
fn quotes_keep_separators_quotes_and_spaces_in_an_id() {
    let server = Server::start();
    let sessions = ["cn=a,dc=b", "say \"hi\"", " padded "].map(|user| server.login(user));
    let outcome = kick(&server, "\"cn=a,dc=b\"\n\"say \"\"hi\"\"\"\n\" padded \"\n").json(0);
    assert_eq!(outcome["ended"], 3);
    assert!(sessions.iter().all(|session| server.state(session) == "kicked"));
}

#[test]
fn an_ambiguous_list_kicks_nobody_and_names_the_line_and_the_cause() {
    let server = Server::start();
    let session = server.login("alice");
    let long = "x".repeat(257);
    for (line, cause) in [
        ("bob,Bob B.", "has several columns"),
        ("bob;Bob B.", "has several columns"),
        ("bob\tBob B.", "has several columns"),
        (",bob", "has several columns"),
        ("1.23E+15", "1.23E+15 looks like a number that a spreadsheet has reformatted"),
        ("1,23E+15", "1,23E+15 looks like a number"),
        ("\"1E+15\"", "1E+15 looks like a number"),
        ("42.0", "42.0 looks like a number"),
        ("\"1,234,567\"", "1,234,567 looks like a number"),
        ("#N/A", "#N/A is a spreadsheet's error"),
        ("\"bob", "has a stray double quote"),
        ("b\u{1b}ob", "a user id cannot hold control characters"),
        (&long, "a user id is 1 to 256 bytes"),
    ] {
        kick(&server, format!("alice\r\n\r\n{line}\r\n"))
            .fails(&format!("ids.csv: line 3: {cause}"));
    }
    kick(&server, b"alice\nZo\xeb\n").fails("line 2: is not UTF-8");
    kick(&server, utf_16("alice\n", u16::to_le_bytes)).fails("line 1: is not UTF-8");
    kick(&server, "\r\n").fails("holds no id");
    server.run(&["kick", "--from", "absent.csv"]).fails("absent.csv: No such file");
    assert_eq!(server.state(&session), "live");
}

#[test]
fn a_list_past_the_apis_limits_on_ids_and_bytes_is_kicked_whole() {
    let redis = Redis::start();
    let server = Launch::on(&redis.url()).start();
    let users: Vec<_> = (0..10_500).map(|n| format!("{n:x>256}")).collect();
    let sessions = [0, 2499, 2500, 10_000, 10_499].map(|n| server.login(&users[n]));
    let outcome = kick(&server, users.join("\n")).json(0);
    assert_eq!(outcome["ended"], 5);
    assert_eq!(outcome["without_session"].as_array().unwrap().len(), 10_495);
    assert!(sessions.iter().all(|session| server.state(session) == "kicked"));
}
