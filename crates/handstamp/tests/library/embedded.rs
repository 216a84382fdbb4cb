//! What only the embedded store does, and settings, which need no server.

use handstamp::{Attempt, Error, Limit, Login, Reason, Result, Settings};
use tempfile::TempDir;

use crate::support::{Shortcuts, eventually, open, open_with, patient, refused, secs};

fn file() -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    let url = format!("file:{}", folder.path().join("sessions.redb").display());
    (folder, url)
}

#[tokio::test]
async fn reopening_the_file_keeps_everything() -> Result<()> {
    let (_folder, url) = file();
    let settings = Settings { attempts_per_name: 1, ..patient() };
    let sessions = open_with("shop", &url, settings.clone()).await?;
    let alice = sessions.start(Login::new("alice").profile(&1)?.set("cart", &[7])?).await?;
    let (bob, guess) = (sessions.token("bob").await?, Attempt::new().name("bob"));
    sessions.user("bob")?.ban(None, None).await?;
    sessions.count_attempt(&guess).await?;
    let (log, cursor) = (sessions.log().await?, sessions.events_cursor().await?);
    drop(sessions);

    let sessions = open_with("shop", &url, settings).await?;
    let session = sessions.check(&alice).await??;
    assert_eq!((session.profile()?, session.get("cart")?), (Some(1), Some([7])));
    assert_eq!(sessions.reason(&bob).await?, Some(Reason::Banned));
    refused(sessions.token("bob").await, "banned", "");
    refused(sessions.count_attempt(&guess).await, "throttled", "");
    assert_eq!(sessions.log().await?, log);
    sessions.logout(&alice).await?;
    assert_eq!(sessions.events(Some(&cursor), 10).await?.events.len(), 1);
    Ok(())
}

#[tokio::test]
async fn a_second_open_of_the_file_is_refused() -> Result<()> {
    let (_folder, url) = file();
    let first = open(&url).await?;
    let token = first.token("alice").await?;
    refused(open(&url).await, "internal", "in use");
    assert_eq!(first.reason(&token).await?, None);
    Ok(())
}

#[tokio::test]
async fn another_programs_file_is_refused_and_left_alone() {
    let (_folder, url) = file();
    let (path, text) = (&url["file:".len()..], "notes\n".repeat(1000));
    std::fs::write(path, &text).unwrap();
    refused(open(&url).await, "internal", path);
    assert_eq!(std::fs::read_to_string(path).unwrap(), text);
}

#[tokio::test]
async fn expired_accounts_leave_the_file_without_a_sweeper() -> Result<()> {
    let (_folder, url) = file();
    let sessions = open(&url).await?;
    sessions.token("alice").await?;
    sessions.user("bob")?.ban(None, None).await?;
    let prolonged = sessions.start(Login::guest().idle_timeout(secs(3))).await?;
    sessions.set_timeouts(&prolonged, Some(secs(600).into()), None).await?;
    for _ in 0..5 {
        sessions.login(Login::guest().idle_timeout(secs(3)).set("cart", &[7])?).await?;
    }
    eventually("the purge", async || Ok(sessions.all_accounts().await?.len() == 3)).await?;
    drop(sessions);
    let sessions = open(&url).await?;
    assert_eq!(sessions.all_accounts().await?.len(), 3);
    assert_eq!(sessions.reason(&prolonged).await?, None);
    Ok(())
}

#[tokio::test]
async fn a_bad_setting_stops_the_open_with_its_name() -> Result<()> {
    let named = |outcome| match outcome {
        Err(Error::Setting { name, .. }) => name,
        other => panic!("{other:?}"),
    };
    let web = [("web".to_owned(), Limit::evict(0))].into();
    for (name, settings) in [
        ("idle_timeout", Settings { idle_timeout: secs(0).into(), ..patient() }),
        ("lifetime", Settings { lifetime: secs(401 * 86_400), ..patient() }),
        ("limit", Settings { limit: Limit::refuse(1001), ..patient() }),
        ("device_limits.web", Settings { device_limits: web, ..patient() }),
        ("max_data_bytes", Settings { max_data_bytes: (1 << 20) + 1, ..patient() }),
        ("new_guests_per_second", Settings { new_guests_per_second: 0, ..patient() }),
        ("store_deadline", Settings { store_deadline: secs(0), ..patient() }),
    ] {
        assert_eq!(named(open_with("shop", "memory:", settings).await), name);
    }
    for app in ["", "Shop", "a*", "{a}", &"a".repeat(65)] {
        assert_eq!(named(open_with(app, "memory:", patient()).await), "app");
    }
    for url in ["", "sessions.redb", "memory:x", "postgres://localhost"] {
        assert_eq!(named(open(url).await), "store");
    }
    for cache_bytes in [0, 1] {
        let settings = Settings { cache_bytes, ..patient() };
        let sessions = open_with(&"a".repeat(64), "memory:", settings).await?;
        sessions.warm(&sessions.token("alice").await?).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_listener_that_panics_fails_neither_the_call_nor_the_next_listener() -> Result<()> {
    let (heard, hearing) = std::sync::mpsc::channel();
    let builder = handstamp::Sessions::builder("shop", "memory:").on_event(|_| panic!("a bug"));
    let sessions = builder.on_event(move |event| heard.send(event.user_id.clone()).unwrap());
    sessions.open().await?.token("alice").await?;
    assert_eq!(hearing.try_recv().unwrap(), "alice");
    Ok(())
}
