//! The messages of format 1, as an instance of another release would send them.

use handstamp::{Reason, Result};
use testkit::Redis;
use tokio::time::timeout;

use super::{hold, key};
use crate::support::{PATIENCE, Shortcuts, eventually, open, secs};

#[tokio::test(flavor = "multi_thread")]
async fn a_recall_is_answered_with_its_sequence_number() -> Result<()> {
    let redis = Redis::start();
    let sessions = open(&redis.url()).await?;
    let token = sessions.token("alice").await?;
    hold(&redis, &sessions, &token).await?;
    let holder = super::leases(&redis, &token).unwrap()[2..10].to_owned();

    let mut connection = redis::Client::open(redis.url()).unwrap().get_connection().unwrap();
    let mut writer = connection.as_pubsub();
    writer.set_read_timeout(Some(PATIENCE)).unwrap();
    writer.subscribe("shop:lease:TheOther").unwrap();
    for message in ["a later release's", &format!("recall {} TheOther 7", key(&token))] {
        redis.query::<()>(&["PUBLISH", &format!("shop:lease:{holder}"), message]);
    }
    let answer: String = writer.get_message().unwrap().get_payload().unwrap();
    assert_eq!(answer, format!("released {holder} 7"));
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn news_of_an_ending_makes_a_watcher_look() -> Result<()> {
    let redis = Redis::start();
    let sessions = open(&redis.url()).await?;
    let (tokens, reads) = (sessions.crowd(2).await?, redis.calls("hmget"));
    let ended = tokio::spawn(sessions.ended(&tokens[1]));
    eventually("the watcher's read", async || Ok(redis.calls("hmget") > reads)).await?;
    redis.query::<()>(&["DEL", &key(&tokens[1])]);
    let message = format!("ended {} {}", key(&tokens[0]), key(&tokens[1]));
    redis.query::<()>(&["PUBLISH", "shop:ended", &message]);
    // Sooner than it would look by itself.
    assert_eq!(timeout(secs(15), ended).await.unwrap().unwrap().reason, Reason::Unknown);
    Ok(())
}
