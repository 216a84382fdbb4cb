//! The text that `INFO` and `CLUSTER INFO` reply with.

pub(super) struct Info(pub(super) String);

impl Info {
    pub(super) fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.lines().filter_map(|line| line.split_once(':'))
    }

    /// Empty if there is no such entry.
    pub(super) fn get(&self, name: &str) -> &str {
        self.entries().find(|(found, _)| *found == name).map_or("", |(_, value)| value)
    }

    pub(super) fn has_online_replica(&self) -> bool {
        self.entries()
            .any(|(name, value)| name.starts_with("slave") && value.contains("state=online"))
    }

    /// Changes when the node is promoted.
    pub(super) fn promotion(&self) -> &str {
        self.get("master_replid2").trim_start_matches('0')
    }
}
