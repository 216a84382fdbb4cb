//! Where settings come from, and what a bad one says.

use serde_json::json;
use testkit::free_port;

use crate::support::{APP_KEY, Launch, assert_contains};

#[test]
fn flags_override_variables_which_override_the_file() {
    let launch = Launch::in_memory();
    let listen = format!("127.0.0.1:{}", launch.port);
    let server = launch
        .config("idle_timeout = '1m'\n[cookie]\nname = 'sid'\npath = '/file'")
        .set("COOKIE__PATH", "/variable")
        .set("LISTEN", &format!("127.0.0.1:{}", free_port()))
        .flag("--listen", &listen)
        .start();
    let issued = server.try_login(json!({"user_id": "alice"})).ok();
    assert_eq!(issued["session"]["idle_timeout"], 60);
    let cookie = issued["set_cookie"].as_str().unwrap();
    assert!(cookie.starts_with("sid=") && cookie.ends_with("Path=/variable"), "{cookie}");
}

#[test]
fn a_file_with_a_bom_and_crlf_is_read_from_its_variable() {
    let launch = Launch::bare().set("CONFIG", "saved.toml").flag("--data-dir", "some/folder");
    let toml = format!("\u{feff}# Keys\r\n\r\n[keys.web]\r\nkey = '{APP_KEY}'\r\nrole = 'App'\r\n");
    std::fs::write(launch.folder().join("saved.toml"), toml).unwrap();
    launch.start().keyless("POST /v1/sessions").bearer(APP_KEY).send().ok();
    assert!(launch.folder().join("some/folder/sessions.redb").exists());
}

#[test]
fn variables_hold_flags_lists_and_tables() {
    let server = Launch::in_memory()
        .set("COOKIE__INSECURE_PLAIN_HTTP", "TRUE")
        .set("TRUSTED_ORIGINS", "https://a.example, https://b.example")
        .set("DEVICE_LIMITS", "{ iOS = { max = 1 } }")
        .start();
    let [old, new] = [(); 2].map(|()| server.login_with(json!({"user_id": "a", "device": "iOS"})));
    assert_eq!(server.state(&old), "replaced");
    assert!(new.cookie.starts_with("session="));
    server
        .keyless("GET /auth")
        .cookie(&new)
        .header("origin", "https://b.example")
        .send()
        .expect(200);
}

#[test]
fn a_device_type_in_a_variables_name_keeps_its_small_letters() {
    let server = Launch::in_memory().set("DEVICE_LIMITS__iOS__MAX", "1").start();
    let [old, _] = [(); 2].map(|()| server.login_with(json!({"user_id": "a", "device": "iOS"})));
    assert_eq!(server.state(&old), "replaced");
}

#[test]
fn variables_of_clients_tests_and_kubernetes_are_ignored() {
    let others = [
        ("URL", "http://127.0.0.1:1"),
        ("API_KEY", "x"),
        ("TEST_REDIS", "valkey-server"),
        ("SERVICE_HOST", "127.0.0.1"),
        ("SERVICE_PORT", "7600"),
        ("SERVICE_PORT_HTTP", "7600"),
        ("PORT", "tcp://127.0.0.1:7600"),
        ("PORT_7600_TCP", "tcp://127.0.0.1:7600"),
        ("PORT_7600_TCP_PORT", "7600"),
        ("PORT_7600_TCP_ADDR", "127.0.0.1"),
        ("REDIS_PORT", "tcp://127.0.0.1:6379"),
        ("REDIS_SERVICE_HOST", "127.0.0.1"),
    ];
    let launch = others.iter().fold(Launch::in_memory(), |all, (name, value)| all.set(name, value));
    launch.start().login("alice");
}

#[test]
fn a_bad_variable_stops_start_up_with_its_name_and_the_reason() {
    for (name, value, message) in [
        ("PORT", "8080", "port (HANDSTAMP_PORT): unknown setting"),
        ("IDLE_TIMOUT", "5m", "idle_timout (HANDSTAMP_IDLE_TIMOUT): unknown setting"),
        (
            "COOKIE__NAEM",
            "x",
            "cookie.naem (HANDSTAMP_COOKIE__NAEM): unknown, expected one of name",
        ),
        ("LIFETIME", "soon", "lifetime (HANDSTAMP_LIFETIME): a duration is"),
        ("LIFETIME", "401d", "lifetime: a lifetime is 1 s to 400 days"),
        ("LIMIT", "3", "limit (HANDSTAMP_LIMIT): expected a table of max, overflow"),
        ("LIMIT__MAX", "-1", "limit.max (HANDSTAMP_LIMIT__MAX): expected a whole number"),
        ("LIFETIME_JITTER_PERCENT", "300", "the number is too large"),
        ("MAX_DATA_BYTES", "1048577", "max_data_bytes: must be 2 to 1048576"),
        ("SWEEPER", "maybe", "sweeper (HANDSTAMP_SWEEPER): expected true or false"),
        ("LOG", "loud", "log (HANDSTAMP_LOG): expected one of error"),
        ("LISTEN", "7600", "listen (HANDSTAMP_LISTEN): expected an address and a port"),
        ("CLIENT_TIMEOUT", "0", "client_timeout: must be 1 s to 1 h"),
        ("APP", "Shop", "app: must be"),
        ("STORE", "postgres://127.0.0.1", "store: "),
        ("KEYS__SUPPORT__ROLE", "root", "expected one of app, viewer, admin"),
        ("COOKIE__DOMAIN", "example.com", "cookie.domain: a __Host- cookie cannot have a Domain"),
        ("FORWARD_AUTH__RETURN_HOSTS", "https://a.example", "return_hosts: \"https://a.example\""),
        ("FORWARD_AUTH__PROFILE_HEADERS__X_USER_ID", "id", "profile_headers: x_user_id is already"),
        ("CONFIG", "absent.toml", "config: cannot read absent.toml"),
    ] {
        assert_contains(&Launch::in_memory().set(name, value).refusal(), message);
    }
}

#[test]
fn a_bad_file_is_named_and_never_quoted() {
    for (toml, message) in [
        ("\nadmin_key = \"s3cret-with-no-closing-quote", "handstamp.toml, line 2"),
        ("store = redis://:s3cret@127.0.0.1", "handstamp.toml, line 1"),
        ("stor = 'redis://:s3cret@127.0.0.1'", "stor: unknown setting"),
        ("keys.web = 's3cret-in-the-wrong-place'", "keys.web: expected a table of key, role"),
        ("keys = 's3cret-in-the-wrong-place'", "keys: expected a map"),
        ("keys.web = { role = 's3cret' }", "keys.web.role: expected one of"),
        ("keys.web = { key = 's3cret-that-has-no-role' }", "keys.web: missing field `role`"),
        ("admin_key = 's3cret'", "admin_key: a key is at least 16"),
        ("app = 'shop'\nstore = 'redis://:s3cret@127.0.0.1:port'", "store: "),
        ("store = 'redis://:s3cret@127.0.0.1:1'", "app: Redis needs --app"),
    ] {
        let refusal = Launch::bare().config(toml).refusal();
        assert_contains(&refusal, message);
        assert!(!refusal.contains("s3cret"), "{refusal}");
    }
    assert_contains(&Launch::bare().config(b"app = 'caf\xe9'").refusal(), "UTF-8");
}

#[test]
fn listening_beyond_loopback_needs_an_explicit_store() {
    let launch = Launch::bare();
    let everywhere = format!("0.0.0.0:{}", launch.port);
    assert_contains(&launch.flag("--listen", &everywhere).refusal(), "needs an explicit --store");
}

#[test]
fn a_port_or_a_file_that_is_in_use_stops_start_up() {
    let first = Launch::bare().start();
    assert_contains(&first.launch.refusal(), "it is in use");
    assert_contains(
        &first.launch.clone().flag("--store", "memory:").refusal(),
        "listen: cannot use",
    );
}
