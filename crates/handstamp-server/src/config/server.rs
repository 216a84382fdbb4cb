//! The settings that the library knows nothing of.

use std::collections::BTreeMap;
use std::fs::DirBuilder;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use tracing::Level;

use crate::auth::ForwardAuthSettings;
use crate::keys::{KeySettings, Secret};

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSettings {
    #[serde(deserialize_with = "addresses", serialize_with = "first_address")]
    pub listen: Vec<SocketAddr>,
    /// May hold a password.
    #[serde(skip_serializing)]
    pub store: Option<String>,
    app: Option<String>,
    pub(super) data_dir: PathBuf,
    pub admin_key: Option<Secret>,
    pub keys: BTreeMap<String, KeySettings>,
    #[serde(deserialize_with = "level", serialize_with = "level_name")]
    pub log: Level,
    pub sweeper: bool,
    /// How long a client may take over its headers, its body or reading, or may stay idle.
    #[serde(with = "handstamp::duration")]
    pub client_timeout: Duration,
    pub forward_auth: ForwardAuthSettings,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            listen: vec![([127, 0, 0, 1], 7600).into()],
            store: None,
            app: None,
            data_dir: "./handstamp-data".into(),
            admin_key: None,
            keys: BTreeMap::new(),
            log: Level::INFO,
            sweeper: true,
            client_timeout: Duration::from_secs(30),
            forward_auth: ForwardAuthSettings::default(),
        }
    }
}

impl ServerSettings {
    /// The embedded store holds one app, whose name then makes no difference.
    pub fn app(&self) -> &str {
        self.app.as_deref().unwrap_or("default")
    }

    /// May hold a password. Creates the data folder if the store is to be there.
    pub fn store_url(&self) -> Result<String> {
        match &self.store {
            Some(url) => Ok(url.clone()),
            None => Ok(format!("file:{}", self.data_dir()?.join("sessions.redb").display())),
        }
    }

    /// Created on first use, so that a server that needs none can run on a read-only disk.
    pub fn data_dir(&self) -> Result<&Path> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let created = builder.recursive(true).create(&self.data_dir);
        created.with_context(|| format!("data_dir: cannot create {}", self.data_dir.display()))?;
        Ok(&self.data_dir)
    }

    pub(super) fn validate(&self) -> Result<()> {
        ensure!(
            self.store.is_some() || self.listen.iter().all(|address| address.ip().is_loopback()),
            "store: listening beyond loopback needs an explicit --store, since two replicas, each \
             on its own file, would log users out at random. Give redis://HOST, or file:PATH for \
             a single server"
        );
        let store = self.store.as_deref().unwrap_or_default().trim().to_lowercase();
        ensure!(
            self.app.is_some() || !store.starts_with("redis"),
            "app: Redis needs --app NAME. Instances with the same name share their sessions"
        );
        ensure!(!self.data_dir.as_os_str().is_empty(), "data_dir: must not be empty");
        ensure!(
            (Duration::from_secs(1)..=Duration::from_hours(1)).contains(&self.client_timeout),
            "client_timeout: must be 1 s to 1 h"
        );
        Ok(())
    }
}

fn addresses<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<SocketAddr>, D::Error> {
    let resolved = String::deserialize(deserializer)?.trim().to_socket_addrs();
    resolved.map(Iterator::collect).map_err(|error| {
        de::Error::custom(format!("expected an address and a port, as in 127.0.0.1:7600 ({error})"))
    })
}

fn level<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Level, D::Error> {
    let level = String::deserialize(deserializer)?.parse();
    level.map_err(|_| de::Error::custom("expected one of error, warn, info, debug, trace"))
}

fn first_address<S: Serializer>(all: &[SocketAddr], serializer: S) -> Result<S::Ok, S::Error> {
    all.first().serialize(serializer)
}

fn level_name<S: Serializer>(level: &Level, serializer: S) -> Result<S::Ok, S::Error> {
    level.as_str().to_lowercase().serialize(serializer)
}
