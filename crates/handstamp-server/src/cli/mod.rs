//! The command line, a file per subcommand.

mod serve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Login sessions shared by every instance of an application.
#[derive(Parser)]
#[command(name = "handstamp", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the HTTP API and forward auth.
    ///
    /// Flags override HANDSTAMP_* variables, which override the configuration file.
    Serve(serve::Serve),
}

pub fn run() -> anyhow::Result<ExitCode> {
    match Cli::parse().command {
        Command::Serve(serve) => serve.run(),
    }
}
