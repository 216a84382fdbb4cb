/// The `name:value` lines that INFO and CLUSTER INFO reply with.
#[derive(Debug)]
pub(crate) struct Info(pub String);

impl Info {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.fields().find(|field| field.0 == name).map(|field| field.1)
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.get(name) == Some(value)
    }

    /// The port of the node that this one replicates.
    pub fn primary_port(&self) -> Option<u16> {
        self.get("master_port")?.parse().ok()
    }

    pub fn has_online_replica(&self, port: u16) -> bool {
        self.0.contains(&format!(",port={port},state=online,"))
    }

    /// Each command, such as `get` or `script|load`, and how often it has run.
    pub fn calls(&self) -> impl Iterator<Item = (&str, u64)> {
        self.fields().filter_map(|(name, stats)| {
            let calls = stats.strip_prefix("calls=")?.split(',').next()?;
            Some((name.strip_prefix("cmdstat_")?, calls.parse().ok()?))
        })
    }

    fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.lines().filter_map(|line| line.split_once(':'))
    }
}
