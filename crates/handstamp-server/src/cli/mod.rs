//! The command line, a file per subcommand.

mod bans;
mod client;
mod config;
mod doctor;
mod events;
mod explain;
mod id_list;
mod kick;
mod listing;
mod misuse;
mod output;
mod remote;
mod serve;
mod sessions;
mod stats;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

/// As for the arguments that the parser refuses.
const MISUSE: u8 = 2;
/// What a shell reports of any program whose reader has gone.
const PIPE_CLOSED: u8 = 141;

/// Login sessions shared by every instance of an application.
#[derive(Parser)]
#[command(name = "handstamp", version, after_help = remote::FINDING_THE_SERVER)]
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
    /// List all live sessions, or one user's and why recent ones ended.
    Sessions(sessions::Sessions),
    /// End all sessions of some users, of a list, or of everyone.
    Kick(kick::Kick),
    /// End a user's sessions and block login.
    Ban(bans::Ban),
    /// Lift a user's ban.
    Unban(bans::Unban),
    /// List the bans in force.
    Bans(bans::Bans),
    /// Show logins, endings and bans.
    Events(events::Events),
    /// Show who is online, and the state of the store.
    Stats(stats::Stats),
    /// Say why the token or Cookie header on standard input does or does not work.
    ///
    /// Exits with 3 if it opens no live session.
    Explain(explain::Explain),
    /// Show the server's settings, with keys and passwords hidden.
    Config(config::Config),
    /// Check Redis and its use. Needs no server.
    ///
    /// Reads the same settings as serve, and exits with 1 if a check fails.
    Doctor(doctor::Doctor),
    /// Print a shell's completion script.
    Completions { shell: clap_complete::Shell },
}

pub fn run() -> ExitCode {
    dispatch(Cli::parse().command).unwrap_or_else(|error| {
        if error.is::<output::PipeClosed>() {
            return PIPE_CLOSED.into();
        }
        output::note(&format!("error: {error:#}"));
        let invalid = error.downcast_ref::<client::Refusal>().is_some_and(|it| it.status == 400);
        if invalid || error.is::<misuse::Misuse>() { MISUSE.into() } else { ExitCode::FAILURE }
    })
}

fn dispatch(command: Command) -> Result<ExitCode> {
    match command {
        Command::Serve(serve) => return serve.run(),
        Command::Explain(explain) => return explain.run(),
        Command::Doctor(doctor) => return doctor.run(),
        Command::Sessions(sessions) => sessions.run(),
        Command::Kick(kick) => kick.run(),
        Command::Ban(ban) => ban.run(),
        Command::Unban(unban) => unban.run(),
        Command::Bans(bans) => bans.run(),
        Command::Events(events) => events.run(),
        Command::Stats(stats) => stats.run(),
        Command::Config(config) => config.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "handstamp", &mut script);
            output::trusted(&String::from_utf8_lossy(&script))
        }
    }?;
    Ok(ExitCode::SUCCESS)
}
