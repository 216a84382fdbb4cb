//! Asking the sentinels which node is the primary.
//!
//! The one that leads a failover names the new primary before it publishes `+switch-master`, so
//! asking all of them often is at least as quick as subscribing, and needs no pub/sub.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::join_all;

use super::dial::{Dialer, Peer};
use super::fault::{Fault, reply};
use super::url::Address;

pub(super) struct Sentinels {
    peers: Vec<Peer>,
    name: String,
    dialer: Dialer,
}

/// What one sentinel believes.
struct View {
    primary: Address,
    epoch: u64,
    failing_over: bool,
}

impl Sentinels {
    pub(super) fn new(addresses: Vec<Address>, name: String, dialer: Dialer) -> Self {
        Self { peers: addresses.into_iter().map(Peer::new).collect(), name, dialer }
    }

    /// The longest that a question takes.
    pub(super) fn patience(&self) -> Duration {
        self.dialer.patience.min(Duration::from_secs(1)) / 2
    }

    pub(super) async fn primary(&self) -> Result<Address, Fault> {
        let answers = join_all(self.peers.iter().map(|peer| self.ask(peer))).await;
        super::newest(answers, |view| view.epoch).map(|view| view.primary)
    }

    /// Whether no sentinel in reach is replacing this primary or has replaced it.
    pub(super) async fn stand_by(&self, primary: &Address) -> bool {
        let reachable = self.peers.iter().filter(|peer| peer.is_connected());
        let answers = join_all(reachable.map(|peer| self.ask(peer))).await;
        let views: Vec<View> = answers.into_iter().flatten().collect();
        let newest = views.iter().max_by_key(|view| view.epoch);
        newest.is_none_or(|view| view.primary == *primary)
            && !views.iter().any(|view| view.failing_over && view.primary == *primary)
    }

    async fn ask(&self, peer: &Peer) -> Result<View, Fault> {
        let mut questions = redis::pipe();
        // In this order, a new epoch never comes with the old address.
        questions.cmd("SENTINEL").arg("MASTER").arg(&self.name);
        questions.cmd("SENTINEL").arg("GET-MASTER-ADDR-BY-NAME").arg(&self.name);
        let mut replies = peer.ask(&self.dialer, &questions, self.patience()).await?;
        let Some((host, port)) = reply::<Option<(String, u16)>>(replies.pop().unwrap_or_default())?
        else {
            return Err(Fault::lasting("the sentinels know no primary of that name"));
        };
        let state: HashMap<String, String> = reply(replies.pop().unwrap_or_default())?;
        Ok(View {
            primary: Address::Tcp(host, port),
            epoch: state.get("config-epoch").and_then(|epoch| epoch.parse().ok()).unwrap_or(0),
            failing_over: state.get("flags").is_some_and(|flags| flags.contains("failover")),
        })
    }
}
