//! What an instance that has just been checking a session says after a change.

use futures_util::future::try_join_all;
use handstamp::{Change, Limit, Login, Reason, Result};
use tokio::time::timeout;

use super::App;
use crate::support::{SLACK, Shortcuts, pause, secs};

cases![
    no_instance_gives_the_old_answer_once_a_change_has_returned,
    a_watcher_follows_a_rotation_and_hears_of_a_kick_elsewhere,
];

async fn no_instance_gives_the_old_answer_once_a_change_has_returned(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let round = async |id: usize| {
        let (token, user) = (a.token(id).await?, a.user(id)?);
        tokio::try_join!(a.warm(&token), b.warm(&token))?;
        let replacing = Login::new(id).limit(Limit::evict(1));
        let expected = match id % 7 {
            0 => user.kick().await.map(|_| Err(Reason::Kicked)),
            1 => a.logout(&token).await.map(|()| Err(Reason::LoggedOut)),
            2 => user.ban(None, None).await.map(|_| Err(Reason::Banned)),
            3 => a.login(replacing).await.map(|_| Err(Reason::Replaced)),
            4 => a.rotate(&token).await.map(|_| Err(Reason::Rotated)),
            5 => a.write(&token, Change::new().set("k", &1)?).await.map(|_| Ok((Some(1), None))),
            _ => user.set_profile(&2).await.map(|_| Ok((None, Some(2)))),
        }?;
        for on in [&b, &a] {
            let found = match on.check(&token).await? {
                Ok(session) => Ok((session.get("k")?, session.profile()?)),
                Err(none) => Err(none.reason),
            };
            assert_eq!(found, expected);
        }
        Result::<()>::Ok(())
    };
    for batch in 0..30 {
        try_join_all((0..7).map(|n| round(batch * 7 + n))).await?;
    }
    Ok(())
}

async fn a_watcher_follows_a_rotation_and_hears_of_a_kick_elsewhere(app: App) -> Result<()> {
    let [a, b] = app.pair().await?;
    let (token, other) = (a.token("alice").await?, a.token("alice").await?);
    let ended = tokio::spawn(b.ended(&token));
    // Lets the watcher prove its token.
    tokio::time::sleep(SLACK).await;
    a.rotate(&token).await?;
    a.logout(&other).await?;
    pause(200).await;
    assert!(!ended.is_finished());
    a.user("alice")?.kick().await?;
    assert_eq!(timeout(secs(1) + SLACK, ended).await.unwrap().unwrap().reason, Reason::Kicked);
    assert_eq!(b.ended(&other).await.reason, Reason::LoggedOut);
    Ok(())
}
