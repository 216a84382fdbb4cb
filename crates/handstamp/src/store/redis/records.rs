//! Reading and changing one record.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use redis::Value;
use tokio::time::{Instant, timeout_at};

use super::calls::Read;
use super::confirm::Confirmation;
use super::courier::Errand;
use super::fault::{Fault, reply};
use super::node::Node;
use super::send::Delivery;
use super::{Redis, scripts};
use crate::account::{Field, Fields};
use crate::store::{Commit, Committed, Key, LEASE, Receipt};
use crate::text::{HandleId, SessionId};
use crate::time::duration;

// What is seldom needed is boxed, so that each call does not carry that state around.
impl Redis {
    pub(super) async fn read_session(
        &self,
        key: Key,
        id: SessionId,
        deadline: Instant,
    ) -> Result<Fields, Fault> {
        match self.run(Read { key, session: id, leased: false }, deadline).await? {
            Value::Array(values) => session(id, values),
            other => unreadable(other),
        }
    }

    pub(super) async fn lease_session(
        &self,
        key: Key,
        id: SessionId,
        deadline: Instant,
    ) -> Result<Option<Fields>, Fault> {
        match self.run(Read { key, session: id, leased: true }, deadline).await? {
            Value::Array(values) => session(id, values).map(Some),
            // Redis takes no writes just now. A plain read may still work.
            _ => Ok(None),
        }
    }

    pub(super) async fn read_heads(&self, key: Key, deadline: Instant) -> Result<Fields, Fault> {
        // For a small record, which is nearly every one, this is cheaper than a script.
        let (key, mut command) = (self.names.key(key), redis::cmd("HSCAN"));
        command.arg(&key).arg(&["0", "MATCH", "[^d]*", "COUNT", "32"]);
        let mut scanned = match self.layout.query(&key, &command, deadline).await? {
            Value::Array(scanned) => scanned,
            other => return unreadable(other),
        };
        if let (Some(Value::Array(pairs)), Some(Value::BulkString(cursor))) =
            (scanned.pop(), scanned.pop())
            && cursor == b"0"
        {
            return heads(pairs);
        }
        match self.layout.query(&key, scripts::HEADS.call(1).arg(1).arg(&key), deadline).await? {
            Value::Array(pairs) => heads(pairs),
            other => Err(refusal(other)),
        }
    }

    pub(super) async fn commit_record(&self, commit: &Arc<Commit>) -> Result<Committed, Fault> {
        let tried = self.courier.try_once(Errand::Commit(commit.clone()), commit.deadline);
        let (outcome, confirmation) = match tried.await? {
            Some(outcome) => (outcome, None),
            None => Box::pin(self.commit_alone(commit)).await?,
        };
        let mut receipt = match committed(outcome)? {
            Committed::Applied(receipt) => receipt,
            conflict => return Ok(conflict),
        };
        if self.layout.is_cluster() {
            Box::pin(self.append_events(&commit.plan.events, commit.deadline)).await;
        }
        if let Some(confirmation) = confirmation {
            let given = Box::pin(timeout_at(commit.deadline, confirmation.given())).await;
            receipt.unconfirmed = given != Ok(true);
        }
        Ok(Committed::Applied(receipt))
    }

    async fn commit_alone(&self, commit: &Commit) -> Result<(Value, Option<Confirmation>), Fault> {
        let key = self.names.key(commit.key);
        let delivery = if commit.plan.revokes { Delivery::Confirmed } else { Delivery::Plain };
        let alone = [(key.as_slice(), commit)];
        let call = |node: &Node| Cow::Owned(self.calls.commit(alone.into_iter(), node));
        let answer = self.layout.send(&key, call, delivery, commit.deadline).await?;
        match answer.value {
            Value::Array(mut outcomes) => {
                Ok((outcomes.pop().ok_or(Fault::UNEXPECTED)?, answer.confirmation))
            }
            other => Err(refusal(other)),
        }
    }

    async fn run(&self, read: Read, deadline: Instant) -> Result<Value, Fault> {
        match self.courier.try_once(Errand::Read(read), deadline).await? {
            Some(value) => Ok(value),
            None => {
                let key = self.names.key(read.key);
                Box::pin(self.layout.query(&key, &self.calls.read(&key, read), deadline)).await
            }
        }
    }
}

fn committed(outcome: Value) -> Result<Committed, Fault> {
    let (applied, rest) = match outcome {
        Value::Array(mut values) if !values.is_empty() => (values.remove(0), values),
        applied => (applied, Vec::new()),
    };
    match applied {
        Value::Int(0) => {
            Ok(Committed::Conflict((!rest.is_empty()).then(|| heads(rest)).transpose()?))
        }
        Value::Int(1) => {
            let holder = |(id, left): (String, i64)| {
                Some((HandleId::parse(id.as_bytes())?, Instant::now() + duration(left).min(LEASE)))
            };
            let holders: Vec<(String, i64)> = reply(Value::Array(rest))?;
            let holders = holders.into_iter().filter_map(holder).collect();
            Ok(Committed::Applied(Receipt { holders, unconfirmed: false }))
        }
        other => Err(refusal(other)),
    }
}

fn session(id: SessionId, values: Vec<Value>) -> Result<Fields, Fault> {
    let names = Field::of_session(id);
    if values.len() != names.len() {
        return Err(Fault::UNEXPECTED);
    }
    let mut fields = Fields { values: Vec::with_capacity(names.len()), all_heads: false };
    for (field, value) in names.into_iter().zip(values) {
        match value {
            Value::BulkString(value) => fields.values.push((field, value)),
            Value::Nil => {}
            _ => return Err(Fault::UNEXPECTED),
        }
    }
    Ok(fields)
}

fn heads(pairs: Vec<Value>) -> Result<Fields, Fault> {
    let (mut pairs, mut fields) = (pairs.into_iter(), Fields::absent());
    while let Some(name) = pairs.next() {
        let (Value::BulkString(name), Some(Value::BulkString(value))) = (name, pairs.next()) else {
            return Err(Fault::UNEXPECTED);
        };
        fields.values.push((Field::parse(&name), value));
    }
    Ok(fields)
}

/// A key of another type is a corrupt record, which the next login replaces.
fn unreadable(answer: Value) -> Result<Fields, Fault> {
    match answer {
        Value::ServerError(error) if error.code() == "WRONGTYPE" => Ok(Fields::absent()),
        other => Err(refusal(other)),
    }
}

fn refusal(answer: Value) -> Fault {
    let fault = reply::<Value>(answer).err().unwrap_or(Fault::UNEXPECTED);
    // While Redis refuses writes, every check's renewal comes here.
    static QUIET_UNTIL: Mutex<Option<Instant>> = Mutex::new(None);
    let (now, mut quiet_until) = (Instant::now(), QUIET_UNTIL.lock());
    if quiet_until.is_none_or(|until| until <= now) {
        *quiet_until = Some(now + Duration::from_secs(1));
        tracing::warn!(%fault, "a Redis command failed");
    }
    fault
}
