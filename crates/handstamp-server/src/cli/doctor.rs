//! `handstamp doctor`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use handstamp::{Sessions, inspect};
use serde_json::json;

use super::output;
use crate::config::{Config, Flags};
use crate::doctor::{Finding, Level, examine};
use crate::words::count;

#[derive(clap::Args)]
pub struct Doctor {
    /// The application's Redis, such as redis://HOST. HANDSTAMP_STORE keeps a password out of `ps`
    #[arg(long, value_name = "URL")]
    store: Option<String>,
    /// The application's name in that Redis
    #[arg(long, value_name = "NAME")]
    app: Option<String>,
    /// TOML file of settings
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print JSON, for programs
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub fn run(self) -> Result<ExitCode> {
        let Self { store, app, config, json } = self;
        let config = Config::load(Flags { store, app, config, ..Flags::default() })?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let findings = runtime.block_on(open_and_examine(config));
        // A look-up of a host's name that hangs must not keep the answer back.
        runtime.shutdown_background();
        let findings = findings?;
        if json {
            output::json(&json!({"findings": findings}).to_string())?;
        } else {
            show(&findings)?;
        }
        let failed = findings.iter().any(|finding| finding.level == Level::Failure);
        Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

async fn open_and_examine(Config { server, sessions, .. }: Config) -> Result<Vec<Finding>> {
    let store = server.store.as_deref().context("store: give --store redis://HOST --app NAME")?;
    let builder = Sessions::builder(server.app(), store).settings(sessions);
    Ok(examine(&inspect::open(builder).await?).await)
}

fn show(findings: &[Finding]) -> Result<()> {
    for Finding { check, level, found, breaks, fix } in findings {
        let mark = match level {
            Level::Ok => "ok",
            Level::Warning => "WARNING",
            Level::Failure => "FAILURE",
        };
        output::line(&format!("{mark:8} {check:16} {found}"))?;
        if *level != Level::Ok {
            output::line(&format!("{:25} Breaks: {breaks}", ""))?;
            output::line(&format!("{:25} Fix: {fix}", ""))?;
        }
    }
    let at = |level| findings.iter().filter(|finding| finding.level == level).count();
    let (failures, warnings) = (at(Level::Failure), at(Level::Warning));
    output::line("")?;
    output::line(&format!("{}, {}.", count(failures, "failure"), count(warnings, "warning")))
}
