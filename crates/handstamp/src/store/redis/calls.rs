//! The commands that read and change records.

use std::io::Write;
use std::sync::Arc;

use redis::{Cmd, RedisWrite};
use tokio::time::Instant;

use super::layout::Layout;
use super::names::Names;
use super::node::Node;
use super::scripts;
use crate::account::event::Event;
use crate::account::{Expiry, Field};
use crate::store::{Commit, Key, LEASE, Lane};
use crate::text::{HandleId, SessionId};
use crate::time::{MINUTE, Millis, millis};

/// How long a commit's note outlasts its last resend, in case Redis's clock leaps ahead.
const NOTE_MARGIN: Millis = MINUTE;

pub(super) struct Calls {
    pub(super) layout: Arc<Layout>,
    pub(super) names: Names,
    pub(super) handle: HandleId,
    pub(super) max_events: usize,
}

/// A read of what a check needs.
#[derive(Clone, Copy)]
pub(super) struct Read {
    pub(super) key: Key,
    pub(super) session: SessionId,
    pub(super) leased: bool,
}

impl Calls {
    pub(super) fn read(&self, key: &[u8], read: Read) -> Cmd {
        let mut command;
        if read.leased {
            command = scripts::LEASE.call(1);
            command.arg(1).arg(key).arg(self.handle.as_bytes()).arg(millis(LEASE));
        } else {
            command = Cmd::with_capacity(6, key.len() + 64);
            command.arg("HMGET").arg(key);
        }
        name_fields(&mut command, &Field::of_session(read.session));
        command
    }

    /// One script call for all of `commits`, each with its record's key. `commit.lua` describes
    /// the arguments.
    pub(super) fn commit<'a>(
        &self,
        commits: impl ExactSizeIterator<Item = (&'a [u8], &'a Commit)> + Clone,
        node: &Node,
    ) -> Cmd {
        let logs = self.max_events > 0 && !self.layout.is_cluster();
        let events = |commit: &'a Commit| if logs { commit.plan.events.as_slice() } else { &[] };
        let any = |is: &dyn Fn(&'a Commit) -> bool| commits.clone().any(|(_, commit)| is(commit));
        let stream = any(&|commit| !events(commit).is_empty()).then_some(&self.names.events);
        let grows = any(&|commit| commit.plan.grows);

        let script = if grows { &scripts::COMMIT_GROWING } else { &scripts::COMMIT };
        let mut call = script.call(commits.len());
        call.arg(commits.len() + usize::from(stream.is_some()));
        commits.clone().for_each(|(key, _)| call.write_arg(key));
        call.arg(stream).arg(commits.len()).arg(self.handle.as_bytes());
        call.arg(&self.names.holders).arg(&self.names.watchers).arg(self.max_events);

        let now = Instant::now();
        let node_now = node.state.clock.at(now).unwrap_or(0);
        let skew = self.layout.now().map_or(0, |store_now| node_now.saturating_sub(store_now));
        for (_, commit) in commits {
            let give_up_at = node_now.saturating_add(millis(commit.deadline - now));
            self.add(&mut call, commit, events(commit), give_up_at, skew);
        }
        call
    }

    /// `skew` is how far the node's clock is ahead of the one that plans go by.
    fn add(
        &self,
        call: &mut Cmd,
        Commit { lane, sequence, plan, .. }: &Commit,
        events: &[Event],
        give_up_at: Millis,
        skew: Millis,
    ) {
        let void_at = plan.void_at.map_or(give_up_at, |at| at.saturating_add(skew).min(give_up_at));
        // The record outlasts any resend of this commit and any lease given before it.
        let keep_until = give_up_at.saturating_add(millis(LEASE));
        let (expiry, expires_at) = match plan.expiry {
            Expiry::At(at) => (0, at),
            Expiry::NotBefore(at) => (1, at),
            Expiry::Never => (2, 0),
        };
        let sets = plan.writes.iter().filter_map(|(field, value)| Some((field, value.as_ref()?)));
        let removals =
            plan.writes.iter().filter(|(_, value)| value.is_none()).map(|(field, _)| field);

        // Packed, since Lua is slow to take each argument and to read a number from text.
        let flags = [plan.creates.into(), expiry, plan.recalls.into(), plan.wakes.into()];
        let counts =
            [plan.guards.len(), sets.clone().count(), removals.clone().count(), events.len()];
        let counts = counts.map(|count| (count as u32).to_le_bytes());
        let numbers = [*sequence as f64, void_at as f64].map(f64::to_le_bytes);
        joined(call, [&flags, counts.as_flattened(), numbers.as_flattened()]);
        match lane {
            Some(lane) => {
                let keep = give_up_at.saturating_add(NOTE_MARGIN);
                let (handle, lane) = (self.handle, if *lane == Lane::Account { 'a' } else { 's' });
                call.write_arg_fmt(format_args!(r#"{{"{handle}{lane}":[{sequence},{keep}]}}"#));
            }
            None => call.write_arg(b""),
        }
        call.arg(expires_at.saturating_add(skew).max(keep_until));
        name_fields(call, plan.guards.iter().map(|(field, _)| field));
        plan.guards.iter().for_each(|(_, value)| call.write_arg(value));
        for (field, value) in sets {
            joined(call, field.name());
            call.write_arg(value);
        }
        name_fields(call, removals);
        events.iter().for_each(|event| call.write_arg(&event.encode()));
    }
}

fn name_fields<'a>(command: &mut Cmd, fields: impl IntoIterator<Item = &'a Field>) {
    fields.into_iter().for_each(|field| joined(command, field.name()));
}

fn joined<const N: usize>(command: &mut Cmd, parts: [&[u8]; N]) {
    let mut arg = command.writer_for_next_arg();
    for part in parts {
        // Writing to memory cannot fail.
        let _ = arg.write_all(part);
    }
}
