//! Running the shop: alone, or twice on one Redis behind round-robin nginx.

use std::fs;
use std::process::Command;

use tempfile::TempDir;
use testkit::{Browser, Process, Redis, free_port};

pub fn shop(port: u16, options: &[&str]) -> Process {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shop"));
    command.args(["--port", &port.to_string(), "--store-deadline", "20s"]).args(options);
    let shop = Process::spawn(command);
    shop.wait_for_port(port);
    shop
}

pub struct Site {
    pub port: u16,
    pub instance_ports: [u16; 2],
    instances: Vec<Process>,
    options: &'static [&'static str],
    _nginx: Process,
    redis: Redis,
    files: TempDir,
}

impl Site {
    pub fn start(options: &'static [&'static str]) -> Self {
        let (port, instance_ports) = (free_port(), [free_port(), free_port()]);
        let (redis, files) = (Redis::start(), TempDir::new().unwrap());
        let _nginx = nginx(port, instance_ports, &files);
        let mut site =
            Self { port, instance_ports, instances: vec![], options, _nginx, redis, files };
        site.restart_instances();
        site
    }

    /// Kills both before it starts either.
    pub fn restart_instances(&mut self) {
        self.instances.clear();
        let store = self.redis.url();
        let options = [&["--store", &store, "--trusted-proxies", "1"], self.options].concat();
        self.instances = self.instance_ports.map(|port| shop(port, &options)).into();
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.port)
    }

    /// Whether nginx has had this answer from the instance on this port.
    pub fn served(&self, port: u16, path: &str, status: u16) -> bool {
        let log = fs::read_to_string(self.files.path().join("access.log")).unwrap();
        log.contains(&format!("127.0.0.1:{port} {path} {status}\n"))
    }

    pub fn browser_of(&self, name: &str, password: &str) -> Browser {
        let browser = Browser::start();
        browser.go(&self.url("/login"));
        sign_in(&browser, name, password);
        browser
    }
}

pub fn sign_in(browser: &Browser, name: &str, password: &str) {
    browser.find("[name=name]").fill(name);
    browser.find("[name=password]").fill(password);
    browser.follow("#login");
}

/// `/elsewhere` is a page of nginx's own, for tests that need another site.
fn nginx(port: u16, [first, second]: [u16; 2], files: &TempDir) -> Process {
    // Without `user`, conda-forge's nginx wants a group `nobody` when run as root. Debian has none.
    let config = format!(
        "user root; daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
            uwsgi_temp_path tmp; scgi_temp_path tmp;
            log_format served '$upstream_addr $uri $status';
            access_log access.log served;
            upstream shop {{
                server 127.0.0.1:{first} max_fails=0;
                server 127.0.0.1:{second} max_fails=0;
            }}
            server {{
                listen 127.0.0.1:{port};
                location = /elsewhere {{ default_type text/html; return 200 '<body>'; }}
                location / {{
                    proxy_pass http://shop;
                    proxy_http_version 1.1;
                    proxy_set_header Host $http_host;
                    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
                }}
            }}
        }}"
    );
    fs::write(files.path().join("nginx.conf"), config).unwrap();
    // Debian keeps nginx in a folder that only root has on PATH.
    let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap_or_default());
    let mut command = Command::new("nginx");
    command.env("PATH", path).args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(files.path());
    let nginx = Process::spawn(command);
    nginx.wait_for_port(port);
    nginx
}
