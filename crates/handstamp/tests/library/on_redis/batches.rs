//! Commits that share a script call. On one thread, calls that are joined wait at the same moment.

use std::collections::BTreeMap;

use futures_util::future::{join_all, try_join_all};
use handstamp::{Change, Login, Reason, Result};
use testkit::Redis;
use tokio::time::timeout;

use super::{Relayed, key};
use crate::support::{Shortcuts, eventually, open, refused, secs};

#[tokio::test]
async fn each_commit_of_a_call_gets_its_own_outcome_and_events() -> Result<()> {
    let redis = Redis::start();
    let sessions = open(&redis.url()).await?;
    let earlier = sessions.token("returning").await?;
    redis.query::<()>(&["SET", &key(&sessions.token("corrupt").await?), "not a hash"]);
    sessions.user("banned")?.ban(None, None).await?;
    let (calls, logged) = (redis.calls("evalsha"), sessions.log().await?.len());

    let users = ["banned", "new", "corrupt", "returning", "newer"];
    let mut outcomes = join_all(users.map(|user| sessions.token(user))).await;
    // The second is the returning user's, who was first taken for a new one.
    assert_eq!(redis.calls("evalsha") - calls, 2);
    refused(outcomes.remove(0), "banned", "");
    for (token, user) in outcomes.into_iter().zip(&users[1..]) {
        assert_eq!(sessions.check(&token?).await??.user_id(), Some(*user));
    }
    assert_eq!(sessions.reason(&earlier).await?, None);
    let events = sessions.log().await?.into_iter().skip(logged).map(|event| event.user_id);
    assert_eq!(events.collect::<Vec<_>>(), ["new", "corrupt", "newer", "returning"]);
    Ok(())
}

#[tokio::test]
async fn after_a_lost_reply_each_commit_of_the_call_counts_once() -> Result<()> {
    let Relayed { direct, relayed, relay, redis: _redis } = Relayed::start().await?;
    let tokens = direct.crowd(6).await?;
    relay.drop_next_reply_to(b"EVALSHA");
    let add = |token| relayed.write(token, Change::new().increment("n", 1));
    try_join_all(tokens.iter().map(add)).await?;
    for token in &tokens {
        assert_eq!(direct.check(token).await??.get("n")?, Some(1));
    }
    Ok(())
}

#[tokio::test]
async fn on_a_full_redis_a_write_that_grows_fails_alone() -> Result<()> {
    let redis = Redis::start();
    let sessions = open(&redis.url()).await?;
    let tokens = sessions.crowd(3).await?;
    redis.query::<()>(&["CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", "1"]);
    let (first, write, second) = tokio::join!(
        sessions.logout(&tokens[0]),
        sessions.write(&tokens[1], Change::new().increment("n", 1)),
        sessions.logout(&tokens[2]),
    );
    first.and(second)?;
    refused(write, "unavailable", "memory is full");
    assert_eq!(sessions.working(&tokens).await?, 1);
    Ok(())
}

#[tokio::test]
async fn endings_that_share_a_call_wake_all_their_watchers() -> Result<()> {
    let redis = Redis::start();
    let (ending, watching) = (open(&redis.url()).await?, open(&redis.url()).await?);
    let (tokens, reads) = (ending.crowd(6).await?, redis.calls("hmget"));
    let watchers: Vec<_> = tokens.iter().map(|token| tokio::spawn(watching.ended(token))).collect();
    eventually("every first read", async || Ok(redis.calls("hmget") >= reads + 6)).await?;
    try_join_all(tokens.iter().map(|token| ending.logout(token))).await?;
    // Sooner than a watcher would look by itself.
    for ended in timeout(secs(15), join_all(watchers)).await.unwrap() {
        assert_eq!(ended.unwrap().reason, Reason::LoggedOut);
    }
    Ok(())
}

#[tokio::test]
async fn a_commit_that_needs_a_denied_command_changes_nothing_and_spares_the_others() -> Result<()>
{
    let redis = Redis::start();
    let sessions = open(&redis.url()).await?;
    let with_data = sessions.start(Login::new("alice").set("k", &1)?).await?;
    let other = sessions.start(Login::new("bob").set("k", &1)?).await?;
    let deny = |rule| redis.query::<()>(&["ACL", "SETUSER", "default", "+@all", rule]);
    let record = || redis.query::<BTreeMap<String, String>>(&["HGETALL", &key(&with_data)]);
    let before = record();

    deny("-hdel");
    let (emptied, replaced) = tokio::join!(
        sessions.write(&with_data, Change::new().remove("k")),
        sessions.write(&other, Change::new().set("k", &2)?),
    );
    refused(emptied, "unavailable", "Redis");
    assert_eq!(replaced?.get("k")?, Some(2));
    deny("-persist");
    refused(sessions.user("alice")?.ban(None, None).await, "unavailable", "Redis");
    deny("-pexpireat");
    refused(sessions.token("alice").await, "unavailable", "Redis");
    assert_eq!(record(), before);
    let keys = redis.query::<usize>(&["DBSIZE"]);
    refused(sessions.token("carol").await, "unavailable", "Redis");
    assert_eq!(redis.query::<usize>(&["DBSIZE"]), keys);
    Ok(())
}
