//! Instances whose own clocks are wrong.

use std::env;
use std::process::Command;

use handstamp::{Login, Reason, Result, Timestamp, Token};
use testkit::Redis;

use crate::support::{Shortcuts, open, pause, secs};

/// Tells a copy of this test that it is the instance with the wrong clock.
const SKEWED: &str = "HANDSTAMP_TEST_SKEWED";

#[tokio::test(flavor = "multi_thread")]
async fn instances_20_minutes_apart_give_the_same_answers() -> Result<()> {
    if let Ok(given) = env::var(SKEWED) {
        return skewed(&given.split(' ').collect::<Vec<_>>()).await;
    }
    let redis = Redis::start();
    let sessions = open(&redis.url()).await?;
    let live = sessions.start(Login::new("alice").idle_timeout(secs(600))).await?;
    let idle = sessions.start(Login::new("alice").idle_timeout(secs(1))).await?;
    pause(1100).await;
    for offset in ["+20m", "-20m"] {
        let before = sessions.inspect().now().await?;
        let output = Command::new("faketime")
            .args(["--exclude-monotonic", "-f", offset])
            .arg(env::current_exe().unwrap())
            .arg("instances_20_minutes_apart")
            .env(SKEWED, [redis.url(), live.reveal(), idle.reveal(), offset.into()].join(" "))
            .output()
            .expect("this test needs faketime: `apt install faketime`, `brew install libfaketime`");
        assert!(output.status.success(), "{output:?}");
        let began = sessions.user(offset)?.sessions().await?[0].created_at();
        assert!((before - secs(5)..sessions.inspect().now().await? + secs(5)).contains(&began));
    }
    Ok(())
}

#[expect(clippy::disallowed_methods, reason = "shows that this process's clock is wrong")]
async fn skewed(given: &[&str]) -> Result<()> {
    let (sessions, token) = (open(given[0]).await?, |text| Token::parse(text).unwrap());
    assert!(
        sessions.inspect().now().await?.duration_since(Timestamp::now()).unsigned_abs()
            > secs(1100)
    );
    sessions.check(&token(given[1])).await??;
    assert_eq!(sessions.reason(&token(given[2])).await?, Some(Reason::Idle));
    sessions.login(Login::new(given[3]).idle_timeout(secs(600))).await.map(drop)
}
