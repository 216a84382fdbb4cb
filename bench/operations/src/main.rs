//! Times each operation through the library and over HTTP, on Redis and on the embedded file.
//!
//! Arguments: the server binary, and `scale` for the measurements at a million accounts.

mod client;
mod holders;
mod operations;
mod scale;
mod server;
mod timing;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use handstamp::Sessions;
use testkit::{Options, Redis};

use self::client::Client;
use self::server::Server;

const APP: &str = "bench";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mut args = std::env::args().skip(1);
    let binary = PathBuf::from(args.next().context("arguments: SERVER_BINARY [scale]")?);
    if args.next().is_some() {
        return scale::run(&binary).await;
    }
    table(&binary).await?;
    holders::run().await
}

fn redis() -> Redis {
    Redis::with(Options::default().config("hash-max-listpack-value 1024"))
}

async fn table(binary: &Path) -> Result<()> {
    let mut columns = Vec::new();
    for (on_redis, over_http) in [(true, false), (true, true), (false, false), (false, true)] {
        let (redis, folder) = (on_redis.then(redis), tempfile::tempdir()?);
        let file = format!("file:{}", folder.path().join("sessions.redb").display());
        let store = redis.as_ref().map_or(file, Redis::url);
        let client = if over_http {
            Client::Http(Server::start(binary, &store).await?)
        } else {
            Client::Library(Sessions::open(APP, &store).await?)
        };
        columns.push(operations::time_all(&client).await?);
    }
    println!("| Operation | Library, Redis | HTTP, Redis | Library, file | HTTP, file |");
    println!("|---|--:|--:|--:|--:|");
    for (row, (name, _)) in columns[0].iter().enumerate() {
        let cells: Vec<_> = columns.iter().map(|column| column[row].1.as_str()).collect();
        println!("| {name} | {} |", cells.join(" | "));
    }
    Ok(())
}
