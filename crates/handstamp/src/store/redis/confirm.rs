//! Revocations that wait for a replica.
//!
//! `WAIT` stalls its connection and vouches only for that connection's writes, so revocations
//! travel in batches on a connection of their own, and checks never queue behind them.

use std::sync::Arc;

use redis::{Cmd, Value};
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::task::AbortOnDropHandle;

use super::dial::Peer;
use super::fault::{Fault, is_denial};
use super::node::Surroundings;
use super::url::Address;
use crate::time::millis;

const MAX_BATCH: usize = 512;

pub(super) struct Confirmer {
    jobs: mpsc::Sender<Job>,
    _task: AbortOnDropHandle<()>,
}

/// Says later whether a replica has the write.
pub(super) struct Confirmation(watch::Receiver<bool>);

struct Job {
    command: Cmd,
    asking: bool,
    done: oneshot::Sender<Result<(Value, Confirmation), Fault>>,
}

impl Confirmer {
    pub(super) fn start(address: Address, around: Arc<Surroundings>) -> Self {
        let (jobs, queue) = mpsc::channel(MAX_BATCH);
        let task = tokio::spawn(run(Peer::new(address), around, queue));
        Self { jobs, _task: AbortOnDropHandle::new(task) }
    }

    pub(super) async fn send(
        &self,
        command: Cmd,
        asking: bool,
    ) -> Result<(Value, Confirmation), Fault> {
        let (done, answer) = oneshot::channel();
        // If the task is gone, so is `done`.
        let _ = self.jobs.send(Job { command, asking, done }).await;
        answer.await.unwrap_or(Err(Fault::UNEXPECTED))
    }
}

impl Confirmation {
    pub(super) async fn given(mut self) -> bool {
        self.0.wait_for(|confirmed| *confirmed).await.is_ok()
    }
}

async fn run(peer: Peer, around: Arc<Surroundings>, mut queue: mpsc::Receiver<Job>) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, MAX_BATCH).await > 0 {
        let (mut commands, mut waiting) = (redis::pipe(), Vec::new());
        for job in batch.drain(..).filter(|job| !job.done.is_closed()) {
            if job.asking {
                commands.cmd("ASKING");
            }
            waiting.push((commands.len(), job.done));
            commands.add_command(job.command);
        }
        if waiting.is_empty() {
            continue;
        }
        let mut replies = peer.ask(&around.dialer, &commands, around.dialer.patience).await;
        let (confirmed, confirmation) = watch::channel(false);
        for (at, done) in waiting {
            let reply = match &mut replies {
                Ok(replies) => replies.get_mut(at).map(std::mem::take).ok_or(Fault::UNEXPECTED),
                Err(fault) => Err(fault.clone()),
            };
            let _ = done.send(reply.map(|reply| (reply, Confirmation(confirmation.clone()))));
        }
        if replies.is_ok() && replica_has_it(&peer, &around).await {
            confirmed.send_replace(true);
        }
    }
}

async fn replica_has_it(peer: &Peer, around: &Surroundings) -> bool {
    let patience = around.dialer.patience;
    let mut wait = redis::pipe();
    // Short enough that the batch that is queuing meanwhile also ends within its deadline.
    wait.cmd("WAIT").arg(1).arg(millis(patience * 2 / 5));
    match peer.ask(&around.dialer, &wait, patience).await.as_deref() {
        Ok([Value::Int(1..)]) => {}
        // Some managed services deny it.
        Ok([Value::ServerError(error)]) if is_denial(error) => {}
        _ => return false,
    }
    // During a commanded failover, the replica that acknowledged may not be the promoted one.
    match &around.sentinels {
        Some(sentinels) => sentinels.stand_by(&peer.address).await,
        None => true,
    }
}
