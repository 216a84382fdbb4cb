//! Two servers on one Redis, called at once.

use serde_json::json;

use crate::support::{Answer, Session, in_parallel, pair};

fn count(answers: &[Answer], status: u16) -> usize {
    answers.iter().filter(|answer| answer.status == status).count()
}

#[test]
fn parallel_writes_lose_nothing() {
    let (_redis, servers) = pair();
    let session = servers[0].login_with(json!({"user_id": "alice", "data": {"old": 1}}));
    in_parallel(27, |n| match n {
        26 => servers[0].write(&session, json!({"remove": ["old"]})).ok(),
        _ => servers[n % 2].write(&session, json!({"set": {format!("k{n}"): n}})).ok(),
    });
    in_parallel(50, |n| servers[n % 2].write(&session, json!({"increment": {"n": 1}})).ok());

    let after = servers[1].check(&session).ok();
    let mut expected = json!({"n": 50});
    (0..26).for_each(|n| expected[format!("k{n}")] = n.into());
    assert_eq!(after["data"], expected);

    let guarded = in_parallel(2, |n| {
        servers[n].write(&session, json!({"set": {"by": n}, "if_version": after["version"]}))
    });
    assert_eq!(count(&guarded, 200), 1);
    guarded.iter().find(|answer| answer.status != 200).unwrap().problem(409, "version_conflict");
}

#[test]
fn an_ending_on_one_server_holds_at_once_on_the_other() {
    let (_redis, [here, there]) = pair();
    for (call, reason) in
        [("DELETE /v1/session", "logged_out"), ("DELETE /v1/users/alice/sessions", "kicked")]
    {
        let session = here.login("alice");
        // Often enough to be answered from memory.
        (0..5).for_each(|_| drop(here.check(&session).ok()));
        there.call(call).of(&session).send().ok();
        assert_eq!(here.state(&session), reason);
        let late = here.write(&session, json!({"set": {"a": 1}}));
        assert_eq!(late.problem(404, "no_session")["reason"], reason);
        assert_eq!(here.listed("alice"), [""; 0]);
    }
}

#[test]
fn one_of_twenty_logins_survives_a_limit_of_one() {
    let (_redis, servers) = pair();
    let logins = |overflow: &str| {
        let login = json!({"user_id": overflow, "limit": {"max": 1, "overflow": overflow}});
        in_parallel(20, |n| servers[n % 2].try_login(&login))
    };
    let sessions = logins("evict").into_iter().map(Session::from);
    assert_eq!(sessions.filter(|session| servers[0].state(session) == "live").count(), 1);
    let refused = logins("refuse");
    assert_eq!((count(&refused, 201), count(&refused, 409)), (1, 19));
}

#[test]
fn a_login_that_races_a_ban_or_a_kick_is_dead_or_listed() {
    let (_redis, [here, there]) = pair();
    for user in 0..200 {
        let bans = user % 2 == 0;
        let mut answers = in_parallel(2, |n| match (n, bans) {
            (0, _) => here.try_login(json!({"user_id": user})),
            (_, true) => there.call(&format!("PUT /v1/users/{user}/ban")).send().expect(200),
            _ => there.call(&format!("DELETE /v1/users/{user}/sessions")).send().expect(200),
        });
        let login = answers.swap_remove(0);
        if bans && login.status == 403 {
            continue;
        }
        let session = Session::from(login);
        let is_live = here.state(&session) == "live";
        assert!(!(bans && is_live));
        assert_eq!(there.listed(&user.to_string()).contains(&session.id), is_live);
    }
}

#[test]
fn ten_rotations_of_one_token_have_one_successor() {
    let (_redis, servers) = pair();
    let old = servers[0].login_with(json!({"user_id": "alice", "data": {"a": 1}}));
    let answers =
        in_parallel(10, |n| servers[n % 2].call("POST /v1/session/rotate").of(&old).send());
    assert_eq!((count(&answers, 200), count(&answers, 404)), (1, 9));
    let new = answers.into_iter().find(|answer| answer.status == 200).unwrap().into();
    assert_eq!(servers[1].check(&new).ok()["data"], json!({"a": 1}));
    assert_eq!(servers[0].listed("alice"), [old.id]);
}

#[test]
fn a_new_profile_shows_in_every_session_and_never_changes_the_identity() {
    let (_redis, [here, there]) = pair();
    let sessions = [(); 2].map(|()| here.login("alice"));
    sessions.iter().cycle().take(6).for_each(|session| drop(here.check(session).ok()));
    let profile = json!({"role": "admin", "user_id": "bob"});
    assert_eq!(
        there.call("PUT /v1/users/alice/profile").body(&profile).ok(),
        json!({"updated": 2})
    );
    for session in &sessions {
        let seen = here.check(session).ok();
        assert_eq!((&seen["user_id"], &seen["profile"]), (&json!("alice"), &profile));
    }
}
