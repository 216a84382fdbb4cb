//! What each role may see and do.

use serde_json::json;

use super::support::Desk;
use crate::support::{ADMIN_KEY, APP_KEY, Server, VIEWER_KEY, assert_contains};

#[test]
fn each_page_and_form_lets_in_its_roles_alone() {
    let server = Server::start();
    let [viewer, app, admin] = [VIEWER_KEY, APP_KEY, ADMIN_KEY].map(|key| Desk::with(&server, key));
    let stranger = Desk { server: &server, cookie: "other=1".into() };
    let form = "id=alice&pick=x:alice&app_name=shop&pasted=x";
    for (line, for_viewer, for_app) in [
        ("GET /console/user?id=alice", true, true),
        ("GET /console/find", true, true),
        ("GET /console/sessions", true, false),
        ("GET /console/bans", true, false),
        ("GET /console/events", true, false),
        ("GET /console/explain", true, false),
        ("POST /console/explain", true, false),
        ("GET /console/user/kick?id=alice", false, true),
        ("GET /console/user/ban?id=alice", false, true),
        ("GET /console/user/unban?id=alice", false, true),
        ("POST /console/user/kick", false, true),
        ("POST /console/user/ban", false, true),
        ("POST /console/user/unban", false, true),
        ("POST /console/selection", false, false),
        ("POST /console/selection/kick", false, false),
        ("GET /console/everyone", false, false),
        ("POST /console/everyone", false, false),
    ] {
        for (desk, allowed) in [(&viewer, for_viewer), (&app, for_app), (&admin, true)] {
            let answer = desk.call(line).body(form);
            let expected: &[u16] = if allowed { &[200, 303] } else { &[403] };
            assert!(expected.contains(&answer.status), "{line}: {}", answer.text);
        }
        let turned_away = stranger.call(line).body(form).expect(303);
        assert!(turned_away.header("location").unwrap().starts_with("/console/sign-in"));
    }
    viewer.get("/console").expect(200);
    assert_contains(stranger.get("/console").header("location").unwrap(), "/console/sign-in");
    assert_eq!(app.get("/console").header("location"), Some("/console/find"));
    assert_contains(&app.get("/console/bans").text, "The key backend has the role app");
}

#[test]
fn a_viewer_is_shown_no_session_data_and_no_action() {
    let server = Server::start();
    let alice = server.login_with(json!({"user_id": "alice", "data": {"cart": "teapot"}}));
    let (viewer, app) = (Desk::with(&server, VIEWER_KEY), Desk::with(&server, APP_KEY));
    for path in ["/console/user?id=alice", &format!("/console/user?id=alice&session={}", alice.id)]
    {
        let (seen, whole) = (viewer.page(path), app.page(path));
        assert_contains(&seen, &alice.id);
        for part in ["teapot", "/console/user/kick", "/console/user/ban"] {
            assert!(whole.contains(part) && !seen.contains(part), "{part}");
        }
        assert!(!whole.contains(&alice.token));
    }
    assert!(!viewer.page("/console/sessions").contains("Kick"));
}
