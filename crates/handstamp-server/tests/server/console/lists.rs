//! Filters and pages.

use std::collections::BTreeSet;
use std::time::Duration;

use handstamp::Login;
use serde_json::json;
use testkit::{Redis, Relay};

use super::support::{Desk, Tab, log_in_by_library};
use crate::support::{Launch, Server, assert_contains};

/// The users on each page, from this one to the last.
fn pages(desk: &Desk, first: &str) -> Vec<Vec<String>> {
    let (mut pages, mut next) = (Vec::new(), Some(first.to_owned()));
    let between = |text: &str, start, end| -> Vec<String> {
        text.split(start).skip(1).map(|rest| rest.split(end).next().unwrap().to_owned()).collect()
    };
    while let Some(path) = next {
        let page = desk.page(&path);
        pages.push(between(&page, r#"class="id" href="/console/user?id="#, '"'));
        next = between(&page, r#"rel="next" href=""#, '"').pop().map(|it| it.replace("&#38;", "&"));
    }
    pages
}

#[test]
fn filters_narrow_by_part_of_an_id_device_and_address() {
    let server = Server::start();
    let desk = Desk::admin(&server);
    for (user, device, ip) in [
        ("Alice", "web", "10.0.0.1"),
        ("bob", "app", "10.0.0.12"),
        ("malice", "app", "2001:db8::1"),
    ] {
        server.login_with(json!({"user_id": user, "device": device, "ip": ip}));
    }
    server.login_with(json!({}));
    for (query, expected) in [
        ("user=&device=&address=", &["Alice", "bob", "malice"][..]),
        ("user=+ALIC", &["Alice", "malice"]),
        ("device=App", &["bob", "malice"]),
        ("user=alic&device=app", &["malice"]),
        ("address=10.0.0.1", &["Alice"]),
        ("address=10.0.", &["Alice", "bob"]),
        ("address=2001:DB8:0::1", &["malice"]),
        ("user=*", &[]),
    ] {
        let found = pages(&desk, &format!("/console/sessions?{query}")).concat();
        assert_eq!(found, expected, "{query}");
    }
    assert_contains(&desk.page("/console/sessions?user=zed"), "No session matches");
    assert_contains(&desk.page("/console/bans"), "Nobody is banned");
}

#[test]
fn pages_of_sessions_and_of_events_leave_nobody_out() {
    let redis = Redis::start();
    log_in_by_library(&redis.url(), (0..600).map(Login::new));
    let server = Launch::on(&redis.url()).start();
    let desk = Desk::admin(&server);
    for first in ["/console/sessions", "/console/events"] {
        let pages = pages(&desk, first);
        assert!(pages.len() > 1);
        assert_eq!(BTreeSet::from_iter(pages.concat()).len(), 600, "{first}");
        desk.get(&format!("{first}?cursor=x&before=x")).expect(400);
    }
}

#[test]
fn a_user_with_many_sessions_does_not_fill_the_list() {
    let redis = Redis::start();
    log_in_by_library(&redis.url(), (0..23).map(|_| Login::new("alice")));
    let server = Launch::on(&redis.url()).start();
    let desk = Desk::admin(&server);
    assert_contains(&desk.page("/console/sessions"), "has 3 more");
    assert_contains(&desk.page("/console/user?id=alice"), "23 live sessions");
}

#[test]
fn a_search_that_runs_out_of_time_stops_and_the_browser_goes_on() {
    let redis = Redis::start();
    log_in_by_library(&redis.url(), (0..900).map(|n| Login::new(format!("{}-{n}", n % 30))));
    let relay = Relay::to(redis.port());
    let server = Launch::on(&relay.url()).set("SWEEPER", "false").start();
    for user in 0..20 {
        server.call(&format!("PUT /v1/users/banned-{user}/ban")).send().ok();
    }
    relay.delay_replies(Duration::from_millis(130));

    let (desk, tab) = (Desk::admin(&server), Tab::admin(&server));
    for (path, rows) in [("/console/sessions?user=29-", 30), ("/console/bans", 20)] {
        assert_contains(&desk.page(path), "Accounts looked at so far");
        tab.open(path);
        tab.wait_for_text("That is all");
        assert_eq!(BTreeSet::from_iter(tab.texts("tbody .id")).len(), rows);
        assert!(!tab.text().contains("Nothing"));
    }
}
