//! The store on Redis: standalone, Sentinel or Cluster. The only code that names the driver.
//!
//! All three are one thing here, a [`Layout`] of primaries with a connection each. The driver's own
//! Sentinel and Cluster clients follow no failover, keep no deadline and cannot route `WAIT`.

mod calls;
mod clock;
mod cluster;
mod confirm;
mod courier;
mod dial;
mod events;
mod fault;
mod info;
mod inspect;
mod layout;
mod names;
mod node;
mod permissions;
mod records;
mod scan;
mod scripts;
mod send;
mod sentinel;
mod subscriber;
mod survey;
pub(crate) mod url;

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};

use self::calls::Calls;
use self::courier::Courier;
use self::dial::Dialer;
use self::fault::{Fault, reply};
use self::info::Info;
use self::layout::Layout;
use self::names::Names;
use self::node::Surroundings;
use self::sentinel::Sentinels;
use self::subscriber::Subscriber;
use self::url::Topology;
use super::{
    Commit, Committed, EventPage, Key, Opening, Scanned, Scope, Store, StoreReport, Survey,
};
use crate::account::Fields;
use crate::account::event::Event;
use crate::error::Result;
use crate::text::{AccountId, SessionId};
use crate::time::Millis;

pub(super) struct Redis {
    layout: Arc<Layout>,
    names: Names,
    shown_url: String,
    calls: Arc<Calls>,
    courier: Courier,
    subscription_tried: watch::Receiver<bool>,
    _tasks: JoinSet<()>,
}

impl Redis {
    pub(super) fn open(scheme: &str, rest: &str, opening: Opening<'_>) -> Result<Self> {
        let Opening { app, settings, handle, inbox, .. } = opening;
        let url = url::parse(scheme, rest)?;
        let (dialer, shown_url) = (Dialer::new(&url, settings)?, url.to_string());
        let sentinels = match url.topology.clone() {
            Topology::Sentinel { sentinels, name, credentials } => {
                Some(Sentinels::new(sentinels, name, dialer.with_credentials(&credentials)))
            }
            _ => None,
        };
        let around = Surroundings { dialer, inbox, sentinels, relocate: Notify::new() };
        let (layout, names) = (Arc::new(Layout::new(Arc::new(around))), Names::new(app));
        let (tried, subscription_tried) = watch::channel(false);
        let mut tasks = JoinSet::new();
        tasks.spawn(layout.clone().follow(url.topology));
        tasks.spawn(
            Subscriber { layout: layout.clone(), names: names.clone(), handle, tried }.run(),
        );
        let max_events = settings.max_events;
        let calls =
            Arc::new(Calls { layout: layout.clone(), names: names.clone(), handle, max_events });
        let (courier, errands) = Courier::new(calls.clone());
        tasks.spawn(errands);
        Ok(Self { layout, names, shown_url, calls, courier, subscription_tried, _tasks: tasks })
    }
}

#[async_trait]
impl Store for Redis {
    fn now(&self) -> Option<Millis> {
        self.layout.now()
    }

    async fn ready(&self, deadline: Instant) -> Result<()> {
        self.layout.links(deadline).await.map_err(Fault::at_start)?;
        self.read_heads(Key::Status, deadline).await.map_err(Fault::at_start)?;
        // Until then a write could not hear its recall answered, and would wait a lease out.
        let _ =
            timeout_at(deadline, self.subscription_tried.clone().wait_for(|tried| *tried)).await;
        Ok(())
    }

    async fn read(&self, key: Key, scope: Scope, deadline: Instant) -> Result<Fields> {
        Ok(match scope {
            Scope::Session(id) => self.read_session(key, id, deadline).await?,
            Scope::Heads => Box::pin(self.read_heads(key, deadline)).await?,
        })
    }

    async fn read_leased(
        &self,
        account: AccountId,
        session: SessionId,
        deadline: Instant,
    ) -> Result<Option<Fields>> {
        Ok(self.lease_session(Key::Account(account), session, deadline).await?)
    }

    async fn commit(&self, commit: &Arc<Commit>) -> Result<Committed> {
        Ok(self.commit_record(commit).await?)
    }

    fn settled_at(&self, key: Key) -> Option<Instant> {
        *self.layout.owner(&self.names.key(key)).ok()?.state.settled_at.lock()
    }

    async fn scan(&self, cursor: Option<&str>, deadline: Instant) -> Result<Scanned> {
        self.scan_accounts(cursor, deadline).await
    }

    async fn events(
        &self,
        after: Option<&str>,
        limit: usize,
        deadline: Instant,
    ) -> Result<EventPage> {
        self.read_events(after, limit, deadline).await
    }

    async fn earlier_events(
        &self,
        before: Option<&str>,
        limit: usize,
        deadline: Instant,
    ) -> Result<Vec<(String, Event)>> {
        self.read_earlier_events(before, limit, deadline).await
    }

    async fn last_event(&self, deadline: Instant) -> Result<String> {
        Ok(self.newest_event(deadline).await?)
    }

    async fn placement(&self, deadline: Instant) -> Result<Option<String>> {
        self.slot_placement(deadline).await
    }

    async fn may_evict(&self, key: Key, deadline: Instant) -> Result<Option<String>> {
        let (key, mut command) = (self.names.key(key), redis::cmd("INFO"));
        let memory = Info(reply(self.layout.query(&key, command.arg("memory"), deadline).await?)?);
        let policy = memory.get("maxmemory_policy");
        Ok((policy.starts_with("allkeys") && memory.get("maxmemory") != "0")
            .then(|| policy.to_owned()))
    }

    fn shown_url(&self, _: &str) -> String {
        self.shown_url.clone()
    }

    fn is_shared(&self) -> bool {
        true
    }

    async fn inspect(&self, deadline: Instant) -> Result<StoreReport> {
        self.report(deadline).await
    }

    async fn denied_commands(&self, deadline: Instant) -> Result<BTreeSet<&'static str>> {
        self.denied(deadline).await
    }

    async fn survey(&self, max: usize, deadline: Instant) -> Result<Survey> {
        Ok(self.survey_keys(max, deadline).await?)
    }
}

/// The answer with the highest epoch or, if nobody answered, the most telling fault.
fn newest<T>(answers: Vec<Result<T, Fault>>, epoch: impl Fn(&T) -> u64) -> Result<T, Fault> {
    let rank = |answer: &Result<T, Fault>| match answer {
        Ok(view) => (Some(epoch(view)), false),
        Err(fault) => (None, fault.is_lasting()),
    };
    answers.into_iter().max_by_key(rank).unwrap_or(Err(Fault::UNEXPECTED))
}
