//! Users' text and JSON, in Chromium.

use serde_json::json;

use super::support::Tab;
use crate::support::{Server, assert_contains};

const HOSTILE: &str =
    r#"="'><img src=x onerror=alert(1)></textarea><script>x</script>&amp;{{ 1 }}"#;

#[test]
fn every_user_id_is_found_opened_and_kicked_alone() {
    let plain = "-4 0 null a A a:b a* {x} } a/b a%2Fb a+b@c 张三 9007199254740992 9007199254740993";
    let ids: Vec<_> = plain.split(' ').chain([" a ", "a&id=A#", HOSTILE]).collect();
    let server = Server::start();
    let sessions: Vec<_> = ids.iter().map(|id| server.login(id)).collect();
    let tab = Tab::admin(&server);
    for (n, id) in ids.iter().enumerate() {
        tab.enter("#find", id);
        assert_eq!(tab.texts("h1"), [*id]);
        assert_eq!(tab.texts(".session code"), [&*sessions[n].id]);
        tab.follow("#kick");
        tab.follow("#confirm");
        assert_eq!(tab.texts("h1"), [*id]);
        assert_eq!(server.state(&sessions[n]), "kicked");
    }

    let sessions: Vec<_> = ids.iter().map(|id| server.login(id)).collect();
    tab.open("/console/sessions");
    tab.find("#pick-all").click();
    tab.follow("#kick-selected");
    tab.follow("#confirm");
    assert!(sessions.iter().all(|session| server.state(session) == "kicked"));
}

#[test]
fn hostile_text_stays_text_on_every_page() {
    let server = Server::start();
    let (device, lines) = (&HOSTILE[..60], format!("{HOSTILE}\nsecond line"));
    let session = server.login_with(json!({"user_id": HOSTILE, "device": device,
        "user_agent": lines, "profile": [HOSTILE], "data": {HOSTILE: HOSTILE}}));
    let tab = Tab::admin(&server);
    let shows = |selector: &str, text: &str| {
        let shown = tab.texts(selector);
        assert!(shown.iter().any(|it| it.contains(text)), "{selector}: {shown:?}");
        assert_eq!(tab.find_all("main img, main script").len(), 0);
    };
    let quoted = json!(HOSTILE).to_string();

    tab.wait_for_text(device);
    shows("#devices a", device);
    tab.follow("#devices a");
    shows("tbody .chip", device);
    assert_eq!(tab.find("[name=device]").attribute("value").unwrap(), device);
    tab.follow("tbody .id");
    shows("title", HOSTILE);
    shows(".agent", &lines);
    shows(".session pre", &format!("{quoted}: {quoted}"));
    shows("#profile pre", &quoted);

    tab.open("/console/explain");
    tab.find("textarea").fill(&session.token);
    tab.follow("#explain");
    shows(".answer", HOSTILE);
    tab.follow(".answer .id");
    tab.follow("#ban");
    tab.enter("[name=message]", HOSTILE);
    shows("#banned q", HOSTILE);
    shows("#ended q", HOSTILE);
    for path in ["/console/bans", "/console/events"] {
        tab.open(path);
        shows("tbody .id", HOSTILE);
    }
}

#[test]
fn a_session_shows_its_client_and_its_json_exactly() {
    let server = Server::start();
    let agents = [
        (
            "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
            "Firefox 140 on Linux",
        ),
        (
            "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) \
             Chrome/141.0.0.0 Safari/537.36 Edg/141.0.0.0",
            "Edge 141 on Windows",
        ),
        (
            "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) \
             Chrome/141.0.0.0 Mobile Safari/537.36",
            "Chrome 141 on Android",
        ),
        (
            "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 \
             (KHTML, like Gecko) Version/26.0 Mobile/15E148 Safari/604.1",
            "Safari 26 on iPhone",
        ),
        ("", "Unknown client"),
        ("ShopApp/4.2 (Android 15)", "ShopApp/4.2 on Android"),
        ("curl/8.5.0", "curl/8.5.0"),
    ];
    let data = r#"{"n":[1234567890123456789,18446744073709551616,0.10,[],{},null,"😀, \"a\""]}"#;
    let tab = Tab::admin(&server);
    for (user, (agent, client)) in agents.into_iter().enumerate() {
        server.login_with(format!(r#"{{"user_id":{user},"user_agent":"{agent}","data":{data}}}"#));
        tab.open(&format!("/console/user?id={user}"));
        assert_eq!(tab.texts(".session h3"), [client]);
    }
    let values = ["1234567890123456789", "18446744073709551616", "0.10", "[]", "{}", "null"];
    let values = values.join(",\n    ");
    let indented = format!("{{\n  \"n\": [\n    {values},\n    \"😀, \\\"a\\\"\"\n  ]\n}}");
    assert_eq!(tab.texts("pre"), [indented]);
}

#[test]
fn json_keeps_its_order_repeats_and_escapes_and_the_deepest_is_indented() {
    let server = Server::start();
    let profile = r#"{ "z" : "\\", "\u00e9\ud800":[ ], "z":{ "a":1E+400 } }"#;
    let deepest = format!("{}0{}", "[".repeat(64), "]".repeat(64));
    let login = format!(r#"{{"user_id":1,"profile":{profile},"data":{{"k":{deepest}}}}}"#);
    server.try_login(login).expect(201);
    let tab = Tab::admin(&server);
    tab.open("/console/user?id=1");
    let members = [r#""z": "\\""#, r#""\u00e9\ud800": []"#, "\"z\": {\n    \"a\": 1E+400\n  }"];
    assert_eq!(tab.texts("#profile pre"), [format!("{{\n  {}\n}}", members.join(",\n  "))]);
    assert_contains(&tab.texts(".session pre")[0], &format!("\n{}0\n", "  ".repeat(65)));
}
