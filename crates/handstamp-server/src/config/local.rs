//! How to reach a server on this machine that was started with the same settings.

use std::fs;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Config, Flags};
use crate::keys::generated;

pub struct LocalServer {
    address: SocketAddr,
    admin_key: Option<String>,
    key_file: PathBuf,
}

impl LocalServer {
    pub fn find(config: Option<PathBuf>, data_dir: Option<String>) -> Result<Self> {
        let (table, variables) = Config::gather(Flags { config, data_dir, ..Flags::default() })?;
        // Read from the table, since the settings keep only a digest of it.
        let admin_key = table.get("admin_key").and_then(|key| key.as_str()).map(str::to_owned);
        let server = Config::sort(table, &variables)?.server;
        let mut address = *server.listen.first().context("listen: names no address")?;
        match address.ip() {
            ip if !ip.is_unspecified() => {}
            ip if ip.is_ipv4() => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            _ => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        }
        Ok(Self { address, admin_key, key_file: server.data_dir.join(generated::FILE_NAME) })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn key(&self) -> Result<String> {
        let saved = || fs::read_to_string(&self.key_file);
        self.admin_key.clone().map_or_else(saved, Ok).with_context(|| {
            format!(
                "no API key: set HANDSTAMP_API_KEY, or give the server's --data-dir or --config. \
                 Cannot read {}",
                self.key_file.display()
            )
        })
    }
}
