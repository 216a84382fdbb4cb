//! `handstamp stats`.

use std::time::Duration;

use anyhow::Result;
use handstamp::Timestamp;
use handstamp::inspect::Census;

use super::output::{self, or_dash};
use super::remote::Remote;
use crate::api::stats::{self, Primary};
use crate::words::{bytes, percent, span};

#[derive(clap::Args)]
pub struct Stats {
    #[command(flatten)]
    remote: Remote,
}

impl Stats {
    pub fn run(self) -> Result<()> {
        let reply = self.remote.client()?.get("/v1/stats")?;
        self.remote.show(&reply, show)
    }
}

fn show(stats: stats::Stats) -> Result<()> {
    output::line(&format!("App {}, store {}.", stats.app, stats.topology))?;
    match stats.online {
        Some(census) => online(census, stats.now)?,
        None => output::line("No count of who is online yet: a sweep has to finish first.")?,
    }
    if !stats.primaries.is_empty() {
        let header = [
            "PRIMARY",
            "VERSION",
            "MEMORY",
            "LIMIT",
            "POLICY",
            "EVICTIONS",
            "HIT RATE",
            "REPLICAS",
            "UP",
        ];
        output::line("")?;
        output::table(&header, stats.primaries.into_iter().map(primary))?;
    }
    stats.unreachable.iter().try_for_each(|at| output::line(&format!("{at} does not answer.")))
}

fn online(census: Census, now: Timestamp) -> Result<()> {
    let age = Duration::try_from(now.duration_since(census.at)).unwrap_or_default();
    let counts = [census.users, census.sessions, census.guests, census.bans];
    let row = counts.iter().map(u64::to_string).chain([format!("{} ago", span(age))]);
    output::line("")?;
    output::table(&["USERS", "SESSIONS", "GUESTS", "BANS", "COUNTED"], [row.collect()])?;
    if census.devices.is_empty() {
        return Ok(());
    }
    let row = |(device, sessions): (String, u64)| {
        vec![or_dash(Some(device).filter(|name| !name.is_empty())), sessions.to_string()]
    };
    output::line("")?;
    output::table(&["DEVICE", "SESSIONS"], census.devices.into_iter().map(row))
}

fn primary(primary: Primary) -> Vec<String> {
    vec![
        primary.address,
        primary.version,
        bytes(primary.used_memory_bytes),
        or_dash(primary.max_memory_bytes.map(bytes)),
        primary.policy,
        primary.evictions.to_string(),
        or_dash(primary.hit_ratio.map(percent)),
        primary.replicas.to_string(),
        span(Duration::from_secs(primary.uptime_seconds)),
    ]
}
