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

    /// Zero if there is no such entry.
    pub(super) fn number(&self, name: &str) -> u64 {
        self.get(name).parse().unwrap_or(0)
    }

    pub(super) fn online_replicas(&self) -> usize {
        self.entries()
            .filter(|(name, value)| name.starts_with("slave") && value.contains("state=online"))
            .count()
    }

    /// Changes when the node is promoted.
    pub(super) fn promotion(&self) -> &str {
        self.get("master_replid2").trim_start_matches('0')
    }
}
