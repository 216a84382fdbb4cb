//! What operators do, in Chromium.

use serde_json::json;

use super::support::Tab;
use crate::support::{Server, assert_contains};

#[test]
fn without_javascript_an_operator_kicks_bans_unbans_and_signs_out() {
    let server = Server::start();
    let [older, newer, bob, carol] = ["alice", "alice", "bob", "carol"].map(|it| server.login(it));
    let tab = Tab::admin(&server);
    tab.devtools("Emulation.setScriptExecutionDisabled", json!({"value": true}));

    tab.enter("#find", "alice ");
    assert_contains(&tab.text(), "Nothing on this user");
    tab.follow(".empty .id");
    tab.follow(".session .button");
    tab.follow("#cancel");
    assert_eq!(server.state(&newer), "live");
    tab.follow(&format!(".session .button[href$='{}']", newer.id));
    tab.enter("[name=message]", "Lost phone");
    assert_eq!([server.state(&older), server.state(&newer)], ["live", "kicked"]);
    for part in ["The session was kicked.", "Lost phone", "admin"] {
        assert_contains(&tab.find("#ended").text(), part);
    }

    tab.follow("#ban");
    tab.follow("#confirm");
    assert_contains(&tab.text(), "Banned until");
    server.try_login(json!({"user_id": "alice"})).problem(403, "banned");
    tab.follow("nav [href$=bans]");
    tab.follow("tbody .button");
    tab.follow("#confirm");
    let alice = server.login("alice");

    tab.follow("nav [href$=sessions]");
    assert_eq!(tab.find_all("[data-needs-script][hidden]").len(), 1);
    tab.find("[name=pick][value$=bob]").click();
    tab.follow("#kick-selected");
    tab.follow("#confirm");
    assert_eq!([server.state(&bob), server.state(&carol)], ["kicked", "live"]);

    tab.follow("#everyone");
    tab.enter("[name=app_name]", "shop");
    assert!(tab.text().contains("Kicked 2 sessions") && !tab.text().contains("Kicking"));
    assert_eq!([server.state(&alice), server.state(&carol)], ["kicked"; 2]);
    tab.follow("nav [href$=sessions]");
    assert_contains(&tab.text(), "Nobody is logged in");

    tab.follow("#sign-out");
    assert_eq!(tab.cookies(), []);
    tab.open("/console");
    assert_contains(&tab.text(), "Sign in to handstamp");
}

#[test]
fn events_arrive_by_themselves_until_the_sign_in_ends() {
    let server = Server::start();
    let tab = Tab::admin(&server);
    tab.open("/console/events");
    assert_contains(&tab.text(), "No events");
    server.login("alice");
    server.kick("alice");
    tab.wait_for_text("kicked");
    assert_eq!(tab.texts("tbody .badge"), ["kicked", "logged in"]);

    tab.devtools("Storage.clearCookies", json!({}));
    tab.wait_for_text("Sign in to handstamp");
}

#[test]
fn a_live_page_says_when_its_server_is_gone() {
    let server = Server::start();
    let tab = Tab::admin(&server);
    tab.open("/console/events");
    server.process.kill();
    tab.wait_for_text("This page is out of date");
    tab.go("about:blank");
    assert!(tab.console_errors().iter().all(|error| error.contains("net::ERR_")));
}

#[test]
fn every_page_fits_a_phone_and_labels_its_controls() {
    let server = Server::start();
    let (long, device) = ("w".repeat(256), "d".repeat(64));
    let login = json!({"user_id": long, "device": device, "user_agent": long, "data": {"a": long},
        "ip": "2001:db8:1111:2222:3333:4444:5555:6666"});
    server.login_with(&login);
    server.kick(&long);
    server.login_with(&login);
    server.call("PUT /v1/users/bob/ban").body(json!({"message": long})).ok();
    let tab = Tab::admin(&server);
    let (user, ban) = (format!("/user?id={long}"), format!("/user/ban?id={long}"));
    for path in ["", "/sessions", &user, &ban, "/bans", "/events", "/explain", "/sign-in"] {
        tab.open(&format!("/console{path}"));
        for width in [340, 720, 920] {
            tab.set_window_size(width, 700);
            let excess = "const page = document.documentElement; \
                          return page.scrollWidth - page.clientWidth";
            assert_eq!(tab.eval(excess), 0, "{path} at {width}");
        }
        let unlabelled = "return [...document.querySelectorAll('input, select, textarea')]
            .filter(it => it.type != 'hidden' && !it.labels.length && !it.ariaLabel).length";
        assert_eq!(tab.eval(unlabelled), 0, "{path}");
    }
}

#[test]
fn the_browser_refuses_inline_code_and_reports_it() {
    let server = Server::start();
    let tab = Tab::admin(&server);
    tab.eval("document.body.appendChild(document.createElement('script')).text = 'window.ran = 1'");
    assert_eq!(tab.eval("return 'ran' in window"), false);
    assert_contains(&tab.console_errors().concat(), "Content Security Policy");
}

#[test]
fn the_keyboard_alone_reaches_a_user_with_the_focus_in_sight() {
    let server = Server::start();
    server.login("alice");
    let tab = Tab::admin(&server);
    tab.open("/console/explain");
    for (from, expected) in [("body", ".skip"), (":focus", ".brand"), (":focus", "#find")] {
        tab.find(from).type_keys("\t");
        let in_sight = format!(
            "const it = document.activeElement; return it.matches('{expected}') \
             && it.offsetWidth > 50 && getComputedStyle(it).outlineStyle == 'solid'"
        );
        assert_eq!(tab.eval(&in_sight), true, "{expected}");
    }
    tab.enter(":focus", "alice");
    assert_contains(&tab.text(), "1 live session");
}
