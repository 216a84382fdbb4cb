//! Lists, kicks, profiles and bans.

use serde_json::json;

use crate::support::Server;

#[test]
fn a_list_has_no_data_and_one_session_has() {
    let server = Server::start();
    let session = server.login_with(json!({"user_id": "alice", "data": {"a": 1}}));
    let list = server.call("GET /v1/users/alice/sessions").send().ok();
    assert_eq!(list["sessions"][0]["id"], session.id);
    assert_eq!(list["sessions"][0].get("data"), None);

    let read = |user| server.call(&format!("GET /v1/users/{user}/sessions/{}", session.id)).send();
    assert_eq!(read("alice").ok()["data"], json!({"a": 1}));
    assert_eq!(read("bob").problem(404, "no_session")["reason"], "unknown");
}

#[test]
fn a_kick_ends_only_the_chosen_sessions_and_tells_them_why() {
    let server = Server::start();
    let [here, web, app, tv] = ["web", "web", "app", "tv"]
        .map(|device| server.login_with(json!({"user_id": "alice", "device": device})));
    let kicks = [
        ("?device=app&message=Please+update%21".to_owned(), &app, json!("Please update!")),
        (format!("/{}?message=Lost", tv.id), &tv, json!("Lost")),
        (format!("?except={}", here.id), &web, json!(null)),
        (String::new(), &here, json!(null)),
    ];
    for (which, session, message) in kicks {
        let kicked = server.call(&format!("DELETE /v1/users/alice/sessions{which}")).send();
        assert_eq!(kicked.ok(), json!({"ended": 1}));
        let problem = server.check(session).problem(404, "no_session");
        assert_eq!((&problem["reason"], &problem["message"]), (&json!("kicked"), &message));
    }
    assert_eq!(server.kick("alice"), 0);
}

#[test]
fn a_ban_ends_sessions_and_blocks_login_until_it_is_lifted() {
    let server = Server::start();
    let session = server.login("alice");
    let ban =
        server.call("PUT /v1/users/alice/ban").body(json!({"duration": "1h", "message": "Spam"}));
    let ban = ban.ok();
    assert_eq!((&ban["banned"], &ban["message"]), (&json!(true), &json!("Spam")));
    assert!(ban["until"].is_string());
    assert_eq!(server.call("GET /v1/users/alice/ban").send().ok(), ban);
    assert_eq!(server.state(&session), "banned");
    let refused = server.try_login(json!({"user_id": "alice"})).problem(403, "banned");
    assert_eq!((&refused["until"], &refused["message"]), (&ban["until"], &ban["message"]));

    let for_good = server.call("PUT /v1/users/alice/ban").send().ok();
    assert_eq!(for_good, json!({"banned": true, "until": null, "message": null}));
    for method in ["DELETE", "GET"] {
        let lifted = server.call(&format!("{method} /v1/users/alice/ban")).send().ok();
        assert_eq!(lifted, json!({"banned": false, "until": null, "message": null}));
    }
    server.login("alice");
}

#[test]
fn a_batch_kick_ends_the_named_users_and_everyone_spares_guests() {
    let server = Server::start();
    let [alice, number, bob] = ["alice", "7", "bob"].map(|user| server.login(user));
    let guest = server.login_with("{}");
    let kick = |body| server.call("POST /v1/kicks").body(body);

    let kicked = kick(json!({"user_ids": ["alice", 7, "nobody"], "message": "Bye"})).ok();
    assert_eq!(kicked, json!({"ended": 2, "without_session": ["nobody"]}));
    assert_eq!(server.check(&alice).problem(404, "no_session")["message"], "Bye");
    assert_eq!([server.state(&number), server.state(&bob)], ["kicked", "live"]);
    assert_eq!(kick(json!({"everyone": true})).ok(), json!({"ended": 1}));
    assert_eq!([server.state(&bob), server.state(&guest)], ["kicked", "live"]);
}
