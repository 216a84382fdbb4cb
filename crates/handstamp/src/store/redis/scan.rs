//! Walking over all accounts, one primary after another.

use tokio::time::Instant;

use super::Redis;
use crate::error::Result;
use crate::store::{Scanned, bad_cursor};

/// Small enough that no step holds Redis up.
const STEP: usize = 250;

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

    pub(super) async fn slot_placement(&self, deadline: Instant) -> Result<Option<String>> {
        let mut placement = String::new();
        for (_, link) in self.layout.links(deadline).await? {
            placement += &link.identity;
            if self.layout.is_cluster() {
                let nodes: String = link.ask(redis::cmd("CLUSTER").arg("NODES"), deadline).await?;
                let own = nodes.lines().find(|line| line.contains("myself")).unwrap_or_default();
                // From the ninth column on come the slots, with those on the move in brackets.
                placement.extend(own.split(' ').skip(8));
            }
        }
        Ok(Some(placement).filter(|placement| !placement.contains('[')))
    }
}
