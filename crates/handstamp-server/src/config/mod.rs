//! The settings: flags over `HANDSTAMP_*` variables over a TOML file.
//!
//! They share one flat set of names, made of the server's own and the library's two structs.

mod environment;
mod file;
mod local;
mod server;
mod shown;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use handstamp::{Settings, WebSettings};
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use self::environment::Variable;
pub use self::local::LocalServer;
pub use self::server::ServerSettings;
pub use self::shown::shown;
use crate::loose::{self, Fault};

/// The settings that have a flag.
#[derive(clap::Args, Default)]
pub struct Flags {
    /// Address and port [default: 127.0.0.1:7600]
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<String>,
    /// redis://, rediss://, redis+unix://, redis+sentinel://, redis+cluster://, file:PATH or
    /// memory: [default: a file in the data folder]
    #[arg(long, value_name = "URL")]
    pub store: Option<String>,
    /// Instances with the same name share their sessions. Redis needs it
    #[arg(long, value_name = "NAME")]
    pub app: Option<String>,
    /// Folder for the embedded store and a generated admin key [default: ./handstamp-data]
    #[arg(long, value_name = "DIR")]
    pub data_dir: Option<String>,
    /// TOML file of settings
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

/// Has no `Debug`, since it holds keys and the store's password.
pub struct Config {
    pub server: ServerSettings,
    pub sessions: Settings,
    pub web: WebSettings,
}

impl Config {
    pub fn load(flags: Flags) -> Result<Self> {
        let (table, variables) = Self::gather(flags)?;
        let config = Self::sort(table, &variables)?;
        config.server.validate()?;
        Ok(config)
    }

    fn gather(flags: Flags) -> Result<(Table, Vec<Variable>)> {
        let Flags { listen, store, app, data_dir, config } = flags;
        let path = config.or_else(environment::config_file);
        let mut table = path.as_deref().map(file::read).transpose()?.unwrap_or_default();
        let variables = environment::variables()?;
        for variable in &variables {
            merge(&mut table, variable.as_table());
        }
        let flags = [("listen", listen), ("store", store), ("app", app), ("data_dir", data_dir)];
        table
            .extend(flags.into_iter().filter_map(|(name, flag)| Some((name.into(), flag?.into()))));
        Ok((table, variables))
    }

    fn sort(mut table: Table, variables: &[Variable]) -> Result<Self> {
        let sessions = read(take_fields_of::<Settings>(&mut table)?, variables)?;
        let web = read(take_fields_of::<WebSettings>(&mut table)?, variables)?;
        Ok(Self { server: read(table, variables)?, sessions, web })
    }
}

fn merge(under: &mut Table, over: Table) {
    for (name, value) in over {
        match (under.get_mut(&name), value) {
            (Some(Value::Table(under)), Value::Table(over)) => merge(under, over),
            (_, value) => drop(under.insert(name, value)),
        }
    }
}

/// `#[serde(flatten)]` would do this, but lets unknown names pass and loses the paths of errors.
fn take_fields_of<T: Default + Serialize>(table: &mut Table) -> Result<Table> {
    let defaults = serde_json::to_value(T::default())?;
    let names = defaults.as_object().into_iter().flat_map(|fields| fields.keys());
    Ok(names.filter_map(|name| table.remove_entry(name)).collect())
}

fn read<T: DeserializeOwned>(table: Table, variables: &[Variable]) -> Result<T> {
    loose::read(table).map_err(|error| {
        let name = error.path().to_string();
        let origin = variables.iter().find(|variable| variable.touches(&name));
        let origin = origin.map(|variable| format!(" ({})", variable.name)).unwrap_or_default();
        match error.inner() {
            // The top level's known names are spread over three structs.
            Fault::UnknownName(_) if error.path().iter().len() == 1 => {
                anyhow!("{name}{origin}: unknown setting")
            }
            fault => anyhow!("{name}{origin}: {fault}"),
        }
    })
}
