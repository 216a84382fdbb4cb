//! Reading and changing one record.

use std::borrow::Cow;

use redis::{Cmd, RedisWrite, Value};
use tokio::time::Instant;

use super::fault::{Fault, reply};
use super::node::Node;
use super::send::Delivery;
use super::{Redis, scripts, subscriber};
use crate::account::{Expiry, Field, Fields};
use crate::store::{Commit, Committed, Key, LEASE, Lane, Receipt, Scope};
use crate::text::{AccountId, HandleId, SessionId};
use crate::time::{duration, millis};

impl Redis {
    pub(super) async fn read_record(
        &self,
        key: Key,
        scope: Scope,
        deadline: Instant,
    ) -> Result<Fields, Fault> {
        let (key, mut command) = (self.names.key(key), Cmd::with_capacity(8, 160));
        match scope {
            Scope::Session(id) => {
                name_fields(command.arg("HMGET").arg(&key), &Field::of_session(id))
            }
            // For a small record, which is nearly every one, this is cheaper than a script.
            Scope::Heads => {
                command.arg("HSCAN").arg(&key).arg(&["0", "MATCH", "[^d]*", "COUNT", "32"]);
            }
        }
        match (self.layout.query(&key, &command, deadline).await?, scope) {
            (Value::ServerError(error), _) if error.code() == "WRONGTYPE" => Ok(Fields::absent()),
            (Value::Array(values), Scope::Session(id)) => session(id, values),
            (Value::Array(mut scanned), Scope::Heads) => match (scanned.pop(), scanned.pop()) {
                (Some(Value::Array(pairs)), Some(Value::BulkString(cursor))) if cursor == b"0" => {
                    heads(pairs)
                }
                _ => Box::pin(self.read_many_heads(&key, deadline)).await,
            },
            (other, _) => Err(refusal(other)),
        }
    }

    async fn read_many_heads(&self, key: &[u8], deadline: Instant) -> Result<Fields, Fault> {
        match self.layout.query(key, scripts::HEADS.call().arg(1).arg(key), deadline).await? {
            Value::Array(pairs) => heads(pairs),
            other => Err(refusal(other)),
        }
    }

    pub(super) async fn lease_record(
        &self,
        account: AccountId,
        id: SessionId,
        deadline: Instant,
    ) -> Result<Option<Fields>, Fault> {
        let (key, mut call) = (self.names.key(Key::Account(account)), scripts::LEASE.call());
        call.arg(1).arg(&key).arg(self.handle.as_bytes()).arg(millis(LEASE));
        name_fields(&mut call, &Field::of_session(id));
        match self.layout.query(&key, &call, deadline).await? {
            Value::Array(values) => session(id, values).map(Some),
            // Redis takes no writes just now. A plain read may still work.
            _ => Ok(None),
        }
    }

    pub(super) async fn commit_record(
        &self,
        commit: &Commit,
        deadline: Instant,
    ) -> Result<Committed, Fault> {
        let key = self.names.key(commit.key);
        let delivery = if commit.plan.revokes { Delivery::Confirmed } else { Delivery::Plain };
        let call = |node: &Node| Cow::Owned(self.commit_call(&key, commit, node, deadline));
        let answer = self.layout.send(&key, call, delivery, deadline).await?;
        let (applied, rest) = match answer.value {
            Value::Int(applied) => (Value::Int(applied), Vec::new()),
            Value::Array(mut values) if !values.is_empty() => (values.remove(0), values),
            other => return Err(refusal(other)),
        };
        if applied != Value::Int(1) {
            return Ok(Committed::Conflict((!rest.is_empty()).then(|| heads(rest)).transpose()?));
        }
        let now = Instant::now();
        let holder = |(id, left): (String, i64)| {
            Some((HandleId::parse(id.as_bytes())?, now + duration(left).min(LEASE)))
        };
        let holders: Vec<(String, i64)> = reply(Value::Array(rest))?;
        let mut receipt = Receipt {
            holders: holders.into_iter().filter_map(holder).collect(),
            unconfirmed: false,
        };
        if self.layout.is_cluster() {
            Box::pin(self.append_events(&commit.plan.events, deadline)).await;
        }
        if let Some(confirmation) = answer.confirmation {
            let given = tokio::time::timeout_at(deadline, confirmation.given()).await;
            receipt.unconfirmed = given != Ok(true);
        }
        Ok(Committed::Applied(receipt))
    }

    /// The arguments are described in `commit.lua`.
    fn commit_call(&self, key: &[u8], commit: &Commit, node: &Node, deadline: Instant) -> Cmd {
        let plan = &commit.plan;
        let now = Instant::now();
        let node_now = node.state.clock.at(now).unwrap_or(0);
        let skew = self.layout.now().map_or(0, |store_now| node_now.saturating_sub(store_now));
        let give_up_at = node_now.saturating_add(millis(deadline - now));
        let void_at = plan.void_at.map_or(give_up_at, |at| at.saturating_add(skew).min(give_up_at));
        // The record outlasts any resend of this commit and any lease given before it.
        let keep_until = give_up_at.saturating_add(millis(LEASE));
        let (expiry, at) = match plan.expiry {
            Expiry::At(at) => ("at", at),
            Expiry::NotBefore(at) => ("not before", at),
            Expiry::Never => ("never", 0),
        };
        let in_slot = self.max_events > 0 && !self.layout.is_cluster();
        let events = if in_slot { plan.events.as_slice() } else { &[] };

        let mut call = if plan.grows { &scripts::COMMIT_GROWING } else { &scripts::COMMIT }.call();
        if events.is_empty() {
            call.arg(1).arg(key);
        } else {
            call.arg(2).arg(key).arg(&self.names.events);
        }
        let lane: &[u8] = if commit.lane == Lane::Account { b"a" } else { b"s" };
        joined(&mut call, [self.handle.as_bytes(), lane]);
        call.arg(commit.sequence).arg(void_at).arg(keep_until);
        call.arg(if plan.creates { "1" } else { "" });
        call.arg(expiry).arg(at.saturating_add(skew).max(keep_until));
        match commit.key {
            Key::Account(account) if plan.recalls => call
                .arg(&self.names.holders)
                .arg(subscriber::recall(account, self.handle, commit.sequence)),
            _ => call.arg("").arg(""),
        };
        call.arg(if plan.wakes { self.names.watchers.as_str() } else { "" }).arg(self.max_events);

        let sets = plan.writes.iter().filter_map(|(field, value)| Some((field, value.as_ref()?)));
        let removals =
            plan.writes.iter().filter(|(_, value)| value.is_none()).map(|(field, _)| field);
        call.arg(plan.guards.len()).arg(sets.clone().count()).arg(removals.clone().count());
        for (field, value) in plan.guards.iter().map(|(field, value)| (field, value)).chain(sets) {
            joined(&mut call, field.name());
            call.write_arg(value);
        }
        name_fields(&mut call, removals);
        events.iter().for_each(|event| call.write_arg(&event.encode()));
        call
    }
}

fn name_fields<'a>(command: &mut Cmd, fields: impl IntoIterator<Item = &'a Field>) {
    fields.into_iter().for_each(|field| joined(command, field.name()));
}

fn joined(command: &mut Cmd, parts: [&[u8]; 2]) {
    let mut arg = command.writer_for_next_arg();
    for part in parts {
        // Writing to memory cannot fail.
        let _ = std::io::Write::write_all(&mut arg, part);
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

fn refusal(answer: Value) -> Fault {
    let fault = reply::<Value>(answer).err().unwrap_or(Fault::UNEXPECTED);
    tracing::warn!(%fault, "a Redis command failed");
    fault
}
