use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use redis::{Client, Connection, FromRedisValue, RedisResult};
use tempfile::TempDir;

use crate::info::Info;
use crate::port::Port;
use crate::setup::{Kind, SOCKET_FILE, client, spawn, write_config};
use crate::{Options, Process, TlsFiles, lock};

const LOG_LINES: usize = 15;
const REPLY_TIMEOUT: Duration = Duration::from_secs(10);

/// One server: standalone, a node of a topology, or a sentinel. Two are equal if they are the same.
pub struct Redis {
    // First, so that it is dead before its folder and port are given up.
    process: Mutex<Arc<Process>>,
    dir: TempDir,
    port: Port,
    kind: Kind,
    options: Options,
    client: Client,
    spare: Mutex<Option<Connection>>,
}

impl Redis {
    /// Starts a standalone server.
    pub fn start() -> Self {
        Self::with(Options::default())
    }

    /// Starts a standalone server with these options.
    pub fn with(options: Options) -> Self {
        let node = Self::launch(Kind::Data, Port::reserve(), &options, "");
        node.wait_ready();
        node
    }

    /// `redis://127.0.0.1:port`, or `rediss://` under TLS. It holds no credentials.
    pub fn url(&self) -> String {
        format!("{}://{}", self.options.scheme(), self.address())
    }

    /// The port for clients.
    pub fn port(&self) -> u16 {
        self.port.number
    }

    /// The Unix socket.
    #[track_caller]
    pub fn socket_path(&self) -> PathBuf {
        assert!(self.options.unix_socket, "a socket needs Options::unix_socket");
        self.dir.path().join(SOCKET_FILE)
    }

    /// The PEM files that a client needs.
    #[track_caller]
    pub fn tls_files(&self) -> &TlsFiles {
        self.options.tls_files()
    }

    /// Runs a command with all rights, on a connection of its own.
    #[track_caller]
    pub fn query<T: FromRedisValue>(&self, command: &[&str]) -> T {
        match self.try_query(command) {
            Ok(reply) => reply,
            Err(error) => panic!("{command:?} failed on {self:?}: {error}"),
        }
    }

    /// As [`query`](Self::query), but returns the error. It gives up on a silent server after 10 s.
    pub fn try_query<T: FromRedisValue>(&self, command: &[&str]) -> RedisResult<T> {
        redis::Cmd::new().arg(command).query(&mut self.connect()?)
    }

    /// A new connection with all rights, whose reads time out after 10 s.
    #[track_caller]
    pub fn connection(&self) -> Connection {
        match self.connect() {
            Ok(connection) => connection,
            Err(error) => panic!("cannot connect to {self:?}: {error}"),
        }
    }

    /// The keys of database 0, sorted. It uses SCAN, so a test may assert that KEYS never ran.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = BTreeSet::new();
        let mut cursor = "0".to_owned();
        loop {
            let page: Vec<String>;
            (cursor, page) = self.query(&["SCAN", &cursor, "COUNT", "10000"]);
            keys.extend(page);
            if cursor == "0" {
                return keys.into_iter().collect();
            }
        }
    }

    /// How often a command has run, in scripts too. `"script"` includes `"script|load"`. Our own
    /// `INFO` and `AUTH` count as well.
    pub fn calls(&self, command: &str) -> u64 {
        let command = command.to_lowercase().replace(' ', "|");
        let is_wanted = |name: &str| name == command || name.split('|').next() == Some(&command);
        let stats = Info(self.query(&["INFO", "commandstats"]));
        let calls =
            stats.calls().filter(|(name, _)| is_wanted(name) && *name != "config|resetstat");
        calls.map(|(_, calls)| calls).sum()
    }

    /// Whether it is running and takes itself for a primary.
    pub fn is_primary(&self) -> bool {
        self.replication().is_some_and(|info| info.is("role", "master"))
    }

    /// Whether it is neither killed nor frozen.
    pub fn is_running(&self) -> bool {
        self.process().is_running()
    }

    /// The server's log since its last start.
    pub fn output(&self) -> String {
        self.process().output()
    }

    /// Crashes it with SIGKILL.
    pub fn kill(&self) {
        self.process().kill();
    }

    /// Kills it if need be, starts it on the same port and folder, and waits until it has loaded.
    pub fn restart(&self) {
        self.kill();
        *lock(&self.process) = spawn(self.kind, &self.dir);
        self.wait_ready();
    }

    /// Stops it with SIGSTOP: connections stay open and get no answer.
    pub fn freeze(&self) {
        self.process().freeze();
    }

    /// Undoes [`freeze`](Self::freeze).
    pub fn thaw(&self) {
        self.process().thaw();
    }

    /// Does not wait, so that the nodes of a topology can boot side by side.
    pub(crate) fn launch(kind: Kind, port: Port, options: &Options, topology: &str) -> Self {
        let dir = TempDir::with_prefix("handstamp-test-").expect("create a data folder");
        // Written once: Sentinel records roles in this file, and a restart must find them.
        write_config(kind, port.number, &dir, options, topology);
        Self {
            process: Mutex::new(spawn(kind, &dir)),
            client: client(port.number, options),
            options: options.clone(),
            spare: Mutex::default(),
            dir,
            port,
            kind,
        }
    }

    pub(crate) fn wait_ready(&self) {
        self.process().wait_alive(&format!("{self:?} to answer"), || {
            self.info(&["INFO", "persistence"]).is_some_and(|info| !info.is("loading", "1"))
        });
        match self.kind {
            // Valkey runs commands of its own as it boots. A test may have renamed CONFIG.
            Kind::Data => drop(self.try_query::<()>(&["CONFIG", "RESETSTAT"])),
            // This is also how often it redials. The default of a second is longer than our
            // down-after, so a primary could be called down as soon as it had been promoted.
            Kind::Sentinel => self.query(&["SENTINEL", "DEBUG", "PING-PERIOD", "300"]),
        }
    }

    pub(crate) fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port())
    }

    /// Asks only a running node, since a frozen one would stall the poll that wants to know.
    pub(crate) fn poll<T: FromRedisValue>(&self, command: &[&str]) -> Option<T> {
        if !self.is_running() {
            return None;
        }
        let ask = |mut connection: Connection| {
            let reply = redis::Cmd::new().arg(command).query(&mut connection).ok()?;
            // Kept only where a handshake for each poll would starve the servers of CPU.
            if self.options.tls.is_some() {
                *lock(&self.spare) = Some(connection);
            }
            Some(reply)
        };
        let spare = lock(&self.spare).take();
        spare.and_then(ask).or_else(|| ask(self.connect().ok()?))
    }

    pub(crate) fn info(&self, command: &[&str]) -> Option<Info> {
        self.poll(command).map(Info)
    }

    pub(crate) fn replication(&self) -> Option<Info> {
        self.info(&["INFO", "replication"])
    }

    /// Whether both ends agree that this node is an online replica of `primary`.
    pub(crate) fn follows(&self, primary: &Self) -> bool {
        self.replication().is_some_and(|info| {
            info.primary_port() == Some(primary.port()) && info.is("master_link_status", "up")
        }) && primary.replication().is_some_and(|info| info.has_online_replica(self.port()))
    }

    fn process(&self) -> Arc<Process> {
        Arc::clone(&lock(&self.process))
    }

    fn connect(&self) -> RedisResult<Connection> {
        let connection = self.client.get_connection_with_timeout(REPLY_TIMEOUT)?;
        connection.set_read_timeout(Some(REPLY_TIMEOUT))?;
        Ok(connection)
    }
}

impl Drop for Redis {
    /// The log is about to be deleted, and often tells why the test failed.
    fn drop(&mut self) {
        if std::thread::panicking() {
            let output = self.output();
            let lines: Vec<_> = output.lines().collect();
            let tail = &lines[lines.len().saturating_sub(LOG_LINES)..];
            eprintln!("The log of {self:?} ends with:\n{}", tail.join("\n"));
        }
    }
}

impl PartialEq for Redis {
    fn eq(&self, other: &Self) -> bool {
        self.port() == other.port()
    }
}

impl fmt::Debug for Redis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Redis({})", self.address())
    }
}

/// `host:port,host:port`, as the URL of a topology lists them.
pub(crate) fn addresses(nodes: &[Redis]) -> String {
    nodes.iter().map(Redis::address).collect::<Vec<_>>().join(",")
}
