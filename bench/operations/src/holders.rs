//! What a recall adds to a write.

use anyhow::{Result, ensure};
use handstamp::{Change, Login, Sessions};

use crate::APP;
use crate::timing::{middle, show, timed};

const WRITES: usize = 1000;

pub async fn run() -> Result<()> {
    let redis = crate::redis();
    let open = async || Sessions::open(APP, &redis.url()).await;
    let (writer, holders) = (open().await?, [open().await?, open().await?]);
    let (mut unleased, mut held) = (Vec::new(), Vec::new());
    let published = redis.calls("publish");
    for number in 0..2 * WRITES {
        let token = writer.login(Login::new(number)).await?.token;
        let leased = number % 2 == 1;
        // The second check takes a lease.
        for holder in holders.iter().flat_map(|holder| vec![holder; 1 + usize::from(leased)]) {
            ensure!(holder.check(&token).await?.is_ok(), "no session");
        }
        let write = async { Ok(writer.write(&token, Change::new().increment("n", 1)).await?) };
        if leased { &mut held } else { &mut unleased }.push(timed(write).await?);
    }
    // Two recalls and two answers for each leased write, but for a few that shared a busy slot.
    ensure!(redis.calls("publish") - published > 3 * WRITES as u64, "the accounts were not held");
    let (unleased, held) = (middle(unleased), middle(held));
    println!(
        "\nA write to an account that two other handles hold: {}, {:.2} times an unleased one ({}).",
        show(held),
        held.div_duration_f64(unleased),
        show(unleased),
    );
    Ok(())
}
