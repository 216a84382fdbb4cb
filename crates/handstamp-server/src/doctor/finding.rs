//! One check's result.

use std::collections::BTreeMap;

use handstamp::Error;
use handstamp::inspect::PrimaryReport;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    /// Works today, with a risk.
    Warning,
    /// A promise does not hold.
    Failure,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The check's stable name.
    pub check: &'static str,
    pub level: Level,
    /// May quote users' text.
    pub found: String,
    /// Empty if all is well.
    pub breaks: String,
    /// Empty if all is well.
    pub fix: String,
}

impl Finding {
    pub(super) fn ok(check: &'static str, found: impl Into<String>) -> Self {
        let (breaks, fix) = Default::default();
        Self { check, level: Level::Ok, found: found.into(), breaks, fix }
    }

    pub(super) fn warning(self, breaks: &str, fix: &str) -> Self {
        Self { level: Level::Warning, breaks: breaks.to_owned(), fix: fix.to_owned(), ..self }
    }

    pub(super) fn failure(self, breaks: &str, fix: &str) -> Self {
        Self { level: Level::Failure, ..self.warning(breaks, fix) }
    }

    /// For a check that the store did not let finish.
    pub(super) fn unchecked(check: &'static str, error: &Error) -> Self {
        Self::ok(check, format!("not checked: {}", causes(error))).warning(
            "A fault of this kind would go unseen.",
            "Mend any failure above, and run the doctor again.",
        )
    }

    /// One finding for all the primaries that have the same level and advice.
    pub(super) fn of_each(
        primaries: &[PrimaryReport],
        check: fn(&PrimaryReport) -> Self,
    ) -> impl Iterator<Item = Self> {
        let mut merged: BTreeMap<(Level, String), Self> = BTreeMap::new();
        for primary in primaries {
            let mut finding = check(primary);
            if primaries.len() > 1 {
                finding.found = format!("{}: {}", primary.address, finding.found);
            }
            merged
                .entry((finding.level, finding.breaks.clone()))
                .and_modify(|first| first.found = format!("{}; {}", first.found, finding.found))
                .or_insert(finding);
        }
        merged.into_values().rev()
    }
}

/// An error with its cause.
pub(super) fn causes(error: &Error) -> String {
    let (text, cause) = (error.to_string(), std::error::Error::source(error));
    cause.map_or(text.clone(), |cause| format!("{text} ({cause})"))
}
