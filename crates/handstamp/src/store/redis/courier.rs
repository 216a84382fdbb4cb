//! The first try of every check and commit.
//!
//! Those that wait at the same moment travel together: one pipeline to each primary, and one
//! script call for many commits. Nothing waits for company. Whatever does not get a plain answer
//! goes back to its caller, who [sends](super::layout::Layout::send) it alone.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use redis::{Pipeline, Value};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout, timeout_at};

use super::calls::{Calls, Read};
use super::fault::Fault;
use super::node::{Link, Node};
use crate::store::Commit;

/// Larger trips save little more, and leave Redis and the application waiting for each other.
const MAX_JOBS: usize = 8;
/// Redis serves nobody else during a script. This many fields take it about half a millisecond.
const MAX_FIELDS_A_CALL: usize = 192;

pub(super) struct Courier(mpsc::UnboundedSender<(Errand, Caller)>);

pub(super) enum Errand {
    Read(Read),
    Commit(Arc<Commit>),
}

/// Dropping it is what sends an errand back.
type Caller = oneshot::Sender<Value>;

/// What goes to one primary.
struct Trip {
    node: Arc<Node>,
    link: Arc<Link>,
    commands: Pipeline,
    /// In step with the first commands.
    readers: Vec<Caller>,
    commits: Vec<Parcel>,
}

struct Parcel {
    key: Vec<u8>,
    commit: Arc<Commit>,
    caller: Caller,
}

impl Courier {
    /// With the task that serves it.
    pub(super) fn new(calls: Arc<Calls>) -> (Self, impl Future<Output = ()>) {
        // Each caller has one errand at a time, so the callers bound the queue.
        let (jobs, queue) = mpsc::unbounded_channel();
        (Self(jobs), run(calls, queue))
    }

    /// `None` if the caller must send it. It may have been carried out all the same.
    pub(super) fn try_once(
        &self,
        errand: Errand,
        deadline: Instant,
    ) -> impl Future<Output = Result<Option<Value>, Fault>> + use<> {
        let (caller, answer) = oneshot::channel();
        let _ = self.0.send((errand, caller));
        timeout_at(deadline, answer)
            .map(|answer| answer.map(Result::ok).map_err(|_| Fault::TIMEOUT))
    }
}

async fn run(calls: Arc<Calls>, mut queue: mpsc::UnboundedReceiver<(Errand, Caller)>) {
    let (mut jobs, mut under_way) = (Vec::new(), FuturesUnordered::new());
    loop {
        tokio::select! {
            biased;
            Some(()) = under_way.next() => {}
            received = queue.recv_many(&mut jobs, MAX_JOBS) => {
                if received == 0 {
                    return;
                }
                let mut trips = Vec::new();
                for (errand, caller) in jobs.drain(..).filter(|(_, caller)| !caller.is_closed()) {
                    load(&calls, &mut trips, errand, caller);
                }
                under_way.extend(trips.into_iter().map(|trip| trip.set_out(&calls)));
            }
        }
    }
}

fn load(calls: &Calls, trips: &mut Vec<Trip>, errand: Errand, caller: Caller) -> Option<()> {
    let key = calls.names.key(match &errand {
        Errand::Read(read) => read.key,
        Errand::Commit(commit) => commit.key,
    });
    let node = calls.layout.owner(&key).ok()?;
    let trip = match trips.iter().position(|trip| Arc::ptr_eq(&trip.node, &node)) {
        Some(at) => trips.get_mut(at)?,
        None => trips.push_mut(Trip::to(node)?),
    };
    match errand {
        Errand::Read(read) => {
            trip.commands.add_command(calls.read(&key, read));
            trip.readers.push(caller);
        }
        // It needs the connection that waits for replicas.
        Errand::Commit(commit) if commit.plan.revokes && trip.node.has_replica() => return None,
        Errand::Commit(commit) => trip.commits.push(Parcel { key, commit, caller }),
    }
    Some(())
}

impl Trip {
    fn to(node: Arc<Node>) -> Option<Self> {
        let (link, commands) = (node.link().ok()?, Pipeline::new());
        Some(Self { node, link, commands, readers: Vec::new(), commits: Vec::new() })
    }

    fn set_out(self, calls: &Calls) -> impl Future<Output = ()> + use<> {
        let Self { node, link, mut commands, readers, mut commits } = self;
        // A script's keys must share a slot on Cluster.
        let max_fields = if calls.layout.is_cluster() { 0 } else { MAX_FIELDS_A_CALL };
        // A full Redis refuses a whole call in which one commit grows.
        commits.sort_by_key(|parcel| parcel.commit.plan.grows);
        let mut writers = Vec::new();
        while !commits.is_empty() {
            let together = commits.drain(..company(&commits, max_fields));
            let parts = together.as_slice().iter().map(|it| (it.key.as_slice(), &*it.commit));
            commands.add_command(calls.commit(parts, &node));
            writers.push(together.map(|parcel| parcel.caller).collect());
        }
        deliver(link, commands, (readers, writers), calls.layout.around.dialer.patience)
    }
}

/// How many of the first commits share a call: at least one.
fn company(commits: &[Parcel], max_fields: usize) -> usize {
    let (mut fields, grows) = (0, commits.first().map(|first| first.commit.plan.grows));
    let fits = |parcel: &&Parcel| {
        let plan = &parcel.commit.plan;
        let kibibytes = plan.writes.values().flatten().map(|value| value.len() / 1024);
        fields += plan.guards.len() + plan.writes.len() + kibibytes.sum::<usize>();
        fields <= max_fields && Some(plan.grows) == grows
    };
    commits.iter().take_while(fits).count().max(1)
}

async fn deliver(
    link: Arc<Link>,
    commands: Pipeline,
    (readers, writers): (Vec<Caller>, Vec<Vec<Caller>>),
    patience: Duration,
) {
    if commands.is_empty() {
        return;
    }
    let mut connection = link.connection.clone();
    let asked = connection.send_packed_commands(&commands, 0, commands.len());
    let mut replies = match timeout(patience, asked).await {
        Ok(Ok(replies)) => replies.into_iter(),
        Ok(Err(_)) => return link.give_up(),
        Err(_) => return,
    };
    for (caller, reply) in readers.into_iter().zip(&mut replies) {
        if matches!(reply, Value::Array(_)) {
            let _ = caller.send(reply);
        }
    }
    for (callers, reply) in writers.into_iter().zip(replies) {
        let Value::Array(outcomes) = reply else { continue };
        for (caller, outcome) in callers.into_iter().zip(outcomes) {
            let _ = caller.send(outcome);
        }
    }
}
