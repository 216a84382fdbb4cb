//! Messages between handles: recalls, their answers, and wake-ups for watchers.
//!
//! They only make things fast. A lost message costs a writer one lease's wait.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use tokio::sync::watch;
use tokio::time::{Instant, interval, sleep};

use super::fault::{Fault, within};
use super::layout::Layout;
use super::names::Names;
use super::node::Link;
use crate::text::HandleId;

const PING_EVERY: Duration = Duration::from_millis(500);
const SILENCE: Duration = Duration::from_secs(2);

pub(super) struct Subscriber {
    pub(super) layout: Arc<Layout>,
    pub(super) names: Names,
    pub(super) handle: HandleId,
    /// Set once it is known whether messages get through.
    pub(super) tried: watch::Sender<bool>,
}

impl Subscriber {
    pub(super) async fn run(self) {
        let mut denied = false;
        loop {
            // Any primary will do: a cluster passes messages on to all its nodes.
            let primaries = self.layout.primaries().unwrap_or_default().into_iter();
            let mut linked =
                primaries.filter_map(|node| Some((node.state.address.clone(), node.link().ok()?)));
            let Some((address, link)) = linked.next() else {
                drop(linked);
                sleep(Duration::from_millis(5)).await;
                continue;
            };
            drop(linked);
            let Err(fault) = self.listen(&address, link).await;
            self.layout.around.inbox.listening(false);
            self.tried.send_replace(true);
            if fault.is_lasting() && !std::mem::replace(&mut denied, true) {
                tracing::warn!(%fault, "without pub/sub, every check goes to Redis");
            }
            sleep(Duration::from_millis(if fault.is_lasting() { 30_000 } else { 50 })).await;
        }
    }

    async fn listen(
        &self,
        address: &super::url::Address,
        link: Arc<Link>,
    ) -> Result<std::convert::Infallible, Fault> {
        let (around, own) = (&self.layout.around, self.names.holder(self.handle));
        let patience = around.dialer.patience;
        let mut pubsub =
            within(2 * patience, around.dialer.client(address)?.get_async_pubsub()).await?;
        within(patience, pubsub.subscribe(&[&own, &self.names.watchers])).await?;
        let ping = redis::Cmd::publish(&own, "ping");
        // Answered, this once, to learn whether publishing is allowed.
        link.ask::<i64>(&ping, Instant::now() + patience).await?;
        around.inbox.listening(true);
        self.tried.send_replace(true);

        let (mut messages, mut ticks) = (pubsub.into_on_message(), interval(PING_EVERY));
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut heard = Instant::now();
        loop {
            let outgoing = tokio::select! {
                biased;
                message = messages.next() => {
                    let message = message.ok_or(Fault::passing("the subscription was closed"))?;
                    heard = Instant::now();
                    self.hear(message.get_payload_bytes())
                }
                _ = ticks.tick() => {
                    let current = |node: &Arc<super::node::Node>| node.link().is_ok_and(|now| Arc::ptr_eq(&now, &link));
                    if heard.elapsed() > SILENCE || !self.layout.primaries().is_ok_and(|all| all.iter().any(current)) {
                        return Err(Fault::passing("the subscription is silent or on a former primary"));
                    }
                    Some(ping.clone())
                }
            };
            if let Some(mut message) = outgoing {
                let mut connection = link.connection.clone();
                within(patience, connection.send_packed_command(message.set_no_response(true)))
                    .await?;
            }
        }
    }

    /// Gives the answer to publish, if the message needs one.
    fn hear(&self, message: &[u8]) -> Option<redis::Cmd> {
        let inbox = &self.layout.around.inbox;
        let words: Vec<&str> = str::from_utf8(message).ok()?.split(' ').collect();
        match words[..] {
            ["recall", key, writer, sequence] => {
                inbox.recalled(self.names.account(key.as_bytes())?);
                let channel = self.names.holder(HandleId::parse(writer.as_bytes())?);
                let answer = format!("released {} {sequence}", self.handle);
                return Some(redis::Cmd::publish(channel, answer));
            }
            ["released", holder, sequence] => {
                inbox.released(HandleId::parse(holder.as_bytes())?, sequence.parse().ok()?);
            }
            ["ended", ref keys @ ..] => {
                let accounts = keys.iter().filter_map(|key| self.names.account(key.as_bytes()));
                accounts.for_each(|account| inbox.woken(account));
            }
            _ => {}
        }
        None
    }
}
