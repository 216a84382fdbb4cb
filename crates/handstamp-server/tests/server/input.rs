//! A typing slip is refused, and changes nothing.

use serde_json::json;

use crate::support::{Server, assert_contains};

#[test]
fn a_slip_never_widens_a_kick() {
    let server = Server::start();
    let session = server.login("alice");
    for (query, cause) in [
        ("devise=web", "devise"),
        ("device=", "device: must not be empty"),
        ("device", "device: must not be empty"),
        ("device=web&device=app", "twice"),
        ("except=undefined", "except"),
        ("message=%FF", "UTF-8"),
    ] {
        server.call(&format!("DELETE /v1/users/alice/sessions?{query}")).send().invalid(cause);
    }
    server.call("DELETE /v1/users/alice/sessions").body(json!({"device": "app"})).invalid("device");
    server.call("DELETE /v1/users/alice/sessions/").send().problem(404, "not_found");
    server.call("PUT /v1/users/alice/ban?duration=60").send().invalid("duration");
    server.call("PUT /v1/users/alice/ban").body(json!({"duraton": 60})).invalid("duraton");
    for body in [
        json!({}),
        json!({"everyone": false}),
        json!({"everyone": "true"}),
        json!({"user_ids": ["bob"], "everyone": true}),
        json!({"user_ids": ["alice", null]}),
        json!({"user_ids": ["alice", ""]}),
    ] {
        server.call("POST /v1/kicks").body(body).problem(400, "invalid");
    }
    assert_eq!(server.state(&session), "live");
}

#[test]
fn a_slip_never_turns_a_login_into_a_guest() {
    let server = Server::start();
    for (body, cause) in [
        (r#"{"user_id": null}"#, "user_id"),
        (r#"{"user_id": 1.5}"#, "user_id"),
        (r#"{"user_id": 1e3}"#, "user_id"),
        (r#"{"user_id": true}"#, "user_id"),
        (r#"{"user_id": ""}"#, "user id"),
        (r#"{"userId": "alice"}"#, "userId"),
        (r#"{"user_id": "alice", "user_id": "bob"}"#, "duplicate"),
        (r#"{"user_id": "alice", "limit": {"maks": 1}}"#, "maks"),
        (r#"{"user_id": "alice", "limit": {"per": "host"}}"#, "limit.per"),
        (r#"{"user_id": "alice", "lifetime": "soon"}"#, "lifetime"),
        (r#"{"user_id": "alice", "data": [1]}"#, "data"),
        (r#"{"user_id": "alice"} {}"#, "not JSON"),
        (r#"{"user_id": "alice""#, "not JSON"),
        (r#"["alice"]"#, "JSON object"),
        ("user_id=alice", "JSON object"),
    ] {
        server.try_login(body).invalid(cause);
    }
    server.call("POST /v1/sessions?user_id=alice").send().invalid("user_id");
    assert_eq!(server.listed("alice"), [""; 0]);
}

#[test]
fn a_bad_item_of_a_change_is_named_and_nothing_is_written() {
    let server = Server::start();
    let session = server.login("alice");
    for (rest, cause) in [
        (r#""remove": "a""#, "remove: expected an array"),
        (r#""remove": ["a", 1]"#, "remove: expected a string"),
        (r#""remove": ["a",]"#, "not JSON"),
        (r#""increment": ["a"]"#, "increment: expected an object"),
        (r#""increment": {"a": 1, "b": 0.5}"#, "increment: expected i64"),
        (r#""increment": {"\ud800": 1}"#, "increment"),
    ] {
        server.write(&session, format!(r#"{{"set": {{"k": 1}}, {rest}}}"#)).invalid(cause);
    }
    assert_eq!(server.check(&session).ok()["data"], json!({}));
}

#[test]
fn spaces_escapes_and_empty_lists_in_a_change_are_read_as_json_means_them() {
    let server = Server::start();
    let session = server.login_with(r#"{"data": {"": 0, "\"]": 0}, "remove": [ ]}"#);
    let change = "{\"set\" : {\r\n\t\"\\u00e9\" : [ 1 , \"},\" ] , \"n\":-1 } ,\
                  \"remove\" : [ \"\" , \"\\\"]\" ] , \"increment\" : { } }";
    assert_eq!(server.write(&session, change).ok()["data"], json!({"é": [1, "},"], "n": -1}));
}

#[test]
fn bad_parameters_and_paths_are_named() {
    let server = Server::start();
    server.call("GET /v1/session?passive=maybe").send().invalid("passive");
    server.call("GET /v1/session?max_age=-1").send().invalid("max_age");
    server.call("GET /v1/users/%FF/sessions").send().invalid("user_id");
    server.call("PUT /v1/users/alice/profile").send().invalid("not JSON");
}

#[test]
fn a_token_in_the_wrong_place_is_not_quoted() {
    let server = Server::start();
    let token = server.login("alice").token;
    for answer in [
        server.try_login(json!({"remember": token})),
        server.try_login(json!({"limit": {"per": token}})),
        server.call("PATCH /v1/session/data").body(json!({"increment": {"n": token}})),
        server.call(&format!("GET /v1/session?token={token}")).send(),
        server.call(&format!("GET /v1/session?passive={token}")).send(),
    ] {
        answer.invalid("expected");
        assert!(!answer.text.contains(&token), "{}", answer.text);
    }
}

#[test]
fn a_body_from_curl_or_from_a_file_with_a_bom_works() {
    let server = Server::start();
    let form = server.call("POST /v1/sessions");
    let form = form.header("content-type", "application/x-www-form-urlencoded");
    assert_eq!(form.body(r#"{"user_id": "alice"}"#).ok()["session"]["user_id"], "alice");
    let saved = server.try_login("\u{feff}\r\n{\"user_id\": 42 }\r\n");
    assert_eq!(saved.ok()["session"]["user_id"], "42");
}

#[test]
fn unknown_paths_and_methods_are_problems_too() {
    let server = Server::start();
    for path in ["/", "/v1/sesion", "/authx", "/auth/", "/auth/envoyx"] {
        server.call(&format!("GET {path}")).send().problem(404, "not_found");
    }
    let answer = server.call("PUT /v1/session").send();
    answer.problem(405, "method_not_allowed");
    assert_contains(answer.header("allow").unwrap(), "DELETE");
}
