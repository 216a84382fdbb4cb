//! Revocations wait for a replica.

use handstamp::{Change, Limit, Login, Reason, Result, Settings};
use testkit::{Options, Redis, Relay, wait_until};
use tokio::time::Instant;

use super::key;
use crate::support::{PATIENCE, Shortcuts, eventually, open, open_with, pause, refused, secs};

fn replicated(options: Options) -> (Redis, Redis) {
    let primary = Redis::with(options.clone());
    let replica = Redis::with(options.config(format!("replicaof 127.0.0.1 {}", primary.port())));
    wait_until("the replica", PATIENCE, || {
        primary.query::<String>(&["INFO", "replication"]).contains("state=online")
    });
    (primary, replica)
}

#[tokio::test(flavor = "multi_thread")]
async fn with_a_frozen_replica_revocations_are_unconfirmed_until_it_returns() -> Result<()> {
    let (primary, replica) = replicated(Options::default());
    let settings = Settings { store_deadline: secs(3), ..Settings::default() };
    let sessions = open_with("shop", &primary.url(), settings).await?;
    let tokens = sessions.crowd(4).await?;
    let (kicked, banned) = (sessions.user(0)?, sessions.user(1)?);
    replica.freeze();
    let (kick, ban, logout, login) = tokio::join!(
        kicked.kick(),
        banned.ban(None, None),
        sessions.logout(&tokens[2]),
        sessions.login(Login::new(3).limit(Limit::evict(1))),
    );
    for outcome in [kick.map(drop), ban.map(drop), logout, login.map(drop)] {
        refused(outcome, "unconfirmed", "replica");
    }
    assert_eq!(sessions.working(&tokens).await?, 0);
    // With nothing left to end, it is still the earlier ending that needs confirming.
    refused(kicked.kick().await, "unconfirmed", "");
    replica.thaw();
    eventually("a confirmation", async || Ok(kicked.kick().await.is_ok())).await
}

#[tokio::test(flavor = "multi_thread")]
async fn checks_logins_and_writes_do_not_queue_behind_a_confirmation() -> Result<()> {
    let (primary, replica) = replicated(Options::default());
    let settings = Settings { store_deadline: secs(60), leases: false, ..Settings::default() };
    let sessions = open_with("shop", &primary.url(), settings).await?;
    let (token, alice) = (sessions.token("alice").await?, sessions.user("alice")?);
    replica.freeze();
    let kick = tokio::spawn(async move { alice.kick().await });
    eventually("the kick", async || Ok(sessions.reason(&token).await?.is_some())).await?;
    pause(200).await;
    let bob = sessions.token("bob").await?;
    sessions.write(&bob, Change::new().increment("n", 1)).await?;
    sessions.warm(&bob).await?;
    assert!(!kick.is_finished());
    replica.thaw();
    assert_eq!(kick.await.unwrap()?, 1);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn where_wait_is_denied_or_unknown_a_kick_succeeds() -> Result<()> {
    for line in ["user default on nopass ~* &* +@all -wait", "rename-command WAIT \"\""] {
        let (primary, replica) = replicated(Options::default().config(line));
        let sessions = open(&primary.url()).await?;
        let token = sessions.token("alice").await?;
        replica.freeze();
        assert_eq!(sessions.user("alice")?.kick().await?, 1);
        assert_eq!(sessions.reason(&token).await?, Some(Reason::Kicked));
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn after_a_failover_behind_one_address_revocations_reach_the_new_primary() -> Result<()> {
    let (old, new) = replicated(Options::default());
    let address = Relay::to(old.port());
    let sessions = open(&address.url()).await?;
    let tokens = sessions.crowd(2).await?;
    assert_eq!(sessions.user(0)?.kick().await?, 1);

    new.query::<()>(&["REPLICAOF", "NO", "ONE"]);
    address.retarget(new.port());
    old.query::<()>(&["REPLICAOF", "127.0.0.1", &new.port().to_string()]);
    eventually("a confirmed kick", async || {
        Ok(sessions.user(1)?.kick().await.is_ok() && new.calls("wait") > 0)
    })
    .await?;
    assert_eq!(sessions.working(&tokens).await?, 0);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unconfirmed_login_leaves_no_session_that_nobody_holds() -> Result<()> {
    let (primary, replica) = replicated(Options::default());
    let settings = Settings { store_deadline: secs(3), ..Settings::default() };
    let sessions = open_with("shop", &primary.url(), settings).await?;
    let first = sessions.token("alice").await?;
    replica.freeze();
    // The same client again is a rotation, which needs no replica.
    sessions.start(Login::new("alice").previous(first)).await?;
    refused(sessions.login(Login::new("alice").limit(Limit::evict(1))).await, "unconfirmed", "");
    let alice = sessions.user("alice")?;
    eventually("the clean-up", async || Ok(alice.sessions().await?.is_empty())).await
}

/// Another instance may hold a lease that the old primary never passed on.
#[tokio::test(flavor = "multi_thread")]
async fn on_a_promoted_primary_a_write_returns_only_after_a_lease() -> Result<()> {
    let (old, new) = replicated(Options::default());
    let preparing = open(&old.url()).await?;
    let token = preparing.token("alice").await?;
    eventually("replication", async || Ok(new.keys().contains(&key(&token)))).await?;
    new.query::<()>(&["REPLICAOF", "NO", "ONE"]);
    let waits = async |user| {
        let began = Instant::now();
        open(&new.url()).await?.user(user)?.kick().await?;
        Result::<_>::Ok(began.elapsed() >= secs(1))
    };
    // The new primary knows nothing of bob, which proves nothing about the old one.
    assert_eq!(tokio::try_join!(waits("alice"), waits("bob"))?, (true, true));
    Ok(())
}
