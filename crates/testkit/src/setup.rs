//! Turns [`Options`] into a server's configuration, its process and a client for it.

use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use redis::io::tcp::TcpSettings;
use redis::{Client, IntoConnectionInfo, RedisConnectionInfo};
use tempfile::TempDir;

use crate::options::{ADMIN, ADMIN_PASSWORD};
use crate::{Options, Process};

const BINARY_VARIABLE: &str = "HANDSTAMP_TEST_REDIS";
const CONFIG_FILE: &str = "redis.conf";
pub(crate) const SOCKET_FILE: &str = "redis.sock";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Data,
    Sentinel,
}

pub(crate) fn write_config(
    kind: Kind,
    port: u16,
    dir: &TempDir,
    options: &Options,
    topology: &str,
) {
    let mut lines = vec![
        "bind 127.0.0.1".to_owned(),
        format!("user {ADMIN} on >{ADMIN_PASSWORD} ~* &* +@all"),
        match &options.tls {
            Some(tls) => tls.server_config(port),
            None => format!("port {port}"),
        },
        topology.to_owned(),
    ];
    if options.unix_socket {
        lines.push(format!("unixsocket \"{}\"", dir.path().join(SOCKET_FILE).display()));
    }
    if kind == Kind::Data {
        lines.push(format!(
            "save \"\"\n\
             masteruser {ADMIN}\n\
             masterauth {ADMIN_PASSWORD}\n\
             repl-diskless-sync-delay 0"
        ));
        // After a diskless sync, an "online" replica may get no writes for up to a second.
        lines.push("repl-diskless-sync no".to_owned());
        lines.extend(options.lines.iter().cloned());
    }
    fs::write(dir.path().join(CONFIG_FILE), lines.join("\n") + "\n")
        .expect("write the configuration");
}

pub(crate) fn spawn(kind: Kind, dir: &TempDir) -> Arc<Process> {
    let binary = env::var_os(BINARY_VARIABLE).filter(|name| !name.is_empty());
    let binary = binary.unwrap_or_else(|| "redis-server".into());
    let mut command = Command::new(&binary);
    command.current_dir(dir).arg(dir.path().join(CONFIG_FILE));
    if kind == Kind::Sentinel {
        command.arg("--sentinel");
    }
    Arc::new(Process::try_spawn(&mut command).unwrap_or_else(|error| {
        panic!(
            "cannot start {binary:?}: {error}. Install Redis 7.0 or later (`apt install \
             redis-server`, `brew install redis`), or set {BINARY_VARIABLE} to the absolute path \
             of a Redis or Valkey server"
        )
    }))
}

pub(crate) fn client(port: u16, options: &Options) -> Client {
    // Without CLIENT SETINFO, a connection of ours adds only its AUTH to the statistics.
    let login = RedisConnectionInfo::default()
        .set_username(ADMIN)
        .set_password(ADMIN_PASSWORD)
        .set_skip_set_lib_name();
    let target = format!("{}://127.0.0.1:{port}", options.scheme())
        .into_connection_info()
        .expect("a valid URL")
        .set_redis_settings(login)
        .set_tcp_settings(TcpSettings::default().set_nodelay(true));
    match &options.tls {
        Some(tls) => Client::build_with_tls(target, tls.client_certificates()),
        None => Client::open(target),
    }
    .expect("build a client")
}
