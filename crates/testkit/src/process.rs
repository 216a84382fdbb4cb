use std::borrow::BorrowMut;
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io};

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use tempfile::NamedTempFile;

use crate::lock;
use crate::wait::{PATIENCE, wait_for, wait_until};

/// A child process that is killed on drop.
///
/// Signals reach only this process, so run a server that forks workers in its single-process mode.
#[derive(Debug)]
pub struct Process {
    name: String,
    child: Mutex<Child>,
    frozen: AtomicBool,
    log: NamedTempFile,
}

impl Process {
    /// Starts a `Command` or `&mut Command`, with stdout and stderr captured together.
    #[track_caller]
    pub fn spawn(mut command: impl BorrowMut<Command>) -> Self {
        let command = command.borrow_mut();
        match Self::try_spawn(command) {
            Ok(process) => process,
            Err(error) => panic!("cannot start {command:?}: {error}. Is it installed and on PATH?"),
        }
    }

    pub(crate) fn try_spawn(command: &mut Command) -> io::Result<Self> {
        let log = NamedTempFile::with_prefix("handstamp-test-output-")?;
        let child = command
            .stdin(Stdio::null())
            .stdout(log.as_file().try_clone()?)
            .stderr(log.as_file().try_clone()?)
            .spawn()?;
        Ok(Self {
            name: command.get_program().display().to_string(),
            child: Mutex::new(child),
            frozen: AtomicBool::new(false),
            log,
        })
    }

    /// Everything that it has printed so far.
    pub fn output(&self) -> String {
        let bytes = fs::read(self.log.path()).expect("read the captured output");
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Whether it has neither exited nor been frozen.
    pub fn is_running(&self) -> bool {
        !self.frozen.load(Ordering::SeqCst) && self.status().is_none()
    }

    /// Sends SIGKILL and waits until it is gone.
    pub fn kill(&self) {
        let mut child = lock(&self.child);
        // Either fails only if the process is gone already.
        let _ = child.kill();
        let _ = child.wait();
    }

    /// Sends SIGTERM and waits for the exit status.
    #[track_caller]
    pub fn terminate(&self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.thaw();
        self.wait()
    }

    /// Waits until it exits.
    #[track_caller]
    pub fn wait(&self) -> ExitStatus {
        wait_for(&format!("{} to exit", self.name), PATIENCE, || self.status())
    }

    /// Sends SIGSTOP and waits until it has stopped. Its sockets stay open and answer nothing.
    pub fn freeze(&self) {
        self.frozen.store(true, Ordering::SeqCst);
        if let Some(pid) = self.signal(Signal::STOP) {
            // NOWAIT leaves an exit status for `Child` to collect.
            let options = WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            retry_on_intr(|| waitid(WaitId::Pid(pid), options)).expect("wait for the stop");
        }
    }

    /// Sends SIGCONT.
    pub fn thaw(&self) {
        self.signal(Signal::CONT);
        self.frozen.store(false, Ordering::SeqCst);
    }

    /// Waits until the loopback port accepts connections. Panics with the output if it exits first.
    #[track_caller]
    pub fn wait_for_port(&self, port: u16) {
        let what = format!("{} to listen on port {port}", self.name);
        self.wait_alive(&what, || TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok());
    }

    #[track_caller]
    pub(crate) fn wait_alive(&self, what: &str, mut ready: impl FnMut() -> bool) {
        wait_until(what, PATIENCE, || {
            if let Some(status) = self.status() {
                panic!("waited for {what}, but it ended ({status}):\n{}", self.output());
            }
            ready()
        });
    }

    fn status(&self) -> Option<ExitStatus> {
        lock(&self.child).try_wait().expect("poll the process")
    }

    /// Does nothing once the process has been reaped, since its id may be another's by then.
    fn signal(&self, signal: Signal) -> Option<Pid> {
        let mut child = lock(&self.child);
        if child.try_wait().expect("poll the process").is_some() {
            return None;
        }
        let pid = Pid::from_child(&child);
        kill_process(pid, signal).expect("signal the process");
        Some(pid)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
