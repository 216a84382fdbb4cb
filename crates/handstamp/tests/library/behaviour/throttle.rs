use std::net::IpAddr;

use futures_util::future::join_all;
use handstamp::{Attempt, Error, Result, Settings};

use super::App;
use crate::support::{patient, refused, secs};

cases![
    parallel_guesses_cannot_pass_the_limit_and_success_resets_it,
    a_guessers_own_login_does_not_reset_their_address,
    an_attempt_passes_again_after_the_wait_that_was_named,
];

fn from(address: &str) -> Attempt {
    Attempt::new().ip(address.parse::<IpAddr>().unwrap())
}

async fn parallel_guesses_cannot_pass_the_limit_and_success_resets_it(app: App) -> Result<()> {
    let pair = app.pair().await?;
    let guesses = ["alice", " Alice", "ALICE "].map(|name| Attempt::new().name(name));
    let outcomes = join_all((0..40).map(|n| pair[n % 2].count_attempt(&guesses[n % 3]))).await;
    let (passed, stopped): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(Result::is_ok);
    assert_eq!(passed.len(), 10);
    stopped.into_iter().for_each(|outcome| refused(outcome, "throttled", "login attempts"));
    pair[0].count_attempt(&Attempt::new().name("bob")).await?;
    pair[0].reset_attempts(&guesses[0]).await?;
    pair[1].count_attempt(&guesses[1]).await
}

async fn a_guessers_own_login_does_not_reset_their_address(app: App) -> Result<()> {
    let settings = Settings { attempts_per_ip: 3, attempts_per_name: 1, ..patient() };
    let [a, b] = app.pair_with(settings).await?;
    a.count_attempt(&from("2001:db8::1").name("1")).await?;
    b.count_attempt(&from("2001:db8::2").name("2")).await?;
    let own = from("2001:db8::3").name("own");
    a.count_attempt(&own).await?;
    a.reset_attempts(&own).await?;
    b.count_attempt(&from("2001:db8::4").name("3")).await?;
    refused(a.count_attempt(&from("2001:db8::5").name("alice")).await, "throttled", "");
    // The blocked address has not used up the name's one attempt.
    b.count_attempt(&from("2001:db8:0:1::1").name("alice")).await?;
    refused(a.count_attempt(&Attempt::new()).await, "invalid", "a name or an address");
    Ok(())
}

async fn an_attempt_passes_again_after_the_wait_that_was_named(app: App) -> Result<()> {
    let settings = Settings { attempts_per_ip: 1, attempt_window: secs(4), ..patient() };
    let [a, b] = app.pair_with(settings).await?;
    a.count_attempt(&from("203.0.113.7")).await?;
    let refusal = b.count_attempt(&from("::ffff:203.0.113.7")).await;
    let Err(Error::Throttled { retry_after, .. }) = refusal else { panic!("{refusal:?}") };
    tokio::time::sleep(retry_after + secs(1) / 10).await;
    b.count_attempt(&from("203.0.113.7")).await
}
