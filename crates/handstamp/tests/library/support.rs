//! What all tests share.

use std::fmt::Debug;
use std::time::Duration;

use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use handstamp::{AccountInfo, Event, Login, Reason, Result, Sessions, Settings, Token};
use testkit::{Cluster, Options, Sentinel};
use tokio::time::{Instant, sleep};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(40);
/// Added to a promised time, for a busy machine.
pub const SLACK: Duration = Duration::from_secs(2);

pub const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

pub async fn pause(millis: u64) {
    sleep(Duration::from_millis(millis)).await;
}

/// The defaults, with a deadline that a busy machine does not reach.
pub fn patient() -> Settings {
    Settings { store_deadline: secs(10), ..Settings::default() }
}

/// With no heartbeat, so that every key and command on Redis is the test's own.
pub async fn open_with(app: &str, url: &str, settings: Settings) -> Result<Sessions> {
    Sessions::builder(app, url).settings(settings).without_heartbeat().open().await
}

/// The app `shop`.
pub async fn open(url: &str) -> Result<Sessions> {
    open_with("shop", url, patient()).await
}

/// One that does not take a starved primary for a dead one.
pub fn steady_sentinel(options: Options) -> Sentinel {
    let sentinel = Sentinel::with(options);
    for one in sentinel.sentinels() {
        one.query::<()>(&["SENTINEL", "SET", sentinel.name(), "down-after-milliseconds", "60000"]);
    }
    sentinel
}

/// The same for a cluster.
pub fn steady(cluster: Cluster) -> Cluster {
    for node in cluster.nodes() {
        node.query::<()>(&["CONFIG", "SET", "cluster-node-timeout", "60000"]);
    }
    cluster
}

pub async fn eventually(what: &str, mut done: impl AsyncFnMut() -> Result<bool>) -> Result<()> {
    let began = Instant::now();
    while !done().await? {
        assert!(began.elapsed() < PATIENCE, "gave up waiting for: {what}");
        pause(20).await;
    }
    Ok(())
}

/// Asserts that a call failed with this code, and with a text that holds `naming`.
#[track_caller]
pub fn refused<T: Debug>(outcome: Result<T>, code: &str, naming: &str) {
    let error = outcome.expect_err(code);
    assert!(error.code() == code && error.to_string().contains(naming), "{error:?}");
}

/// The reason with which a call that needs a session failed.
#[track_caller]
pub fn ended_as<T: Debug>(outcome: Result<T>) -> Reason {
    match outcome {
        Err(handstamp::Error::NoSession(none)) => none.reason,
        other => panic!("expected no session, got {other:?}"),
    }
}

pub trait Shortcuts {
    async fn start(&self, login: Login) -> Result<Token>;
    async fn token(&self, user: impl ToString) -> Result<Token>;
    /// One session each for the users `0..users`.
    async fn crowd(&self, users: usize) -> Result<Vec<Token>>;
    /// `None` while the token works. Not activity.
    async fn reason(&self, token: &Token) -> Result<Option<Reason>>;
    async fn working(&self, tokens: &[Token]) -> Result<usize>;
    /// Checks often enough to take a lease.
    async fn warm(&self, token: &Token) -> Result<()>;
    async fn all_accounts(&self) -> Result<Vec<AccountInfo>>;
    async fn log(&self) -> Result<Vec<Event>>;
}

impl Shortcuts for Sessions {
    async fn start(&self, login: Login) -> Result<Token> {
        Ok(self.login(login).await?.token)
    }

    async fn token(&self, user: impl ToString) -> Result<Token> {
        self.start(Login::new(user)).await
    }

    async fn crowd(&self, users: usize) -> Result<Vec<Token>> {
        stream::iter(0..users).map(|user| self.token(user)).buffered(100).try_collect().await
    }

    async fn reason(&self, token: &Token) -> Result<Option<Reason>> {
        Ok(self.check_passive(token).await?.err().map(|none| none.reason))
    }

    async fn working(&self, tokens: &[Token]) -> Result<usize> {
        let reasons = try_join_all(tokens.iter().map(|token| self.reason(token))).await?;
        Ok(reasons.iter().filter(|reason| reason.is_none()).count())
    }

    async fn warm(&self, token: &Token) -> Result<()> {
        for _ in 0..3 {
            self.check_passive(token).await??;
        }
        Ok(())
    }

    async fn all_accounts(&self) -> Result<Vec<AccountInfo>> {
        let mut page = self.inspect().accounts(None).await?;
        let mut accounts = page.accounts;
        while let Some(cursor) = page.next {
            page = self.inspect().accounts(Some(&cursor)).await?;
            accounts.append(&mut page.accounts);
        }
        Ok(accounts)
    }

    async fn log(&self) -> Result<Vec<Event>> {
        Ok(self.events(None, 1000).await?.events.into_iter().map(|(_, event)| event).collect())
    }
}
