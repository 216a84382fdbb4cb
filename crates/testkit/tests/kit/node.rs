use std::net::TcpStream;
use std::time::Duration;

use testkit::{Options, Redis};

use crate::{PASSWORD, connect, run};

#[test]
fn calls_count_only_what_the_test_sent() {
    let redis = Redis::start();
    assert!(redis.is_primary());
    redis.query::<()>(&["SET", "a", "1"]);
    redis.query::<()>(&["OBJECT", "ENCODING", "a"]);
    assert_eq!((redis.calls("SET"), redis.calls("object"), redis.calls("get")), (1, 1, 0));
    assert_eq!(redis.calls("config"), 0);
}

#[test]
fn a_restart_keeps_data_only_with_aof() {
    let durable = Options::default().aof().acl_user("app", "secret", "+get");
    for (options, kept) in [(Options::default(), 0), (durable, 2)] {
        let redis = Redis::with(options);
        let script = "redis.call('SET', 'a', 1) redis.call('SET', 'b', 1)";
        redis.query::<()>(&["EVAL", script, "0"]);
        redis.kill();
        assert!(redis.try_query::<()>(&["PING"]).is_err());
        redis.restart();
        assert_eq!(redis.keys().len(), kept);
    }
}

#[test]
fn a_frozen_server_answers_only_after_the_thaw() {
    let redis = Redis::start();
    let mut connection = redis.connection();
    connection.set_read_timeout(Some(Duration::from_millis(100))).unwrap();
    redis.freeze();
    assert!(run::<()>(&mut connection, &["PING"]).unwrap_err().is_timeout());
    redis.thaw();
    redis.query::<()>(&["PING"]);
}

#[test]
fn drop_kills_a_frozen_server_and_removes_its_folder() {
    let redis = Redis::with(Options::default().unix_socket());
    let socket = redis.socket_path();
    run::<()>(&mut connect(&format!("unix://{}", socket.display())), &["PING"]).unwrap();
    let mut connection = TcpStream::connect(("127.0.0.1", redis.port())).unwrap();
    connection.set_read_timeout(Some(crate::TIMEOUT)).unwrap();
    redis.freeze();
    drop(redis);
    let end = std::io::Read::read(&mut connection, &mut [0]).map_err(|error| error.kind());
    assert!(matches!(end, Ok(0) | Err(std::io::ErrorKind::ConnectionReset)));
    assert!(!socket.parent().unwrap().exists());
}

#[test]
fn an_acl_user_replaces_the_default_one() {
    let redis = Redis::with(Options::default().acl_user("app", PASSWORD, "~app:* +@all"));
    let mut connection = connect(&redis.url());
    assert!(run::<()>(&mut connection, &["GET", "app:a"]).is_err());
    run::<()>(&mut connection, &["AUTH", "app", PASSWORD]).unwrap();
    run::<()>(&mut connection, &["GET", "app:a"]).unwrap();
    assert!(run::<()>(&mut connection, &["GET", "other"]).is_err());
}

#[test]
fn tls_requires_the_client_certificate() {
    let redis = Redis::with(Options::default().tls());
    let files = redis.tls_files();
    let read = |path| std::fs::read(path).unwrap();
    let ping = |client_tls| {
        let certificates = redis::TlsCertificates { client_tls, root_cert: Some(read(&files.ca)) };
        let client = redis::Client::build_with_tls(redis.url(), certificates)?;
        run::<()>(&mut client.get_connection()?, &["PING"])
    };
    assert!(ping(None).is_err());
    let (client_cert, client_key) = (read(&files.cert), read(&files.key));
    ping(Some(redis::ClientTlsConfig { client_cert, client_key })).unwrap();
}

#[test]
#[should_panic(expected = "no-such-setting")]
fn a_bad_line_of_configuration_is_shown() {
    Redis::with(Options::default().config("no-such-setting 1"));
}
