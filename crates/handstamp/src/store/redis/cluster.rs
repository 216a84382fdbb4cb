//! Asking a cluster which primary serves which slots.

use futures_util::future::join_all;
use redis::Value;

use super::dial::{Dialer, Peer};
use super::fault::{Fault, reply};
use super::info::Info;
use super::url::Address;

pub(super) const LAST_SLOT: u16 = 16_383;
/// Several, since a node that was cut off still tells the old story.
const ASKED: usize = 3;

/// Each range's last slot and its primary, in order.
pub(super) type Slots = Vec<(u16, Address)>;

/// No key of ours has a hash tag: an app's name cannot hold braces.
pub(super) fn slot(key: &[u8]) -> u16 {
    crc16::State::<crc16::XMODEM>::calculate(key) & LAST_SLOT
}

pub(super) struct Cluster {
    seeds: Vec<Address>,
    peers: Vec<Peer>,
}

struct View {
    epoch: u64,
    slots: Slots,
    nodes: Vec<Address>,
}

impl Cluster {
    pub(super) fn new(seeds: Vec<Address>) -> Self {
        Self { peers: seeds.iter().cloned().map(Peer::new).collect(), seeds }
    }

    pub(super) async fn slots(&mut self, dialer: &Dialer) -> Result<Slots, Fault> {
        fastrand::shuffle(&mut self.peers);
        // Those that answered last time come first.
        self.peers.sort_by_key(|peer| !peer.is_connected());
        let answers = join_all(self.peers.iter().take(ASKED).map(|peer| ask(peer, dialer))).await;
        let view = super::newest(answers, |view| view.epoch)?;
        self.peers.retain(|peer| {
            view.nodes.contains(&peer.address) || self.seeds.contains(&peer.address)
        });
        for address in view.nodes {
            if self.peers.iter().all(|peer| peer.address != address) {
                self.peers.push(Peer::new(address));
            }
        }
        Ok(view.slots)
    }
}

async fn ask(peer: &Peer, dialer: &Dialer) -> Result<View, Fault> {
    let mut questions = redis::pipe();
    questions.cmd("CLUSTER").arg("INFO").cmd("CLUSTER").arg("SLOTS");
    let mut replies = peer.ask(dialer, &questions, dialer.patience / 2).await?;
    if let Some(Value::ServerError(error)) = replies.last()
        && error.details().is_some_and(|text| text.contains("cluster support disabled"))
    {
        return Err(Fault::lasting("the server is not part of a cluster: use redis://"));
    }
    let ranges: Vec<Vec<Value>> = reply(replies.pop().unwrap_or_default())?;
    let info = Info(reply(replies.pop().unwrap_or_default())?);
    let epoch = info.number("cluster_current_epoch");
    let mut view = View { epoch, slots: Vec::new(), nodes: Vec::new() };
    for range in &ranges {
        let [_, Value::Int(last), nodes @ ..] = range.as_slice() else {
            return Err(Fault::UNEXPECTED);
        };
        let nodes: Vec<_> = nodes.iter().map_while(|node| address(node, &peer.address)).collect();
        let range = u16::try_from(*last).ok().zip(nodes.first().cloned());
        view.slots.push(range.ok_or(Fault::UNEXPECTED)?);
        view.nodes.extend(nodes);
    }
    if view.slots.is_empty() {
        return Err(Fault::passing("the cluster serves no slots yet"));
    }
    view.slots.sort();
    view.nodes.sort();
    view.nodes.dedup();
    Ok(view)
}

fn address(node: &Value, asked: &Address) -> Option<Address> {
    let [host, Value::Int(port), ..] = node.as_sequence()? else { return None };
    let host: Option<String> = reply(host.clone()).ok()?;
    Some(asked.beside(&host.unwrap_or_default(), u16::try_from(*port).ok()?))
}
