//! The flags of every command that calls the server: where it is, and how to print its answer.

use std::env;
use std::net::IpAddr;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use http::Uri;
use serde::de::DeserializeOwned;

use super::client::{Client, Reply};
use super::output;
use crate::config::LocalServer;

pub const FINDING_THE_SERVER: &str = "All commands but serve, doctor and completions call the \
    server at HANDSTAMP_URL with HANDSTAMP_API_KEY.\nWith neither, they find the local server and \
    its admin key.";

/// The key has no flag, since `ps` would show it.
#[derive(clap::Args)]
#[command(next_help_heading = "Server and output")]
pub struct Remote {
    /// The server [default: HANDSTAMP_URL, or the local server]
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// The local server's folder, with its saved key [default: ./handstamp-data]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<String>,
    /// The local server's TOML file of settings
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print JSON, for programs
    #[arg(long)]
    pub json: bool,
}

impl Remote {
    pub fn client(&self) -> Result<Client> {
        let variable = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        let local = || LocalServer::find(self.config.clone(), self.data_dir.clone());
        let given = self.url.clone().or_else(|| variable("HANDSTAMP_URL"));
        let url = given.clone().map_or_else(|| local().map(|local| local.url()), Ok)?;
        let url = url.trim().trim_end_matches('/').to_owned();
        let is_local = is_loopback(&url)? || given.is_none();
        let key = match variable("HANDSTAMP_API_KEY") {
            Some(key) => key,
            None if is_local => local()?.key()?,
            // The saved key is this machine's, and no other's business.
            None => bail!("no API key for {url}: set HANDSTAMP_API_KEY"),
        };
        Client::new(url, &key, is_local)
    }

    /// Prints the reply as it came, or lets `for_people` show it. Either way it must be a `T`.
    pub fn show<T: DeserializeOwned>(
        &self,
        reply: &Reply,
        for_people: impl FnOnce(T) -> Result<()>,
    ) -> Result<()> {
        let value = reply.read()?;
        if self.json { output::json(&reply.0) } else { for_people(value) }
    }
}

fn is_loopback(url: &str) -> Result<bool> {
    const FORM: &str = "the server's URL must have the form http://HOST:PORT or https://HOST, \
                        with no user, password or query";
    let uri: Uri = url.parse().ok().context(FORM)?;
    let is_http = matches!(uri.scheme_str(), Some("http" | "https"));
    ensure!(is_http && !url.contains(['@', '?', '#']), FORM);
    let host = uri.host().context(FORM)?.trim_matches(['[', ']']);
    Ok(host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()))
}
