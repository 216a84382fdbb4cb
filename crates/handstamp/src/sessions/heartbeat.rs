//! What a handle does now and then, off every request's path: it tells the other instances its
//! settings, and brings the gauges up to date.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{env, process};

use tokio::time::sleep;

use super::write::Target;
use super::{Inner, Sessions};
use crate::account::status::{self, NOTE_LASTS};
use crate::error::Result;
use crate::store::Key;
use crate::telemetry;
use crate::time::duration;

/// A program that only runs a command or two is gone by then.
const FIRST_BEAT: Duration = Duration::from_secs(3);

impl Sessions {
    /// Adds settings on which all instances should agree, or replaces those of the same names.
    pub(crate) fn declare(&self, settings: BTreeMap<String, String>) {
        self.inner.declared.lock().extend(settings);
    }

    async fn note_settings(&self) -> Result<()> {
        let (settings, by) = (self.inner.declared.lock().clone(), this_process());
        let note = move |fields, cx: &_| Ok(status::note_settings(&fields, &settings, &by, cx));
        self.apply(Target::record(Key::Status), note).await
    }
}

/// Holds the handle only during a beat, so that dropping it still closes the store.
pub(super) async fn run(handle: Weak<Inner>) {
    sleep(FIRST_BEAT).await;
    while let Some(inner) = handle.upgrade() {
        beat(inner).await;
        sleep(duration(NOTE_LASTS / 4).mul_f64(1.0 - fastrand::f64() / 5.0)).await;
    }
}

async fn beat(inner: Arc<Inner>) {
    let sessions = Sessions { inner, actor: None };
    let report = sessions.inspect().store().await;
    telemetry::gauge_store(sessions.app(), report.as_ref().ok());
    if report.is_err() {
        return;
    }
    if let Ok(Some(census)) = sessions.inspect().census().await {
        telemetry::gauge_census(sessions.app(), &census);
    }
    if let Err(error) = sessions.note_settings().await {
        tracing::debug!(%error, "cannot note this instance's settings");
    }
}

fn this_process() -> String {
    let program = env::current_exe().unwrap_or_default();
    let program = program.file_name().unwrap_or_default().display();
    let host = env::var("HOSTNAME").map(|host| format!(" on {host}")).unwrap_or_default();
    format!("{program}, process {}{host}", process::id())
}
