//! One primary: its connection, kept open and watched.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use redis::aio::MultiplexedConnection;
use redis::{Pipeline, Value};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use super::clock::Clock;
use super::confirm::Confirmer;
use super::dial::Dialer;
use super::fault::{Fault, reply, within};
use super::info::Info;
use super::scripts;
use super::sentinel::Sentinels;
use super::url::Address;
use crate::store::{Inbox, LEASE};

const PROBE_EVERY: Duration = Duration::from_millis(500);
const REDIAL_AFTER: Duration = Duration::from_millis(100);
/// A replica that was here this recently may be promoted without the latest writes.
const REPLICA_MEMORY: Duration = Duration::from_secs(15);

/// What all of a store's nodes share.
pub(super) struct Surroundings {
    pub(super) dialer: Dialer,
    pub(super) inbox: Arc<dyn Inbox>,
    pub(super) sentinels: Option<Sentinels>,
    /// Asks for a new look at which nodes are primaries.
    pub(super) relocate: Notify,
}

pub(super) struct Node {
    pub(super) state: Arc<NodeState>,
    _keeper: AbortOnDropHandle<()>,
}

pub(super) struct NodeState {
    pub(super) address: Address,
    pub(super) clock: Clock,
    link: RwLock<Result<Arc<Link>, Outage>>,
    replica_seen: Mutex<Option<Instant>>,
    /// When any lease that this primary does not know of has run out.
    pub(super) settled_at: Mutex<Option<Instant>>,
}

/// A connection to a node that has said it is a primary.
pub(super) struct Link {
    pub(super) connection: MultiplexedConnection,
    /// The same until the server restarts or is promoted.
    pub(super) identity: String,
    /// It goes with the link, since the same address may come to lead to another server.
    pub(super) confirmer: Confirmer,
    broken: Notify,
}

#[derive(Clone)]
pub(super) struct Outage {
    pub(super) fault: Fault,
    pub(super) since: Instant,
}

impl Outage {
    pub(super) fn starting() -> Self {
        Self { fault: Fault::TIMEOUT, since: Instant::now() }
    }
}

impl Node {
    /// `succeeds` says that the node takes over from another.
    pub(super) fn start(address: Address, around: &Arc<Surroundings>, succeeds: bool) -> Self {
        let state = Arc::new(NodeState {
            address,
            clock: Clock::new(),
            link: RwLock::new(Err(Outage::starting())),
            replica_seen: Mutex::new(None),
            settled_at: Mutex::new(None),
        });
        let keeper = tokio::spawn(keep(state.clone(), around.clone(), succeeds));
        Self { state, _keeper: AbortOnDropHandle::new(keeper) }
    }

    pub(super) fn link(&self) -> Result<Arc<Link>, Outage> {
        self.state.link.read().clone()
    }

    pub(super) fn has_replica(&self) -> bool {
        self.state.replica_seen.lock().is_some()
    }
}

impl Link {
    pub(super) fn give_up(&self) {
        self.broken.notify_one();
    }
}

/// Dropping a link also drops all that is queued on it, which bounds memory while Redis stalls.
async fn keep(node: Arc<NodeState>, around: Arc<Surroundings>, succeeds: bool) {
    let mut known = succeeds.then(String::new);
    let mut reported = false;
    loop {
        let fault = match open(&node, &around, known.as_deref()).await {
            Ok((link, promotion)) => {
                tracing::info!(node = %node.address, "connected to Redis");
                (known, reported) = (Some(link.identity.clone()), false);
                *node.link.write() = Ok(link.clone());
                let fault = watch(&node, &link, &promotion, around.dialer.patience).await;
                *node.link.write() = Err(Outage { fault: fault.clone(), since: Instant::now() });
                // A link that breaks at once must not be redialled in a tight loop.
                sleep(Duration::from_millis(2)).await;
                fault
            }
            Err(fault) => {
                if let Err(outage) = &mut *node.link.write() {
                    outage.fault = fault.clone();
                }
                around.relocate.notify_one();
                sleep(REDIAL_AFTER).await;
                fault
            }
        };
        around.relocate.notify_one();
        if !std::mem::replace(&mut reported, true) {
            tracing::warn!(node = %node.address, %fault, "no connection to Redis");
        }
    }
}

async fn open(
    node: &NodeState,
    around: &Arc<Surroundings>,
    known: Option<&str>,
) -> Result<(Arc<Link>, String), Fault> {
    let connection = around.dialer.connect(&node.address).await?;
    let mut greeting = questions("default");
    for script in scripts::all() {
        greeting.cmd("SCRIPT").arg("LOAD").arg(&script.source);
    }
    let info = probe(node, &connection, &greeting, around.dialer.patience).await?;
    let major = info.get("redis_version").split('.').next().and_then(|major| major.parse().ok());
    if major.is_some_and(|major: u32| major < 7) {
        return Err(Fault::lasting("Redis 7.0 or later is needed"));
    }
    let identity = format!("{:.8}{:.8}", info.get("run_id"), info.promotion());
    // A new handle cannot tell how long ago a promotion was.
    if known.map_or(!info.promotion().is_empty(), |known| known != identity) {
        around.inbox.primary_changed();
        *node.settled_at.lock() = Some(Instant::now() + LEASE);
    }
    let confirmer = Confirmer::start(node.address.clone(), around.clone());
    let link = Link { connection, identity, confirmer, broken: Notify::new() };
    Ok((Arc::new(link), info.promotion().to_owned()))
}

/// Returns when the link is of no more use.
async fn watch(node: &NodeState, link: &Link, promotion: &str, patience: Duration) -> Fault {
    let questions = questions("replication");
    let probing = async {
        loop {
            sleep(PROBE_EVERY).await;
            match probe(node, &link.connection, &questions, patience).await {
                Ok(info) if info.promotion() == promotion => {}
                Ok(_) => return Fault::passing("Redis's primary has changed"),
                Err(fault) => return fault,
            }
        }
    };
    tokio::select! {
        fault = probing => fault,
        () = link.broken.notified() => Fault::passing("the connection to Redis was lost"),
    }
}

fn questions(section: &str) -> Pipeline {
    let mut questions = redis::pipe();
    questions.cmd("INFO").arg(section).cmd("TIME");
    questions
}

async fn probe(
    node: &NodeState,
    connection: &MultiplexedConnection,
    questions: &Pipeline,
    patience: Duration,
) -> Result<Info, Fault> {
    let (sent, mut connection) = (Instant::now(), connection.clone());
    let asked = connection.send_packed_commands(questions, 0, questions.len());
    let mut replies = within(patience, asked).await?.into_iter();
    let info = Info(reply(replies.next().unwrap_or(Value::Nil))?);
    node.clock.follow(reply(replies.next().unwrap_or(Value::Nil))?, sent);
    if info.get("role") == "slave" {
        return Err(Fault::passing("the Redis node is a replica, and a primary is needed"));
    }
    if info.online_replicas() > 0 {
        *node.replica_seen.lock() = Some(Instant::now());
    } else {
        // Only a probe forgets it, or a process that was paused would wake up and skip `WAIT`.
        node.replica_seen.lock().take_if(|seen| seen.elapsed() >= REPLICA_MEMORY);
    }
    Ok(info)
}
