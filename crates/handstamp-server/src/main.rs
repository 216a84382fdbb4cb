//! The `handstamp` program: shared login sessions for any language, over HTTP.

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

mod api;
mod auth;
mod body;
mod cli;
mod config;
mod console;
mod doctor;
mod explain;
mod json;
mod keys;
mod loose;
mod problem;
mod query;
mod server;
mod state;
mod text;
mod words;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::run()
}
