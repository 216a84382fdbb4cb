use handstamp::{Error, Reason, Result};

use super::App;
use crate::support::{Shortcuts, eventually, refused, secs};

cases![
    a_ban_ends_sessions_and_blocks_login_until_it_is_lifted,
    a_timed_ban_replaces_an_earlier_one_and_lapses,
];

async fn a_ban_ends_sessions_and_blocks_login_until_it_is_lifted(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let (token, alice) = (a.token("alice").await?, b.user("alice")?);
    let ban = alice.ban(None, Some("Spam")).await?;
    assert_eq!((ban.until, ban.message.as_deref()), (None, Some("Spam")));
    let none = a.check(&token).await?.unwrap_err();
    assert_eq!((none.reason, &none.message), (Reason::Banned, &ban.message));
    alice.kick().await?;
    a.logout(&token).await?;
    assert!(matches!(a.token("alice").await, Err(Error::Banned(told)) if told == ban));
    assert_eq!(a.user("alice")?.banned().await?, Some(ban));

    assert_eq!((alice.unban().await?, alice.unban().await?), (true, false));
    a.token("alice").await?;
    assert_eq!(a.reason(&token).await?, Some(Reason::Banned));
    Ok(())
}

async fn a_timed_ban_replaces_an_earlier_one_and_lapses(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    a.user("alice")?.ban(None, None).await?;
    refused(b.token("alice").await, "banned", "");
    let until = b.user("alice")?.ban(Some(secs(1)), None).await?.until.unwrap();
    eventually("a login", async || Ok(a.token("alice").await.is_ok())).await?;
    assert!(b.user("alice")?.sessions().await?[0].created_at() >= until);
    assert_eq!(b.user("alice")?.banned().await?, None);
    Ok(())
}
