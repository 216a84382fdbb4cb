//! Users' JSON and text come back exactly.

use handstamp::web::percent_encode;
use serde_json::json;
use testkit::Redis;

use crate::support::{Launch, Server, Session, assert_contains};

#[test]
fn data_and_profile_survive_rotation_and_other_writes() {
    let redis = Redis::start();
    let server = Launch::on(&redis.url()).start();
    let json = r#"[1234567890123456789,18446744073709551616,0.1,1.10,1e40,[],{},null,"😀\u00e9"]"#;
    let data = format!(r#""data":{{"a":{json},"b":null"#);
    let old = server.login_with(format!(r#"{{"user_id":1,"profile":{json},{data}}}}}"#));
    let rotated = server.call("POST /v1/session/rotate").of(&old).send();
    let new = Session::from(rotated);
    server.write(&new, format!(r#"{{"set":{{"c":{json}}}}}"#)).expect(200);

    let seen = server.check(&new).text;
    assert_contains(&seen, &format!(r#"{data},"c":{json}}}"#));
    assert_contains(&seen, &format!(r#""profile":{json}"#));
}

#[test]
fn every_user_id_round_trips_and_is_kicked_alone() {
    let server = Server::start();
    let texts = ["null", "a", "A", "a:b", "a*", "{x}", "}", "a/b", "a%2Fb", "a+b@c", "a b", "张三"];
    let numbers = ["-4", "0", "9007199254740992", "9007199254740993", &"9".repeat(60)];
    let as_json = texts.map(|id| json!(id).to_string()).into_iter().chain(numbers.map(Into::into));
    let sessions: Vec<_> =
        as_json.map(|id| server.login_with(format!(r#"{{"user_id": {id}}}"#))).collect();
    for (id, session) in texts.iter().chain(&numbers).zip(&sessions) {
        let encoded = percent_encode(id);
        assert_eq!(server.check(session).ok()["user_id"], *id);
        let allowed = server.keyless("GET /auth").cookie(session).send();
        assert_eq!(allowed.header("x-user-id"), Some(&*encoded));
        assert_eq!(server.listed(&encoded), [session.id.as_str()]);
        assert_eq!(server.kick(&encoded), 1);
    }
}

#[test]
fn markup_and_line_breaks_stay_text() {
    let server = Launch::in_memory().set("LOG", "trace").start();
    let text = "=<b>\r\nX-Injected: 1";
    let session = server.login_with(json!({"user_id": "=<b>", "user_agent": text}));
    assert_eq!(server.check(&session).ok()["user_agent"], text);
    let kick = format!("DELETE /v1/users/%3D%3Cb%3E/sessions?message={}", percent_encode(text));
    server.call(&kick).send().ok();

    let denied = server.keyless("GET /auth").cookie(&session).send();
    assert_eq!(denied.problem(401, "no_session")["message"], text);
    assert_eq!(denied.header("x-injected"), None);
    assert!(!server.process.output().contains("X-Injected"));
}
