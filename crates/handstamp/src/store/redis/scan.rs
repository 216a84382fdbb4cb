//! Walking over all accounts, one primary after another.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::Redis;
use crate::error::{Result, StoreError};
use crate::store::{Scanned, bad_cursor};

/// Small enough that no step holds Redis up.
pub(super) const STEP: usize = 250;
/// Between two looks at whether the layout has caught up with the cluster.
const RELOCATION: Duration = Duration::from_millis(50);

impl Redis {
    /// A cursor is a primary's identity and that primary's own cursor.
    pub(super) async fn scan_accounts(
        &self,
        cursor: Option<&str>,
        deadline: Instant,
    ) -> Result<Scanned> {
        let parsed = cursor.map(|cursor| {
            let (identity, position) = cursor.split_once('-')?;
            Some((identity, position.parse::<u64>().ok()?))
        });
        let parsed = parsed.map(|parsed| parsed.ok_or_else(bad_cursor)).transpose()?;
        let links = self.layout.links(deadline).await?;
        // One primary's position means nothing to its successor, so the walk begins again.
        let resumed = parsed.and_then(|(identity, position)| {
            Some((links.iter().position(|(_, link)| link.identity == identity)?, position))
        });
        let (at, position) = resumed.unwrap_or((0, 0));
        let mut rest = links.iter().skip(at).map(|(_, link)| link);
        let link = rest.next().ok_or_else(bad_cursor)?;

        let mut command = redis::cmd("SCAN");
        command.arg(position).arg("MATCH").arg(self.names.account_pattern()).arg("COUNT").arg(STEP);
        let (position, keys): (u64, Vec<Vec<u8>>) = link.ask(&command, deadline).await?;
        let next = if position == 0 { rest.next() } else { Some(link) };
        Ok(Scanned {
            accounts: keys.iter().filter_map(|key| self.names.account(key)).collect(),
            next: next.map(|link| format!("{}-{position}", link.identity)),
        })
    }

    /// Waits until every node that holds keys is one that a walk would visit.
    pub(super) async fn slot_placement(&self, deadline: Instant) -> Result<Option<String>> {
        loop {
            let (mut placement, mut views) = (String::new(), String::new());
            for (_, link) in self.layout.links(deadline).await? {
                placement += &link.identity;
                if self.layout.is_cluster() {
                    let mut command = redis::cmd("CLUSTER");
                    views += &link.ask::<String>(command.arg("NODES"), deadline).await?;
                }
            }
            let own = || views.lines().filter(|line| line.contains("myself"));
            if keepers(&views).all(|id| own().any(|line| line.starts_with(id))) {
                placement.extend(own().flat_map(slots));
                return Ok(Some(placement).filter(|placement| !placement.contains('[')));
            }
            self.layout.around.relocate.notify_one();
            if Instant::now() + 2 * RELOCATION >= deadline {
                return Err(StoreError::new("slots are moving to a new primary").into());
            }
            sleep(RELOCATION).await;
        }
    }
}

/// The slots in a line of `CLUSTER NODES`. Those on the move are in brackets.
fn slots(line: &str) -> impl Iterator<Item = &str> {
    line.split(' ').skip(8)
}

/// The ids of the nodes that serve a slot or are being sent one.
fn keepers(views: &str) -> impl Iterator<Item = &str> {
    views.lines().flat_map(|line| {
        let targets = slots(line).filter_map(|slot| slot.split_once("->-")?.1.strip_suffix(']'));
        slots(line).next().and(line.split(' ').next()).into_iter().chain(targets)
    })
}
