//! What the first release stored must open, whole, in every later one. Never rewrite a fixture:
//! a new format gets a folder of its own.
//!
//! The fixtures were written under a clock set to the year 2200, so their sessions stay live.

use std::collections::BTreeMap;

use handstamp::{Change, EventKind, Login, Reason, Result, Sessions, Token};
use serde::Deserialize;
use testkit::Redis;

use crate::support::{open, refused};

type Tokens = BTreeMap<String, String>;

#[derive(Deserialize)]
struct RedisFixture {
    tokens: Tokens,
    /// What rebuilds the keys.
    commands: Vec<Vec<String>>,
}

#[tokio::test]
async fn redis_records_of_format_1_open_whole() -> Result<()> {
    let fixture: RedisFixture = serde_json::from_str(include_str!("../fixtures/1/redis.json"))?;
    let redis = Redis::start();
    for command in &fixture.commands {
        redis.query::<redis::Value>(&command.iter().map(String::as_str).collect::<Vec<_>>());
    }
    holds_everything(&open(&redis.url()).await?, &fixture.tokens).await
}

#[tokio::test]
async fn an_embedded_file_of_format_1_opens_whole() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sessions.redb");
    std::fs::write(&path, include_bytes!("../fixtures/1/sessions.redb")).unwrap();
    let tokens = serde_json::from_str(include_str!("../fixtures/1/sessions.tokens.json"))?;
    holds_everything(&open(&format!("file:{}", path.display())).await?, &tokens).await
}

async fn holds_everything(sessions: &Sessions, tokens: &Tokens) -> Result<()> {
    let token = |name: &str| Token::parse(&tokens[name]).unwrap();
    let ending = async |name| sessions.check(&token(name)).await.unwrap().unwrap_err();

    let live = sessions.check(&token("live")).await??;
    assert_eq!((live.user_id(), live.device()), (Some("张三"), Some("web")));
    assert_eq!(live.profile_json().unwrap().get(), r#"{"roles":[],"n":18446744073709551616}"#);
    assert_eq!(live.data_json().unwrap().get(), r#"{"cart":["🍵"],"visits":3}"#);
    assert_eq!((live.ip(), live.user_agent()), (Some([203, 0, 113, 7].into()), Some("curl/8")));
    assert!(live.is_remembered() && live.authenticated_at() > live.created_at());
    assert!(live.created_at().to_string().starts_with("2200-01-01"));
    assert!(live.expires_at().to_string().starts_with("2200-01-08"));
    let guest = sessions.check(&token("guest")).await??;
    assert_eq!((guest.user_id(), guest.get("theme")?), (None, Some("dark".to_owned())));

    assert_eq!(ending("rotated").await.reason, Reason::Rotated);
    assert_eq!(ending("banned").await.reason, Reason::Banned);
    let kicked = ending("kicked").await;
    assert_eq!((kicked.reason, kicked.message.as_deref()), (Reason::Kicked, Some("bye")));
    refused(sessions.login(Login::new("42")).await, "banned", "banned");
    assert_eq!(sessions.user("42")?.banned().await?.unwrap().message.as_deref(), Some("spam"));

    let events = sessions.events(None, 100).await?.events;
    let kinds: Vec<_> = events.iter().map(|(_, event)| event.kind).collect();
    use EventKind::{SessionEnded, SessionRotated, SessionStarted, UserBanned};
    let started = [SessionStarted; 3].into_iter();
    assert_eq!(
        kinds,
        started.chain([SessionRotated, SessionEnded, UserBanned, SessionEnded]).collect::<Vec<_>>()
    );

    let written = sessions.write(&token("live"), Change::new().increment("visits", 1)).await?;
    assert_eq!(written.get("visits")?, Some(4));
    assert_eq!(sessions.user("张三")?.kick().await?, 1);
    Ok(())
}
