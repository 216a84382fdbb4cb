//! `handstamp serve`.

use std::io;
use std::num::NonZero;
use std::process::ExitCode;
use std::thread::available_parallelism;

use tokio::runtime::{Builder, Runtime};

use crate::config::{Config, Flags};
use crate::server;

#[derive(clap::Args)]
pub struct Serve {
    #[command(flatten)]
    flags: Flags,
}

impl Serve {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let config = Config::load(self.flags)?;
        let log =
            tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(config.server.log);
        // Its report of a failed write would panic, just when the disk is full.
        log.log_internal_errors(false).init();
        runtime()?.block_on(server::run(config))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// On one core, a scheduler that shares work between threads is only a cost.
fn runtime() -> io::Result<Runtime> {
    let mut builder = match available_parallelism().map(NonZero::get) {
        Ok(1) => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    builder.enable_all().build()
}
