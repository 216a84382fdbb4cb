//! Slow clients, and shutdown.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use testkit::wait_until;

use crate::support::{Launch, PATIENCE, Raw, Server, assert_contains, in_parallel, sleep};

#[test]
fn a_silent_slow_or_idle_client_is_cut_off() {
    let server = Launch::in_memory().set("CLIENT_TIMEOUT", "3").start();
    let silent = Raw::to(&server);
    let in_headers = Raw::to(&server).send("GET /auth HTTP/1.1\r\nHost");
    let in_body = Raw::to(&server).login("Content-Length: 100").send("{");
    let idle = Raw::to(&server).send("GET /auth HTTP/1.1\r\nHost: x\r\n\r\n");
    assert_eq!([silent.rest(), in_headers.rest()], ["", ""]);
    assert_contains(&in_body.rest(), r#""code":"timeout""#);
    assert_contains(&idle.rest(), "no_session");
}

#[test]
fn a_client_that_never_reads_is_cut_off() {
    let server = Launch::in_memory().set("CLIENT_TIMEOUT", "2").start();
    // More answers than the sockets' buffers hold.
    let requests = "GET /openapi.json HTTP/1.1\r\nHost: x\r\n\r\n".repeat(1000);
    let mut client = Raw::to(&server).send(&requests);
    wait_until("the connection to be closed", PATIENCE, || {
        sleep(0.2);
        client.0.write_all(b"\r\n").is_err()
    });
}

#[test]
fn shutdown_finishes_a_request_and_waits_for_no_stream_or_idle_client() {
    let server = Server::start();
    let stream = server.call("GET /v1/events/stream").open();
    let idle = Raw::to(&server);
    let mut begun = Raw::to(&server).login("Content-Length: 2\r\nExpect: 100-continue");
    begun.0.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();

    in_parallel(2, |n| match n {
        0 => assert!(server.process.terminate().success()),
        _ => {
            wait_until("the port to close", PATIENCE, || {
                TcpStream::connect(("127.0.0.1", server.launch.port)).is_err()
            });
            let begun = Raw(begun.0.try_clone().unwrap());
            assert_contains(&begun.send("{}").rest(), "201 Created");
        }
    });
    assert_contains(&stream.text().unwrap(), "id: ");
    assert_eq!(idle.rest(), "");
    let log = server.process.output();
    assert!(!log.contains("requests in progress"), "{log}");
}

#[test]
fn an_interrupt_stops_it_cleanly() {
    let launch = Launch::in_memory().set("LOG", "error");
    let mut child = launch.command().spawn().unwrap();
    wait_until("the port to open", PATIENCE, || {
        TcpStream::connect(("127.0.0.1", launch.port)).is_ok()
    });
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert!(child.wait().unwrap().success());
}
