//! `handstamp doctor`, with each finding provoked on a real Redis.

mod access;
mod accounts;
mod health;
mod instances;

use serde_json::Value;

use crate::support::{Program, assert_contains};

fn doctor(store: &str) -> Program {
    Program::new(&["doctor", "--json", "--app", "shop", "--store", store])
        .set("STORE_DEADLINE", "20s")
}

fn examine(store: &str) -> Findings {
    doctor(store).into()
}

#[derive(Debug)]
struct Findings(Vec<Value>);

/// Also holds the exit code and the form of every finding to their rules.
impl From<Program> for Findings {
    fn from(program: Program) -> Self {
        let ran = program.run();
        let failed = ran.out.contains(r#""level":"failure""#);
        let findings = ran.json(failed.into())["findings"].as_array().unwrap().clone();
        for finding in findings.iter().filter(|finding| finding["level"] != "ok") {
            let says = |part| finding[part].as_str().is_some_and(|text| !text.is_empty());
            assert!(["found", "breaks", "fix"].into_iter().all(says), "{finding}");
        }
        Self(findings)
    }
}

impl Findings {
    /// The check's worst finding.
    #[track_caller]
    fn of(&self, check: &str) -> &Value {
        let found = self.0.iter().find(|finding| finding["check"] == check);
        found.unwrap_or_else(|| panic!("no {check} in {self:#?}"))
    }

    #[track_caller]
    fn has(&self, level: &str, check: &str, found: &str) -> &Self {
        assert_eq!(self.of(check)["level"], level, "{}", self.of(check));
        assert_contains(self.of(check)["found"].as_str().unwrap(), found);
        self
    }
}
