//! `sessions`, `ban`, `unban`, `bans`, `stats`, `config` and `completions`.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::json;
use testkit::{Options, Redis, wait_until};

use crate::support::*;

#[test]
fn sessions_lists_each_session_once_over_many_pages() {
    let redis = Redis::start();
    let server = Launch::on(&redis.url()).start();
    server.run(&["sessions"]).says("No sessions.");
    assert_eq!(server.run(&["sessions", "--json"]).json(0), json!({"sessions": []}));
    let guest = server.login_with("{}");
    let logins =
        in_parallel(8, |a| Vec::from_iter((0..170).map(|b| server.login(&format!("{a}-{b}")).id)));
    let ids: BTreeSet<String> = logins.into_iter().flatten().collect();

    let listed = server.run(&["sessions", "--json"]).json(0);
    let listed = listed["sessions"].as_array().unwrap().iter();
    let mut listed: Vec<_> = listed.map(|it| it["id"].as_str().unwrap()).collect();
    listed.sort_unstable();
    assert_eq!(listed, Vec::from_iter(&ids));

    let table = server.run(&["sessions", "--guests"]);
    assert!(ids.iter().chain([&guest.id]).all(|id| table.exits(0).matches(id).count() == 1));
    assert_eq!(server.run(&["sessions", "--limit", "3"]).exits(0).lines().count(), 4);
    server.call("GET /v1/sessions?cursor=nonsense").send().invalid("cursor");
}

#[test]
fn a_users_page_tells_why_sessions_ended_and_keeps_numbers_exact() {
    let (server, user) = (Server::start(), "a/b ?#%é");
    let old = server.login(user);
    server.run(&["kick", user, "--message", "a new password & more"]).says("Ended 1 session.");
    let login = format!(
        r#"{{"user_id": "{user}", "device": "app", "profile": [12345678901234567890123]}}"#
    );
    let new = server.login_with(login);

    let ran = server.run(&["sessions", user]);
    let line = |id: &str| ran.exits(0).lines().find(|line| line.contains(id)).unwrap();
    assert_contains(line(&new.id), "app");
    for part in ["kicked", "admin", "a new password & more"] {
        assert_contains(line(&old.id), part);
    }
    server.run(&["sessions", user, "--json"]).says(r#""profile":[12345678901234567890123]"#);
    server.run(&["sessions", "bob"]).says("bob has no live session.");
    server.run(&["sessions", ".."]).misused("a user id cannot be");
}

#[test]
fn a_ban_ends_sessions_and_is_listed_until_it_is_lifted() {
    let server = Server::start();
    let session = server.login("alice");
    server.run(&["ban", "alice", "--for", "2h", "-m", "spam"]).says("alice is banned until");
    server.run(&["ban", "bob"]).says("bob is banned for good.");
    server.run(&["ban", "carol", "--for", "soon"]).misused("a duration is");
    server.run(&["ban", "carol", "--for", "0"]).misused("a ban's duration");
    assert_eq!(server.state(&session), "banned");
    server.run(&["sessions", "alice"]).says("alice is banned until");
    server.run(&["bans"]).says("spam");

    server.run(&["unban", "alice"]).says("alice is no longer banned.");
    server.run(&["unban", "alice"]).says("alice was not banned.");
    let only_bob = json!({"bans": [{"user_id": "bob", "until": null, "message": null}]});
    assert_eq!(server.run(&["bans", "--json"]).json(0), only_bob);
    server.login("alice");
}

#[test]
fn a_ban_that_redis_may_evict_fails() {
    let options = Options::default().config("maxmemory 64mb\nmaxmemory-policy allkeys-lru");
    let redis = Redis::with(options);
    Launch::on(&redis.url()).start().run(&["ban", "alice"]).fails("allkeys-lru");
}

#[test]
fn stats_shows_who_is_online_and_the_state_of_redis() {
    let redis = Redis::with(Options::default().config("maxmemory 64mb"));
    let server = Launch::on(&redis.url()).start();
    for (user, device) in [("alice", "web"), ("alice", "app"), ("bob", "web")] {
        server.login_with(json!({"user_id": user, "device": device}));
    }
    let stats = || server.run(&["stats", "--json"]).json(0);
    wait_until("a sweep", PATIENCE, || stats()["online"]["sessions"] == 3);
    let stats = stats();
    assert_eq!(stats["online"]["devices"], json!({"app": 1, "web": 2}));
    assert_eq!(stats["primaries"][0]["max_memory_bytes"], 64 << 20);
    let table = server.run(&["stats"]);
    for part in ["store standalone", "s ago", "64.0 MiB", "noeviction"] {
        table.says(part);
    }
}

#[test]
fn config_shows_the_settings_in_force_and_no_secret() {
    let redis = Redis::with(Options::default().acl_user("shop", "s3@cr/et", "~* &* +@all"));
    let launch = Launch::on(&redis.url().replace("//", "//shop:s3@cr/et@"));
    let file = "lifetime = '2h'\nidle_timeout = '5m'\ndevice_limits.'i OS'.max = 2";
    let server = launch.config(file).set("IDLE_TIMEOUT", "10m").start();

    let (text, json) = (server.run(&["config"]), server.run(&["config", "--json"]));
    let shown = serde_json::to_value(text.exits(0).parse::<toml::Table>().unwrap());
    for shown in [shown.unwrap(), json.json(0)] {
        assert_eq!((&shown["lifetime"], &shown["idle_timeout"]), (&json!("2h"), &json!("10m")));
        assert_eq!(shown["device_limits"]["i OS"]["max"], 2);
        assert_eq!(shown["keys"]["backend"], json!({"key": "***", "role": "app"}));
        assert_eq!(shown["store"], redis.url().replace("//", "//shop:***@"));
    }
    for secret in [ADMIN_KEY, APP_KEY, VIEWER_KEY, "s3", "cr/et"] {
        assert!(!text.out.contains(secret) && !json.out.contains(secret), "{secret}");
    }
}

#[test]
fn a_settings_file_in_utf_16_is_read() {
    let file = "\u{feff}lifetime = '2h'\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    let server = Launch::in_memory().config(Vec::from_iter(file)).start();
    server.run(&["config"]).says("\nlifetime = \"2h\"");
}

#[test]
fn bash_completes_a_subcommand_with_the_script() {
    let script = Program::new(&["completions", "bash"]).run().exits(0).to_owned()
        + "COMP_WORDS=(handstamp doc); COMP_CWORD=1; _handstamp handstamp doc handstamp\n\
           echo $COMPREPLY";
    let completed = Command::new("bash").args(["-c", &script]).output().unwrap();
    assert_eq!(completed.stdout, b"doctor\n");
}
