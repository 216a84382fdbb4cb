//! Kicks, bans and explanations, with no browser.

use serde_json::json;
use testkit::{Options, Redis};

use super::support::Desk;
use crate::support::{APP_KEY, Launch, Server, assert_contains};

#[test]
fn asking_changes_nothing_and_confirming_is_recorded_under_the_keys_name() {
    let server = Server::start();
    let (desk, alice) = (Desk::with(&server, APP_KEY), server.login("alice"));
    for action in ["kick", "ban"] {
        desk.page(&format!("/console/user/{action}?id=alice"));
    }
    assert_eq!(server.state(&alice), "live");

    desk.post("/console/user/kick", &[("id", "alice")]).expect(303);
    let log = server.call("GET /v1/events").send().ok();
    assert_eq!([&log["events"][1]["reason"], &log["events"][1]["by"]], ["kicked", "backend"]);
}

#[test]
fn a_selection_ends_its_sessions_and_their_users_others_only_if_asked() {
    let server = Server::start();
    let desk = Desk::admin(&server);
    let all = ["a:b", "a:b", "a:b", "bob"].map(|user| server.login(user));
    let states = || all.each_ref().map(|session| server.state(session));
    let [first, second] = [0, 1].map(|n| format!("{}:a:b", all[n].id));

    desk.post("/console/selection/kick", &[]).expect(400);
    desk.post("/console/selection/kick", &[("pick", &first), ("pick", "x:")]).expect(400);
    assert_eq!(states(), ["live"; 4]);
    desk.post("/console/selection/kick", &[("pick", &first)]).expect(303);
    assert_eq!(states(), ["kicked", "live", "live", "live"]);
    desk.post("/console/selection/kick", &[("pick", &second), ("whole_users", "true")]).expect(303);
    assert_eq!(states(), ["kicked", "kicked", "kicked", "live"]);
}

#[test]
fn kicking_everyone_needs_the_apps_name() {
    let server = Server::start();
    let (desk, alice) = (Desk::admin(&server), server.login("alice"));
    let refused = desk.post("/console/everyone", &[("app_name", "blog")]).expect(400);
    assert_contains(&refused.text, "Type shop to confirm");
    assert_eq!(server.state(&alice), "live");
}

#[test]
fn a_ban_that_redis_may_evict_says_so() {
    let options = Options::default().config("maxmemory 64mb");
    let redis = Redis::with(options.config("maxmemory-policy allkeys-lru"));
    let server = Launch::on(&redis.url()).start();
    let desk = Desk::admin(&server);
    let banned = desk.post("/console/user/ban", &[("id", "alice"), ("duration", "")]).expect(303);
    let page = desk.follow(&banned).text;
    assert_contains(&page, "Redis may evict it");
    assert_contains(&page, "Banned for good");
}

#[test]
fn large_data_waits_behind_a_link() {
    let server = Server::start();
    let (desk, notes) = (Desk::admin(&server), "n".repeat(20_000));
    let alice = server.login_with(json!({"user_id": "alice", "data": {"notes": notes}}));
    let page = desk.page("/console/user?id=alice");
    assert!(page.contains("19.5 KiB") && !page.contains(&notes));
    assert_contains(&page, &format!("/console/user?id=alice&amp;session={}", alice.id));
    assert_contains(&desk.page(&format!("/console/user?id=alice&session={}", alice.id)), &notes);
}

#[test]
fn explain_gives_each_verdict_and_never_repeats_the_token() {
    let (server, other) = (Server::start(), Server::start());
    let desk = Desk::admin(&server);
    let (alice, bob, foreign) = (server.login("alice"), server.login("bob"), other.login("alice"));
    server.kick("bob");
    for (pasted, verdict) in [
        (&*format!("Cookie: a=1; {}", alice.cookie), ">Live<"),
        (&bob.token, ">Ended<"),
        (&foreign.token, "No record in this store"),
        (&alice.token[..30], "Not one of our tokens"),
        ("Cookie: theme=dark", "No such cookie"),
    ] {
        let page = desk.post("/console/explain", &[("pasted", pasted)]).expect(200).text;
        assert_contains(&page, verdict);
        assert!(!page.contains(pasted) && !page.contains(&alice.token));
    }
    desk.post("/console/explain", &[("pasted", " ")]).expect(400);
}

#[test]
fn a_notice_follows_its_action_once_and_no_link_makes_one_up() {
    let server = Server::start();
    let (desk, notice) = (Desk::admin(&server), "The user is banned");
    for path in ["user?id=a&done=banned", "sessions?done=banned"] {
        assert!(!desk.page(&format!("/console/{path}")).contains(notice));
    }
    let banned = desk.post("/console/user/ban", &[("id", "a"), ("duration", "")]).expect(303);
    assert_eq!(banned.header("location"), Some("/console/user?id=a"));
    let shown = desk.follow(&banned);
    assert_contains(&shown.text, notice);
    let removal = shown.header("set-cookie").unwrap();
    assert!(removal.starts_with("handstamp-outcome=;") && removal.contains("Max-Age=0"));
}

#[test]
fn an_id_that_would_pass_for_another_is_shown_with_escapes() {
    let server = Server::start();
    let desk = Desk::admin(&server);
    for (id, shown) in [("\u{202e}ecila", r"\u{202e}ecila"), ("alice\u{200b}", r"alice\u{200b}")] {
        let (token, query) = (server.login(id).token, handstamp::web::percent_encode(id));
        let paths = ["user", "user/kick", "user/ban", "sessions", "events"];
        let pages = paths.map(|path| desk.page(&format!("/console/{path}?id={query}")));
        let explained = desk.post("/console/explain", &[("pasted", &token)]).text;
        for page in pages.iter().chain([&explained]) {
            assert_contains(page, &format!(">{shown}</bdi>"));
            // Only a form's values hold the id itself.
            let mut texts = page.split('<').filter_map(|part| part.split_once('>'));
            assert!(texts.all(|(_, text)| !text.contains(id)), "{page}");
        }
    }
}
