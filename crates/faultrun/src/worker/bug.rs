//! Bugs planted around the library, to show that the checker finds them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use handstamp::{Change, Limit, Reason, Result};
use parking_lot::Mutex;

use super::app::{Answer, App, COUNT, failure, token};
use crate::clock::{SECOND, duration};
use crate::history::{Call, Outcome};
use crate::wire::Request;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Bug {
    /// Goes on accepting a token that it has once found valid.
    CachesChecks,
    /// Leaves the newest session out of a list.
    HidesSession,
    /// Logs in without the user's limit.
    IgnoresLimit,
    /// Repeats a write's increment.
    WritesTwice,
    /// Acknowledges some writes without making them.
    DropsWrites,
    /// Answers "no session" when the store cannot tell.
    LogsOutOnFault,
    /// Takes seven seconds to report its first failed check.
    HangsOnFault,
    /// Fails every call after the first that failed.
    StaysDown,
}

/// The library, with at most one bug around it.
pub(super) struct Wrapper {
    app: App,
    bug: Option<Bug>,
    cache: Mutex<HashMap<u64, Outcome>>,
    has_failed: AtomicBool,
}

impl Wrapper {
    pub fn new(app: App, bug: Option<Bug>) -> Self {
        Self { app, bug, cache: Mutex::default(), has_failed: AtomicBool::new(false) }
    }

    pub async fn call(&self, request: &Request) -> Answer {
        let (outcome, credential) =
            self.attempt(request).await.unwrap_or_else(|error| (failure(error), None));
        (self.distort(request.call, outcome).await, credential)
    }

    async fn attempt(&self, request: &Request) -> Result<Answer> {
        let app = &self.app;
        match (self.bug, request.call) {
            (Some(Bug::IgnoresLimit), Call::Login) => {
                app.login(request.user, Limit::evict(100)).await
            }
            (Some(Bug::WritesTwice), Call::Write(..)) => {
                app.sessions.write(&token(request)?, Change::new().increment(COUNT, 1)).await?;
                app.call(request).await
            }
            (Some(Bug::DropsWrites), Call::Write(ticket, key)) if key % 2 == 0 => {
                let (user, credential) = (request.user, request.credential.clone());
                app.call(&Request { user, call: Call::Check(ticket), credential }).await
            }
            _ => app.call(request).await,
        }
    }

    async fn distort(&self, call: Call, outcome: Outcome) -> Outcome {
        let Some(bug) = self.bug else { return outcome };
        match (bug, call, outcome) {
            (Bug::CachesChecks, Call::Check(ticket), outcome @ Outcome::Valid { .. }) => {
                self.cache.lock().insert(ticket.token, outcome.clone());
                outcome
            }
            (Bug::CachesChecks, Call::Check(ticket), outcome) => {
                self.cache.lock().get(&ticket.token).cloned().unwrap_or(outcome)
            }
            (Bug::HidesSession, _, Outcome::Listed(mut sessions)) => {
                sessions.pop();
                Outcome::Listed(sessions)
            }
            (Bug::LogsOutOnFault, Call::Check(_), Outcome::Unavailable) => {
                Outcome::NoSession(Reason::Unknown)
            }
            (Bug::HangsOnFault, Call::Check(_), Outcome::Unavailable) => {
                if !self.has_failed.swap(true, Ordering::Relaxed) {
                    tokio::time::sleep(duration(7 * SECOND)).await;
                }
                Outcome::Unavailable
            }
            (Bug::StaysDown, _, outcome) => {
                let fails = outcome == Outcome::Unavailable;
                let has_failed = self.has_failed.fetch_or(fails, Ordering::Relaxed);
                if has_failed { Outcome::Unavailable } else { outcome }
            }
            (_, _, outcome) => outcome,
        }
    }
}
