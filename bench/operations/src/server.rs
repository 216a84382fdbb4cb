//! The server binary, running on loopback.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use testkit::{Process, free_port};

pub const KEY: &str = "a-key-for-this-benchmark-and-nothing-else";

pub struct Server {
    pub url: String,
    pub http: reqwest::Client,
    _process: Process,
}

impl Server {
    pub async fn start(binary: &Path, store: &str) -> Result<Self> {
        let port = free_port();
        let address = format!("127.0.0.1:{port}");
        let mut command = Command::new(binary);
        command.args(["serve", "--listen", &address, "--store", store, "--app", crate::APP]);
        let process = Process::spawn(command.env("HANDSTAMP_ADMIN_KEY", KEY));
        process.wait_for_port(port);
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        let server =
            Self { url: format!("http://{address}"), http: http.build()?, _process: process };
        send(server.request(Method::GET, "/readyz")).await?;
        Ok(server)
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url)).bearer_auth(KEY)
    }

    pub async fn send_json(&self, method: Method, path: &str, body: &Value) -> Result<Vec<u8>> {
        send(self.request(method, path).body(body.to_string())).await
    }
}

/// The whole body of a successful reply.
pub async fn send(request: RequestBuilder) -> Result<Vec<u8>> {
    let response = request.send().await?;
    let (status, body) = (response.status(), response.bytes().await?);
    ensure!(status.is_success(), "{status}: {}", String::from_utf8_lossy(&body));
    Ok(body.into())
}
