//! The sweeper, the console and the command line at a million accounts.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use handstamp::Sessions;
use testkit::Redis;

use crate::APP;
use crate::client::Client;
use crate::server::{KEY, Server, send};
use crate::timing::{crowd, show, timed};

const ACCOUNTS: usize = 1_000_000;
const KICKED: usize = 100_000;
const PAGES: [&str; 10] = [
    "",
    "/sessions",
    "/sessions?device=none-such",
    "/sessions?address=203.0.113.7",
    "/sessions?user=77777",
    "/user?id=77777",
    "/bans",
    "/events",
    "/explain",
    "/everyone",
];

pub async fn run(binary: &Path) -> Result<()> {
    let redis = crate::redis();
    let client = Client::Library(Sessions::open(APP, &redis.url()).await?);
    crowd(ACCOUNTS, async |user| client.login(&user.to_string()).await.map(drop)).await?;
    // Redis logs each command that takes 10 ms or more.
    redis.query::<()>(&["SLOWLOG", "RESET"]);
    let server = Server::start(binary, &redis.url()).await?;

    println!("| At 1,000,000 accounts | |\n|---|--:|");
    println!("| The sweeper's share of Redis's core | {:.1}% |", 100.0 * busy(&redis).await?);
    println!("| The slowest console page, of 50 | {} |", show(slowest_page(&server).await?));
    println!("| `kick --from` with 100,000 users | {} |", show(kick(binary, &server)?));
    println!("| Redis commands that took 10 ms | {} |", redis.query::<u64>(&["SLOWLOG", "LEN"]));
    Ok(())
}

async fn busy(redis: &Redis) -> Result<f64> {
    let used = || {
        let info: String = redis.query(&["INFO", "cpu"]);
        let value =
            |name| info.lines().find_map(|line| line.strip_prefix(name)?.parse::<f64>().ok());
        value("used_cpu_sys:").zip(value("used_cpu_user:")).map(|(system, user)| system + user)
    };
    let (began, before, scans) = (Instant::now(), used(), redis.calls("scan"));
    tokio::time::sleep(Duration::from_secs(15)).await;
    ensure!(redis.calls("scan") > scans + 100, "the sweeper is not running");
    let (before, after) = before.zip(used()).context("INFO has no CPU time")?;
    Ok((after - before) / began.elapsed().as_secs_f64())
}

async fn slowest_page(server: &Server) -> Result<Duration> {
    let console = format!("{}/console", server.url);
    let form = server.http.post(format!("{console}/sign-in")).body(format!("key={KEY}"));
    let signed_in = form.header("content-type", "application/x-www-form-urlencoded").send().await?;
    let cookie = signed_in.headers().get("set-cookie").context("the sign-in failed")?.to_str()?;
    let cookie = cookie.split(';').next().unwrap_or_default();
    let mut slowest = Duration::ZERO;
    for page in PAGES.into_iter().cycle().take(5 * PAGES.len()) {
        let request = server.http.get(format!("{console}{page}")).header("cookie", cookie);
        slowest = slowest.max(timed(send(request)).await.context(page)?);
    }
    Ok(slowest)
}

fn kick(binary: &Path, server: &Server) -> Result<Duration> {
    let list = tempfile::NamedTempFile::new()?;
    std::fs::write(&list, (0..KICKED).map(|user| format!("{user}\r\n")).collect::<String>())?;
    let mut command = Command::new(binary);
    command.args(["kick", "--json", "--from"]).arg(list.path()).stderr(Stdio::inherit());
    let began = Instant::now();
    let output =
        command.env("HANDSTAMP_URL", &server.url).env("HANDSTAMP_API_KEY", KEY).output()?;
    let took = began.elapsed();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    ensure!(report["ended"] == KICKED, "the kick ended {} sessions", report["ended"]);
    Ok(took)
}
