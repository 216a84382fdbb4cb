//! A real proxy, run on its shipped file with only the ports changed, before an echoing backend.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::{fs, thread};

use tempfile::TempDir;
use testkit::{Process, free_port, wait_until};

use crate::support::{Call, Launch, PATIENCE, Server};

#[derive(Clone, Copy, PartialEq)]
pub enum Proxy {
    Nginx,
    Caddy,
    Traefik,
}

pub struct Site {
    pub server: Server,
    pub port: u16,
    _proxy: Process,
    _folder: TempDir,
}

impl Site {
    pub fn start(proxy: Proxy, launch: Launch) -> Self {
        let server = launch.config(shipped("handstamp.toml")).start();
        let (port, folder) = (free_port(), TempDir::new().unwrap());
        let file = shipped(proxy.file_name())
            .replace(":7600", &format!(":{}", server.launch.port))
            .replace(":3000", &format!(":{}", start_backend()))
            .replace(":8080", &format!(":{port}"));
        fs::write(folder.path().join(proxy.file_name()), file).unwrap();
        let process = Process::spawn(proxy.command(&folder, port).current_dir(&folder));
        process.wait_for_port(port);
        // Traefik listens before it has read its routes.
        wait_until("the routes", PATIENCE, || Call::to(port, "GET /login").send().status == 200);
        Self { server, port, _proxy: process, _folder: folder }
    }

    pub fn call(&self, line: &str) -> Call {
        Call::to(self.port, line)
    }
}

impl Proxy {
    fn file_name(self) -> &'static str {
        match self {
            Self::Nginx => "nginx.conf",
            Self::Caddy => "Caddyfile",
            Self::Traefik => "traefik-dynamic.yml",
        }
    }

    /// One process, with no admin endpoint, that writes only in `folder` and calls nobody.
    fn command(self, folder: &TempDir, port: u16) -> Command {
        let (program, main, arguments) = match self {
            Self::Nginx => ("nginx", NGINX_MAIN, "-p . -c main -e stderr".into()),
            Self::Caddy => ("caddy", CADDY_MAIN, "run --adapter caddyfile --config main".into()),
            Self::Traefik => ("traefik", "", format!("{TRAEFIK_FLAGS}=127.0.0.1:{port}")),
        };
        let probe = Command::new(program).arg("-h").output();
        assert!(probe.is_ok(), "{program} is not on PATH: `./test rust` installs and finds it");
        fs::write(folder.path().join("main"), main).unwrap();
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).env_clear().env("HOME", folder.path());
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command
    }
}

// Without `user`, conda-forge's nginx wants a group `nobody` when run as root. Debian has none.
const NGINX_MAIN: &str = "user root; daemon off; master_process off; pid pid; events {}
    http { access_log off; client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
           uwsgi_temp_path tmp; scgi_temp_path tmp; include nginx.conf; }";
const CADDY_MAIN: &str = "{\n\tadmin off\n\tpersist_config off\n}\nimport Caddyfile\n";
const TRAEFIK_FLAGS: &str = "--global.checknewversion=false --global.sendanonymoususage=false \
    --providers.file.filename=traefik-dynamic.yml --entrypoints.web.address";

fn shipped(name: &str) -> String {
    fs::read_to_string(format!("{}/../../deploy/proxies/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn start_backend() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            thread::spawn(move || echo(&stream));
        }
    });
    port
}

/// Answers with the request, its head in lower case.
fn echo(mut stream: &TcpStream) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let mut text: String = lines.map(|line| line.to_lowercase() + "\n").collect();
    let length = text.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_string(&mut text)?;
    let head = format!("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}", text.len());
    stream.write_all(format!("{head}\r\n\r\n{text}").as_bytes())
}
