//! The rows of the table.

use anyhow::Result;

use crate::client::Client;
use crate::timing::{crowd, median, middle, show, timed};

type Rows = Vec<(String, String)>;

const CALLS: usize = 200;
const BATCH: usize = 10_000;

pub async fn time_all(client: &Client) -> Result<Rows> {
    let mut rows = Rows::new();
    small_accounts(client, &mut rows).await?;
    full_account(client, &mut rows).await?;
    data(client, &mut rows).await?;
    crowds(client, &mut rows).await?;
    Ok(rows)
}

async fn small_accounts(client: &Client, rows: &mut Rows) -> Result<()> {
    let mut add = |name: &str, time| rows.push((format!("{name}, 1 session"), show(time)));
    let user = |number| format!("small-{number}");
    let mut tokens = Vec::new();
    let login = async |n| client.login(&user(n)).await.map(|token| tokens.push(token));
    add("login", median(3 * CALLS, login).await?);
    add("check", median(CALLS, async |n| client.check(&tokens[n]).await).await?);
    add("list", median(CALLS, async |n| client.list(&user(n)).await).await?);
    let rotate = async |n: usize| client.rotate(&tokens[n]).await.map(|token| tokens[n] = token);
    add("rotate", median(CALLS, rotate).await?);
    add("logout", median(CALLS, async |n| client.logout(&tokens[n]).await).await?);
    add("kick", median(CALLS, async |n| client.kick(&user(CALLS + n), 1).await).await?);
    add("ban", median(CALLS, async |n| client.ban(&user(2 * CALLS + n)).await).await?);
    Ok(())
}

async fn full_account(client: &Client, rows: &mut Rows) -> Result<()> {
    let mut add = |name: &str, time| rows.push((format!("{name}, 1,000 sessions"), show(time)));
    let fill = async |user: &str| {
        let mut tokens = Vec::new();
        for _ in 0..1000 {
            tokens.push(client.login(user).await?);
        }
        anyhow::Ok(tokens)
    };
    let mut tokens = fill("full").await?;
    add("check", median(CALLS, async |n| client.check(&tokens[n]).await).await?);
    add("list", median(50, async |_| client.list("full").await).await?);
    let rotate = async |n: usize| client.rotate(&tokens[n]).await.map(|token| tokens[n] = token);
    add("rotate", median(CALLS, rotate).await?);
    add("logout", median(20, async |n| client.logout(&tokens[n]).await).await?);
    add("login", median(100, async |_| client.login("full").await).await?);
    let mut kicks = vec![timed(client.kick("full", 1000)).await?];
    for user in ["second", "third"] {
        fill(user).await?;
        kicks.push(timed(client.kick(user, 1000)).await?);
    }
    add("kick", middle(kicks));
    Ok(())
}

async fn data(client: &Client, rows: &mut Rows) -> Result<()> {
    for (size, bytes) in [("100 B", 100), ("64 KiB", 64 * 1024 - 16)] {
        let value = |number: usize| format!("{number:08}{}", "x".repeat(bytes - 8));
        let (tokens, _) =
            crowd(CALLS, async |n| client.login(&format!("{bytes}-{n}")).await).await?;
        crowd(CALLS, async |n| client.set(&tokens[n], &value(n)).await).await?;
        let write = median(CALLS, async |n| client.set(&tokens[n], &value(n + 1)).await).await?;
        rows.push((format!("write, {size} of data"), show(write)));
        let check = median(CALLS, async |n| client.check(&tokens[n]).await).await?;
        rows.push((format!("check, {size} of data"), show(check)));
    }
    let token = client.login("contended").await?;
    let (_, rate) = crowd(5000, async |_| client.increment(&token).await).await?;
    rows.push(("increments, 64 writers on one session".to_owned(), rate));
    Ok(())
}

async fn crowds(client: &Client, rows: &mut Rows) -> Result<()> {
    let users: Vec<String> = (0..3 * BATCH).map(|number| format!("crowd-{number}")).collect();
    let (_, rate) = crowd(users.len(), async |n| client.login(&users[n]).await).await?;
    rows.push(("logins, 64 clients".to_owned(), rate));
    let batch = timed(client.kick_many(Some(&users[..BATCH]), BATCH)).await?;
    rows.push(("batch kick, 10,000 users".to_owned(), show(batch)));
    let everyone = timed(client.kick_many(None, 2 * BATCH)).await?;
    rows.push(("kick everyone, 31,000 accounts".to_owned(), show(everyone)));
    Ok(())
}
