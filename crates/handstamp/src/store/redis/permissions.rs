//! Which of the commands that the store uses are denied, found by sending each in a harmless form.
//!
//! `ACL DRYRUN` would tell too, but is itself denied to all but administrators.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use redis::Value;
use tokio::time::Instant;

use super::Redis;
use super::dial::Peer;
use super::fault::is_denial;
use crate::error::Result;
use crate::store::Key;
use crate::text::Digest;

/// `KEY` does not exist. Redis checks the ACL first, so another error means "allowed": `HSET`
/// lacks its last value and `XADD` a valid id, so as to write nothing. An ACL may name each kind
/// of key apart. `INFO` and `TIME` are needed to get this far.
const TRIALS: [&str; 23] = [
    "scan 0 COUNT 1",
    "hmget KEY a",
    "hscan KEY 0",
    "hkeys KEY",
    "hset KEY a b c",
    "hdel KEY a",
    "exists KEY",
    "del KEY",
    "pexpireat KEY 1",
    "persist KEY",
    "eval return 0",
    "evalsha 0000000000000000000000000000000000000000 0",
    "script|load return",
    "hmget STATUS a",
    "hset STATUS a b c",
    "hmget ATTEMPTS a",
    "hset ATTEMPTS a b c",
    "xadd EVENTS NOMKSTREAM invalid a b",
    "xrange EVENTS - + COUNT 1",
    "xrevrange EVENTS + - COUNT 1",
    "xinfo|stream EVENTS",
    "wait 0 1",
    "publish CHANNEL ping",
];
const CLUSTER_TRIALS: [&str; 2] = ["asking", "cluster|nodes"];
/// Last, since the connection takes no other command afterwards.
const SUBSCRIBE: &str = "subscribe CHANNEL";

impl Redis {
    pub(super) async fn denied(&self, deadline: Instant) -> Result<BTreeSet<&'static str>> {
        let key = self.names.key(Key::Account(Digest::random()?));
        let attempts = self.names.key(Key::Attempts(Digest::random()?));
        let channel = self.names.holder(self.calls.handle);
        let on_cluster = CLUSTER_TRIALS.into_iter().filter(|_| self.layout.is_cluster());
        let trials: Vec<_> = TRIALS.into_iter().chain(on_cluster).chain([SUBSCRIBE]).collect();
        let mut questions = redis::pipe();
        for trial in &trials {
            questions.add_command(redis::Cmd::new());
            for word in trial.split([' ', '|']) {
                match word {
                    "KEY" => questions.arg(&key),
                    "STATUS" => questions.arg(self.names.key(Key::Status)),
                    "ATTEMPTS" => questions.arg(&attempts),
                    "EVENTS" => questions.arg(&self.names.events),
                    "CHANNEL" => questions.arg(&channel),
                    word => questions.arg(word),
                };
            }
        }
        let (dialer, questions) = (&self.layout.around.dialer, &questions);
        let asked = self.layout.links(deadline).await?.into_iter().map(async |(node, _)| {
            Peer::new(node.state.address.clone()).ask(dialer, questions, 3 * dialer.patience).await
        });
        let answers = try_join_all(asked).await?;
        let tried = answers.iter().flat_map(|replies| trials.iter().zip(replies));
        Ok(tried
            .filter(|(_, reply)| matches!(reply, Value::ServerError(error) if is_denial(error)))
            .filter_map(|(trial, _)| trial.split(' ').next())
            .collect())
    }
}
