use handstamp::EventKind::{
    SessionEnded, SessionRotated, SessionStarted, UserBanned, UserUnbanned,
};
use handstamp::{Limit, Login, Reason, Result, Settings};

use super::App;
use crate::support::{Shortcuts, patient, refused};

cases![
    the_log_and_the_listeners_get_each_event_once_with_its_actor,
    cursors_page_through_the_log_without_gaps_or_repeats,
    the_log_is_read_backwards_from_its_end,
    a_cursor_that_fell_off_the_log_is_told_so,
    with_no_log_listeners_still_hear,
];

async fn the_log_and_the_listeners_get_each_event_once_with_its_actor(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let first = a.login(Login::new("alice")).await?;
    a.logout(&b.rotate(&first.token).await?.token).await?;
    b.token("alice").await?;
    a.acting_as("gateway").login(Login::new("alice").limit(Limit::evict(1))).await?;
    b.acting_as("support").user("alice")?.ban(None, None).await?;
    refused(a.token("alice").await, "banned", "");
    a.user("alice")?.kick().await?;
    a.user("alice")?.unban().await?;

    let log = b.log().await?;
    let told: Vec<_> = log.iter().map(|event| (event.kind, event.reason, &*event.by)).collect();
    let expected = [
        (SessionStarted, None, "user"),
        (SessionRotated, None, "user"),
        (SessionEnded, Some(Reason::LoggedOut), "user"),
        (SessionStarted, None, "user"),
        (SessionEnded, Some(Reason::Replaced), "gateway"),
        (SessionStarted, None, "gateway"),
        (UserBanned, None, "support"),
        (SessionEnded, Some(Reason::Banned), "support"),
        (UserUnbanned, None, "application"),
    ];
    assert_eq!(told, expected);
    assert!(log.iter().all(|event| event.user_id == "alice"));
    assert!(log[..3].iter().all(|event| event.session_id.as_deref() == Some(first.session.id())));
    assert_eq!(app.heard().into_iter().map(|(_, event)| event).collect::<Vec<_>>(), log);
    Ok(())
}

async fn cursors_page_through_the_log_without_gaps_or_repeats(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let mut cursor = b.events_cursor().await?;
    assert_eq!(b.events(None, 1).await?.cursor, cursor);
    for user in 0..7 {
        a.token(user).await?;
    }
    for expected in ["012", "345", "6", ""] {
        let page = b.events(Some(&cursor), 3).await?;
        let users: String = page.events.iter().map(|(_, event)| &*event.user_id).collect();
        assert_eq!((&*users, page.trimmed), (expected, false));
        cursor = page.cursor;
    }
    assert_eq!(a.events_cursor().await?, cursor);
    let fifth = &a.events(None, 7).await?.events[4].0;
    assert_eq!(b.events(Some(fifth), 1).await?.events[0].1.user_id, "5");
    refused(a.events(Some("nonsense"), 1).await, "invalid", "cursor");
    Ok(())
}

async fn the_log_is_read_backwards_from_its_end(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    assert_eq!(b.inspect().earlier_events(None, 3).await?, []);
    assert_eq!(b.inspect().earlier_events(Some(&b.events_cursor().await?), 3).await?, []);
    for user in 0..7 {
        a.token(user).await?;
    }
    let mut before = None;
    for expected in ["654", "321", "0", ""] {
        let mut page = b.inspect().earlier_events(before.as_deref(), 3).await?;
        assert_eq!(page.iter().map(|(_, event)| &*event.user_id).collect::<String>(), expected);
        before = page.pop().map(|(cursor, _)| cursor);
    }
    refused(b.inspect().earlier_events(Some("yesterday"), 3).await, "invalid", "cursor");
    Ok(())
}

async fn a_cursor_that_fell_off_the_log_is_told_so(app: App) -> Result<()> {
    let [a, b] = app.pair_with(Settings { max_events: 10, ..patient() }).await?;
    let start = b.events_cursor().await?;
    a.token("alice").await?;
    let early = b.events_cursor().await?;
    a.crowd(250).await?;
    for cursor in [start, early] {
        let page = b.events(Some(&cursor), 1000).await?;
        assert!(page.trimmed && (10..=110).contains(&page.events.len()), "{page:?}");
        assert!(!b.events(Some(&page.cursor), 1).await?.trimmed);
    }
    Ok(())
}

async fn with_no_log_listeners_still_hear(app: App) -> Result<()> {
    let [a, b] = app.pair_with(Settings { max_events: 0, ..patient() }).await?;
    a.token("alice").await?;
    assert_eq!((b.log().await?.len(), app.heard().len()), (0, 1));
    Ok(())
}
