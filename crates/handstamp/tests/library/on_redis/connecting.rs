//! URLs, credentials and certificates, in each topology.

use handstamp::{Change, Error, Reason, Result, Sessions, Settings, Tls};
use testkit::{Cluster, Options, Redis, Sentinel, TlsFiles};

use super::leases;
use crate::manual;
use crate::support::{Shortcuts, eventually, open, open_with, patient, steady, steady_sentinel};

const PASSWORD: &str = "p@ss:/#word";
const WRONG: &str = "hunter2";

fn guarded() -> Options {
    Options::default().acl_user("app", PASSWORD, "~shop:* &shop:* +@all -config -keys")
}

fn login(url: &str, password: &str) -> String {
    url.replacen("://", &format!("://app:{password}@"), 1)
}

fn trusting(files: &TlsFiles) -> Settings {
    let TlsFiles { ca, cert, key } = files.clone();
    Settings {
        tls: Tls { ca_file: Some(ca), cert_file: Some(cert), key_file: Some(key) },
        ..patient()
    }
}

/// Uses each kind of connection: commands, scans, confirmations and pub/sub.
async fn assert_works(url: &str, settings: Settings) -> Result<()> {
    let a = open_with("shop", url, settings.clone()).await?;
    let b = open_with("shop", url, settings).await?;
    let tokens = a.crowd(20).await?;
    let ended = tokio::spawn(b.ended(&tokens[0]));
    b.warm(&tokens[0]).await?;
    a.write(&tokens[0], Change::new().increment("n", 1)).await?;
    assert_eq!(b.check(&tokens[0]).await??.get("n")?, Some(1));
    assert_eq!(a.kick_everyone(None).await?, 20);
    assert_eq!((b.working(&tokens).await?, b.log().await?.len()), (0, 40));
    assert_eq!(ended.await.unwrap().reason, Reason::Kicked);
    a.user("alice")?.ban(None, None).await.map(drop)
}

async fn assert_refused(url: &str, settings: Settings, naming: &str) {
    let error = open_with("shop", url, settings).await.unwrap_err();
    let text = format!("{error} {error:?}");
    assert!(matches!(error, Error::Setting { .. }) && text.contains(naming), "{text}");
    assert!(!text.contains(WRONG) && !text.contains(PASSWORD), "{text}");
}

fn keys_in(redis: &Redis, database: u8) -> bool {
    redis.query::<String>(&["INFO", "keyspace"]).contains(&format!("db{database}:"))
}

#[tokio::test(flavor = "multi_thread")]
async fn standalone_takes_tls_a_user_and_a_database() -> Result<()> {
    let redis = Redis::with(guarded().tls());
    let (url, settings) = (login(&redis.url(), PASSWORD), trusting(redis.tls_files()));
    assert_works(&format!("{url}/3"), settings.clone()).await?;
    assert!(keys_in(&redis, 3) && !keys_in(&redis, 0));

    assert_refused(&login(&redis.url(), WRONG), settings.clone(), "password").await;
    assert_refused(&redis.url(), settings.clone(), "password").await;
    assert_refused(&format!("{url}/99"), settings.clone(), "database").await;
    let stranger = Options::default().tls();
    let (own, strange) = (settings.tls, trusting(stranger.tls_files()).tls);
    for (tls, naming) in [
        (Tls { ca_file: strange.ca_file.clone(), ..own.clone() }, "TLS certificate"),
        (Tls { ca_file: own.ca_file.clone(), ..strange }, "TLS certificate"),
        (Tls { ca_file: own.ca_file.clone(), ..Tls::default() }, "TLS certificate"),
        (Tls { key_file: None, ..own.clone() }, "key_file"),
        (Tls { ca_file: Some("no-such.pem".into()), ..own }, "no-such.pem"),
    ] {
        assert_refused(&url, Settings { tls, ..patient() }, naming).await;
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn sentinel_takes_tls_a_user_a_database_and_its_own_password() -> Result<()> {
    let sentinel = steady_sentinel(guarded().tls().sentinel_password("watch@:/word"));
    let settings = || trusting(sentinel.tls_files());
    let url =
        |password, own| format!("{}/2?sentinel_password={own}", login(&sentinel.url(), password));
    let right = url(PASSWORD, "watch@:/word");
    assert_works(&right, settings()).await?;
    assert!(keys_in(sentinel.primary(), 2) && !keys_in(sentinel.primary(), 0));
    assert_refused(&url(WRONG, "watch@:/word"), settings(), "password").await;
    assert_refused(&url(PASSWORD, WRONG), settings(), "password").await;
    assert_refused(&right.replace("/main", "/other"), settings(), "no primary of that name").await;
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn cluster_takes_tls_and_a_user_and_is_found_from_one_replica() -> Result<()> {
    let cluster = steady(Cluster::with(guarded().tls()));
    let settings = || trusting(cluster.tls_files());
    let replica = cluster.replica_of(cluster.primaries()[0]).unwrap();
    assert_works(&login(&replica.url(), PASSWORD), settings()).await?;
    assert!(cluster.primaries().iter().all(|primary| keys_in(primary, 0)));
    assert_refused(&login(&cluster.url(), WRONG), settings(), "password").await;
    assert_refused(&format!("{}/1", login(&cluster.url(), PASSWORD)), settings(), "database").await;
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_unix_socket_takes_a_user_and_a_database() -> Result<()> {
    let redis = Redis::with(manual::with_acl("+select").unix_socket());
    let url = format!("redis+unix://{}?db=4", redis.socket_path().display());
    assert_works(&manual::url(&url), patient()).await?;
    assert!(keys_in(&redis, 4) && !keys_in(&redis, 0));
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_user_without_config_keys_or_pub_sub_can_do_everything_but_lease() -> Result<()> {
    let rules = "~shop:* resetchannels +@all -config -keys -@pubsub -script|load";
    let redis = Redis::with(Options::default().acl_user("app", PASSWORD, rules));
    let url = login(&redis.url(), PASSWORD);
    assert_works(&url, patient()).await?;
    let sessions = open(&url).await?;
    let token = sessions.token("bob").await?;
    sessions.warm(&token).await?;
    assert_eq!(leases(&redis, &token), None);
    assert_refused(&url.replace("app:", "nobody:"), patient(), "user name").await;
    let outside = open_with("blog", &url, patient()).await.unwrap_err();
    assert!(matches!(outside, Error::Setting { .. }), "{outside:?}");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn the_wrong_kind_of_url_is_told_which_to_use() {
    let sentinel = Sentinel::start();
    assert_refused(&sentinel.sentinels()[0].url(), patient(), "redis+sentinel://").await;
    let not_a_cluster = sentinel.primary().url().replace("redis:", "redis+cluster:");
    assert_refused(&not_a_cluster, patient(), "use redis://").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_program_can_start_before_redis() -> Result<()> {
    let redis = Redis::start();
    redis.kill();
    let sessions = Sessions::builder("shop", &redis.url()).open_without_waiting().await?;
    let url = redis.url();
    let (impatient, ready, login) =
        tokio::join!(Sessions::open("shop", &url), sessions.ready(), sessions.token("alice"));
    for outcome in [impatient.map(drop), ready, login.map(drop)] {
        assert!(matches!(outcome, Err(Error::Unavailable(_))), "{outcome:?}");
    }
    redis.restart();
    eventually("readiness", async || Ok(sessions.ready().await.is_ok())).await?;
    sessions.warm(&sessions.token("alice").await?).await
}
