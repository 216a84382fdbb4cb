//! A chromedriver process, and the WebDriver calls to its one session.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::Agent;

use crate::Process;
use crate::port::Port;
use crate::wait::PATIENCE;

const INSTALL: &str = "Install Chromium and its driver (`apt install chromium chromium-driver`), \
                       with `chromedriver` on PATH";

const FLAGS: [&str; 11] = [
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    // Chromium then exits with its driver, however that ends.
    "--remote-debugging-pipe",
    // The rest keep it off the network.
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP *.test 127.0.0.1, MAP * ~NOTFOUND, \
     EXCLUDE localhost, EXCLUDE 127.0.0.1",
];

#[derive(Debug)]
pub(super) struct Driver {
    agent: Agent,
    session_url: String,
    _process: Process,
    _port: Port,
    _files: TempDir,
}

impl Driver {
    pub(super) fn start() -> Self {
        let port = Port::reserve();
        let files = TempDir::with_prefix("handstamp-test-browser-").expect("create a folder");
        let mut command = Command::new("chromedriver");
        command.arg(format!("--port={}", port.number)).env("TMPDIR", files.path());
        let process = Process::try_spawn(&mut command)
            .unwrap_or_else(|error| panic!("cannot start chromedriver: {error}. {INSTALL}"));
        process.wait_for_port(port.number);

        let config = Agent::config_builder().proxy(None).http_status_as_error(false);
        let agent = config.timeout_global(Some(2 * PATIENCE)).build().into();
        let url = format!("http://127.0.0.1:{}/session", port.number);
        let session = send(&agent, &url, Some(capabilities(&files)))
            .unwrap_or_else(|error| panic!("cannot start Chromium: {error}. {INSTALL}"));
        let session_url = format!("{url}/{}", session["sessionId"].as_str().expect("a session id"));
        Self { agent, session_url, _process: process, _port: port, _files: files }
    }

    /// A POST if there is a body, or else a GET.
    pub(super) fn try_call(&self, path: &str, body: Option<Value>) -> Result<Value, String> {
        send(&self.agent, &format!("{}/{path}", self.session_url), body)
    }

    #[track_caller]
    pub(super) fn call(&self, path: &str, body: Option<Value>) -> Value {
        match self.try_call(path, body) {
            Ok(value) => value,
            Err(error) => panic!("the browser refused {path}: {error}"),
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // Lets Chromium finish with its files before they are removed.
        let _ = self.agent.delete(&self.session_url).call();
    }
}

fn capabilities(files: &TempDir) -> Value {
    // With a profile of its own making, chromedriver would kill Chromium while it still writes.
    let profile = format!("--user-data-dir={}", files.path().join("profile").display());
    let mut flags = [&FLAGS[..], &[&profile]].concat();
    if rustix::process::geteuid().is_root() {
        // Chromium does not start as root with its sandbox on.
        flags.push("--no-sandbox");
    }
    json!({"capabilities": {"alwaysMatch": {
        "goog:chromeOptions": {"args": flags},
        "goog:loggingPrefs": {"browser": "SEVERE"},
    }}})
}

fn send(agent: &Agent, url: &str, body: Option<Value>) -> Result<Value, String> {
    let sent = match body {
        Some(body) => agent.post(url).send_json(body),
        None => agent.get(url).call(),
    };
    let mut response = sent.map_err(|error| error.to_string())?;
    let mut reply: Value = response.body_mut().read_json().map_err(|error| error.to_string())?;
    let value = reply["value"].take();
    if response.status().is_success() { Ok(value) } else { Err(value["message"].to_string()) }
}
