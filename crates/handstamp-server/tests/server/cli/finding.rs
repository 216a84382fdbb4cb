//! Finding the server and the key.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::{fs, thread};

use testkit::free_port;

use crate::support::{ADMIN_KEY, APP_KEY, Launch, Program, Server, VIEWER_KEY};

#[test]
fn with_neither_variable_the_local_server_and_its_saved_key_are_found() {
    let server = Launch::bare().start();
    let listen = format!("127.0.0.1:{}", server.launch.port);
    Program::new(&["bans"]).beside(&server).set("LISTEN", &listen).run().says("No bans.");

    let folder = server.launch.folder().join("handstamp-data");
    let args = ["bans", "--url", &server.url(), "--data-dir", folder.to_str().unwrap()];
    Program::new(&args).run().says("No bans.");
    Program::new(&args[..3]).run().fails("set HANDSTAMP_API_KEY");
}

#[test]
fn the_local_servers_settings_file_gives_its_address_and_key() {
    let server = Server::start();
    let settings = format!("listen = '0.0.0.0:{}'\nadmin_key = '{ADMIN_KEY}'", server.launch.port);
    fs::write(server.launch.folder().join("own.toml"), settings).unwrap();
    Program::new(&["bans", "--config", "own.toml"]).beside(&server).run().says("No bans.");
}

#[test]
fn the_saved_key_is_used_only_for_a_loopback_url() {
    let server = Launch::bare().start();
    // It leads to this very server, but not by a loopback address.
    let url = format!("http://0.0.0.0:{}", server.launch.port);
    Program::new(&["bans", "--url", &url]).beside(&server).run().fails("no API key for");
}

#[test]
fn a_wrong_key_role_or_url_fails_and_names_the_cause() {
    let server = Server::start();
    let with = |name, value: &str| server.program(&["stats"]).set(name, value).run();
    with("API_KEY", "a-key-with-a-slip").fails("the API key is not known");
    with("API_KEY", APP_KEY).fails("this needs viewer or admin");
    with("API_KEY", &format!("{VIEWER_KEY}\r\n")).says("App shop");
    with("URL", &format!("{}/", server.url())).says("App shop");
    with("URL", &format!("http://127.0.0.1:{}", free_port())).fails("no answer from");
    with("URL", &server.url().replace("http://", "")).fails("http://HOST:PORT");
    let ran = with("URL", &server.url().replace("//", "//me:s3cret@"));
    ran.fails("no user, password or query");
    assert!(!ran.err.contains("s3cret"));
}

#[test]
fn another_programs_success_is_not_taken_for_a_kick() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let other = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
        stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}").unwrap();
        stream
    });
    let ran = Program::new(&["kick", "alice", "--url", &url]).set("API_KEY", ADMIN_KEY).run();
    ran.fails("not one that handstamp gives");
    other.join().unwrap();
}
