//! One instance of the application, as a process that can be frozen and killed.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueEnum;
use parking_lot::Mutex;
use tempfile::TempDir;
use testkit::{Process, wait_until};

use crate::clock::{Micros, SECOND, duration, pause};
use crate::wire::{Reply, Request, line};
use crate::worker::Bug;

/// Only a call that hangs for good reaches it.
const PATIENCE: Micros = 60 * SECOND;

pub(crate) struct Instance {
    process: Mutex<Process>,
    command: Mutex<Command>,
    socket: PathBuf,
    _folder: TempDir,
}

impl Instance {
    pub fn start(program: &Path, store: &str, bug: Option<Bug>) -> Self {
        let folder = TempDir::with_prefix("faultrun-").expect("create a folder");
        let socket = folder.path().join("socket");
        let mut command = Command::new(program);
        command.args(["worker", store]).arg(&socket);
        if let Some(bug) = bug.and_then(|bug| bug.to_possible_value()) {
            command.arg(bug.get_name());
        }
        let process = Mutex::new(spawn(&mut command, &socket));
        Self { process, command: Mutex::new(command), socket, _folder: folder }
    }

    pub fn freeze_for(&self, span: Micros) {
        let process = self.process.lock();
        process.freeze();
        pause(span);
        process.thaw();
    }

    pub fn kill_for(&self, span: Micros) {
        self.assert_sound();
        let mut process = self.process.lock();
        process.kill();
        std::fs::remove_file(&self.socket).expect("remove the socket");
        pause(span);
        *process = spawn(&mut self.command.lock(), &self.socket);
    }

    /// A sound worker prints nothing, so any output is a panic or an error.
    pub fn assert_sound(&self) {
        let process = self.process.lock();
        let output = process.output();
        assert!(process.is_running() && output.is_empty(), "an instance failed:\n{output}");
    }

    pub fn connect(&self) -> io::Result<Connection> {
        let stream = UnixStream::connect(&self.socket)?;
        stream.set_read_timeout(Some(duration(PATIENCE)))?;
        Ok(Connection(BufReader::new(stream)))
    }
}

fn spawn(command: &mut Command, socket: &Path) -> Process {
    let process = Process::spawn(command);
    wait_until("an instance to start", duration(PATIENCE), || {
        assert!(process.is_running(), "an instance did not start:\n{}", process.output());
        socket.exists()
    });
    process
}

pub(crate) struct Connection(BufReader<UnixStream>);

impl Connection {
    pub fn call(&mut self, request: &Request) -> io::Result<Reply> {
        self.0.get_mut().write_all(&line(request)?)?;
        let mut reply = String::new();
        self.0.read_line(&mut reply)?;
        Ok(serde_json::from_str(&reply)?)
    }
}
