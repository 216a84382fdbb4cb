use std::collections::HashMap;

use crate::node::addresses;
use crate::options::{ADMIN, ADMIN_PASSWORD, quoted};
use crate::port::Port;
use crate::setup::Kind;
use crate::wait::{PATIENCE, wait_for, wait_until};
use crate::{Options, Redis, TlsFiles};

const NAME: &str = "main";

/// What a sentinel knows about one instance.
type Report = HashMap<String, String>;

/// One primary, two replicas and three sentinels, which call a node down after 750 ms.
#[derive(Debug)]
pub struct Sentinel {
    // First, so that they are dead before they could react to the death of the nodes.
    sentinels: Vec<Redis>,
    nodes: Vec<Redis>,
    options: Options,
}

impl Sentinel {
    /// Starts it, and returns when it is ready to fail over.
    pub fn start() -> Self {
        Self::with(Options::default())
    }

    /// As [`start`](Self::start), with these options.
    pub fn with(options: Options) -> Self {
        let nodes = start_nodes(&options);
        let sentinels = start_sentinels(&options, &nodes);
        let this = Self { sentinels, nodes, options };
        this.wait_healthy();
        this
    }

    /// `redis+sentinel://host:port,host:port,host:port/name`, or `rediss+sentinel://` under TLS.
    pub fn url(&self) -> String {
        format!("{}+sentinel://{}/{NAME}", self.options.scheme(), addresses(&self.sentinels))
    }

    /// The name under which the sentinels know the primary.
    pub fn name(&self) -> &'static str {
        NAME
    }

    /// The PEM files that a client needs.
    #[track_caller]
    pub fn tls_files(&self) -> &TlsFiles {
        self.options.tls_files()
    }

    /// The three data nodes, whatever their roles are now.
    pub fn nodes(&self) -> &[Redis] {
        &self.nodes
    }

    /// The three sentinels, in the order of the URL.
    pub fn sentinels(&self) -> &[Redis] {
        &self.sentinels
    }

    /// The node that all running sentinels name. Just after a crash, that is still the dead one.
    #[track_caller]
    pub fn primary(&self) -> &Redis {
        wait_for("the sentinels to agree on a primary", PATIENCE, || self.announced())
    }

    /// Orders a failover, and returns the new primary once all running sentinels name it.
    ///
    /// As in production, the old primary goes on taking writes for about ten seconds.
    #[track_caller]
    pub fn failover(&self) -> &Redis {
        let old = self.primary();
        let leader = running(&self.sentinels).next().expect("a running sentinel");
        wait_until("a sentinel to promote a replica", PATIENCE, || {
            let named = self.named_by(leader);
            if named == Some(old) {
                // Refused while one is under way or no replica is fit, and it may be aborted.
                let _ = leader.try_query::<()>(&["SENTINEL", "FAILOVER", NAME]);
            }
            named.is_some_and(|node| node != old)
        });
        self.wait_for_new_primary(old.port())
    }

    /// Waits until all running sentinels name a primary on another port, and returns it.
    #[track_caller]
    pub fn wait_for_new_primary(&self, old_port: u16) -> &Redis {
        wait_for("the sentinels to announce a new primary", PATIENCE, || {
            self.announced().filter(|node| node.port() != old_port)
        })
    }

    /// Waits until there is one primary, every other node is its online replica, and the sentinels
    /// see all that and each other. Killed and frozen servers are left out.
    #[track_caller]
    pub fn wait_healthy(&self) {
        wait_until("Sentinel to be healthy", PATIENCE, || {
            self.announced().is_some_and(|primary| {
                primary.is_primary()
                    && running(&self.nodes).all(|node| node == primary || node.follows(primary))
                    && running(&self.sentinels).all(|one| self.sees_all(one, primary).is_some())
            })
        });
    }

    fn announced(&self) -> Option<&Redis> {
        let mut named = running(&self.sentinels).map(|sentinel| self.named_by(sentinel));
        let first = named.next()??;
        named.all(|node| node == Some(first)).then_some(first)
    }

    fn named_by(&self, sentinel: &Redis) -> Option<&Redis> {
        let (_, port): (String, u16) =
            sentinel.poll(&["SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME])?;
        self.nodes.iter().find(|node| node.port() == port)
    }

    fn sees_all(&self, sentinel: &Redis, primary: &Redis) -> Option<()> {
        let mut reports: Vec<Report> = vec![sentinel.poll(&["SENTINEL", "MASTER", NAME])?];
        for list in ["REPLICAS", "SENTINELS"] {
            reports.extend(sentinel.poll::<Vec<Report>>(&["SENTINEL", list, NAME])?);
        }
        let sees = |node: &Redis, role: &str| {
            let port = node.port().to_string();
            reports.iter().find(|report| {
                // Valkey leaves `master_down` on a peer long after the failover.
                let flags = report["flags"].replace(",master_down", "");
                // Any other flag is a fault, such as `disconnected`, or a failover in progress.
                report["port"] == port && flags == role
            })
        };
        sees(primary, "master")?;
        for replica in running(&self.nodes).filter(|node| *node != primary) {
            // A sentinel promotes only a replica whose INFO it has read.
            sees(replica, "slave").filter(|report| !report["runid"].is_empty())?;
        }
        for peer in running(&self.sentinels).filter(|peer| *peer != sentinel) {
            sees(peer, "sentinel")?;
        }
        Some(())
    }
}

fn running(nodes: &[Redis]) -> impl Iterator<Item = &Redis> {
    nodes.iter().filter(|node| node.is_running())
}

fn start_nodes(options: &Options) -> Vec<Redis> {
    let mut nodes = vec![Redis::with(options.clone())];
    let config = format!("replicaof 127.0.0.1 {}", nodes[0].port());
    nodes.extend((0..2).map(|_| Redis::launch(Kind::Data, Port::reserve(), options, &config)));
    for replica in &nodes[1..] {
        replica.wait_ready();
        wait_until("a replica to come online", PATIENCE, || replica.follows(&nodes[0]));
    }
    nodes
}

/// Tells each sentinel about the replicas and its peers, since discovery takes seconds.
fn start_sentinels(options: &Options, nodes: &[Redis]) -> Vec<Redis> {
    let mut shared = format!(
        "sentinel monitor {NAME} 127.0.0.1 {} 2\n\
         sentinel down-after-milliseconds {NAME} 750\n\
         sentinel failover-timeout {NAME} 3000\n\
         sentinel parallel-syncs {NAME} 2\n\
         sentinel auth-user {NAME} {ADMIN}\n\
         sentinel auth-pass {NAME} {ADMIN_PASSWORD}\n",
        nodes[0].port()
    );
    for replica in &nodes[1..] {
        shared += &format!("sentinel known-replica {NAME} 127.0.0.1 {}\n", replica.port());
    }
    if let Some(password) = &options.sentinel_password {
        shared += &format!("requirepass {}\n", quoted(password));
    }

    let ports = [Port::reserve(), Port::reserve(), Port::reserve()];
    let numbers = ports.each_ref().map(|port| port.number);
    let sentinels = ports.map(|port| {
        // An id is any 40 characters, so the padded port will do.
        let mut config = format!("{shared}sentinel myid {:040}\n", port.number);
        for peer in numbers.iter().filter(|&&peer| peer != port.number) {
            config += &format!("sentinel known-sentinel {NAME} 127.0.0.1 {peer} {peer:040}\n");
        }
        Redis::launch(Kind::Sentinel, port, options, &config)
    });
    sentinels.iter().for_each(Redis::wait_ready);
    sentinels.into()
}
