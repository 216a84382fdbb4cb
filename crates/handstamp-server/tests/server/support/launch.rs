use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;
use testkit::{Process, free_port};

use super::Server;

pub const ADMIN_KEY: &str = "the-admin-key-of-the-tests";
pub const APP_KEY: &str = "the-app-key-of-the-tests";
pub const VIEWER_KEY: &str = "the-viewer-key-of-the-tests";

/// How to start a server. Clones share the port and the working folder.
#[derive(Clone)]
pub struct Launch {
    pub port: u16,
    folder: Arc<TempDir>,
    args: Vec<String>,
    variables: BTreeMap<String, String>,
    memory_mib: Option<usize>,
}

impl Launch {
    /// With no key and the default store.
    pub fn bare() -> Self {
        let (port, folder) = (free_port(), Arc::new(TempDir::new().unwrap()));
        Self { port, folder, args: Vec::new(), variables: BTreeMap::new(), memory_mib: None }
            .set("LISTEN", &format!("127.0.0.1:{port}"))
            .set("STORE_DEADLINE", "20s")
    }

    /// With a key of each role.
    pub fn on(store: &str) -> Self {
        Self::bare()
            .set("STORE", store)
            .set("APP", "shop")
            .set("ADMIN_KEY", ADMIN_KEY)
            .set("KEYS__BACKEND__KEY", APP_KEY)
            .set("KEYS__BACKEND__ROLE", "app")
            .set("KEYS__SUPPORT__KEY", VIEWER_KEY)
            .set("KEYS__SUPPORT__ROLE", "viewer")
    }

    pub fn in_memory() -> Self {
        Self::on("memory:")
    }

    /// Sets `HANDSTAMP_<name>`.
    pub fn set(self, name: &str, value: &str) -> Self {
        self.variable(&format!("HANDSTAMP_{name}"), value)
    }

    pub fn unset(mut self, name: &str) -> Self {
        self.variables.remove(&format!("HANDSTAMP_{name}"));
        self
    }

    pub fn variable(mut self, name: &str, value: &str) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    pub fn flag(mut self, name: &str, value: &str) -> Self {
        self.args.extend([name.into(), value.into()]);
        self
    }

    pub fn config(self, toml: impl AsRef<[u8]>) -> Self {
        fs::write(self.folder().join("handstamp.toml"), toml).unwrap();
        self.flag("--config", "handstamp.toml")
    }

    /// Shifts the wall clock, as in `+20m`. The `faketime` command would stay on as the server's
    /// parent and keep signals from it, so it only tells where its library is.
    pub fn clock(self, shift: &str) -> Self {
        let asked = Command::new("faketime").args(["-m", "now", "printenv", "LD_PRELOAD"]).output();
        let library = asked.expect("faketime is needed: apt-get install faketime").stdout;
        self.variable("LD_PRELOAD", str::from_utf8(&library).unwrap().trim())
            .variable("FAKETIME", shift)
            .variable("FAKETIME_DONT_FAKE_MONOTONIC", "1")
    }

    /// Caps its heap and stacks. It gets two workers, so that the stacks are the same everywhere.
    pub fn memory_mib(self, cap: usize) -> Self {
        Self { memory_mib: Some(cap), ..self }.variable("TOKIO_WORKER_THREADS", "2")
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Waits until it is ready.
    pub fn start(&self) -> Server {
        let server = self.start_unready();
        server.wait_until_ready();
        server
    }

    pub fn start_unready(&self) -> Server {
        let process = Process::spawn(self.command());
        process.wait_for_port(self.port);
        Server { process, launch: self.clone() }
    }

    /// What a server that must not run printed.
    #[track_caller]
    pub fn refusal(&self) -> String {
        let process = Process::spawn(self.command());
        assert_eq!(process.wait().code(), Some(1), "{}", process.output());
        process.output()
    }

    pub fn command(&self) -> Command {
        let program = env!("CARGO_BIN_EXE_handstamp");
        let mut command = Command::new(program);
        if let Some(cap) = self.memory_mib {
            command = Command::new("/bin/sh");
            command.args([
                "-c",
                &format!(r#"ulimit -d {} && exec "$0" "$@""#, cap * 1024),
                program,
            ]);
        }
        command.arg("serve").args(&self.args).env_clear().envs(&self.variables);
        command.current_dir(self.folder());
        command
    }
}
