//! Runs cases side by side, each on a thread and a runtime of its own, and names those that fail.

use std::sync::{Arc, Mutex};
use std::{env, thread};

use handstamp::{Event, Result, Sessions, Settings};
use tempfile::TempDir;

use crate::support::{PATIENCE, patient};

pub type Case = (&'static str, fn(App) -> Result<()>);

pub enum Store {
    Memory,
    Folder(TempDir),
    Redis(String),
}

/// One case's application.
pub struct App {
    name: String,
    url: String,
    heard: Arc<Mutex<Vec<(usize, Event)>>>,
}

impl App {
    /// Two instances on Redis. An embedded store has one, given twice.
    pub async fn pair(&self) -> Result<[Sessions; 2]> {
        self.pair_with(patient()).await
    }

    pub async fn pair_with(&self, settings: Settings) -> Result<[Sessions; 2]> {
        let open = |instance| {
            let heard = self.heard.clone();
            Sessions::builder(&self.name, &self.url)
                .settings(settings.clone())
                .on_event(move |event| heard.lock().unwrap().push((instance, event.clone())))
                .open()
        };
        let first = open(0).await?;
        let second = if self.url.starts_with("redis") { open(1).await? } else { first.clone() };
        Ok([first, second])
    }

    /// What the listeners heard, and on which instance.
    pub fn heard(&self) -> Vec<(usize, Event)> {
        self.heard.lock().unwrap().clone()
    }
}

/// Runs one group after another, each with so many cases at once.
pub fn run(store: &Store, groups: &[(&[Case], usize)]) {
    let wanted = env::var("HANDSTAMP_TEST_CASE").unwrap_or_default();
    let outcomes = Mutex::new(Vec::new());
    for (group, (cases, at_once)) in groups.iter().enumerate() {
        let queue =
            Mutex::new(cases.iter().enumerate().filter(|(_, case)| case.0.contains(&wanted)));
        let next = || queue.lock().unwrap().next();
        thread::scope(|scope| {
            for _ in 0..*at_once {
                scope.spawn(|| {
                    while let Some((number, case)) = next() {
                        let passed = passes(*case, app(store, format!("case-{group}-{number}")));
                        outcomes.lock().unwrap().push((case.0, passed));
                    }
                });
            }
        });
    }
    let outcomes = outcomes.into_inner().unwrap();
    assert!(!outcomes.is_empty(), "no case's name holds {wanted:?}");
    let failed: Vec<_> = outcomes.iter().filter(|case| !case.1).map(|case| case.0).collect();
    assert!(failed.is_empty(), "of {} cases, these failed: {failed:#?}", outcomes.len());
}

pub fn block_on(case: impl Future<Output = Result<()>>) -> Result<()> {
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.worker_threads(2).enable_all().build().unwrap();
    runtime.block_on(async { tokio::time::timeout(3 * PATIENCE, case).await.expect("it hangs") })
}

fn passes((name, case): Case, app: App) -> bool {
    let thread = thread::Builder::new().name(name.to_owned()).spawn(move || case(app).unwrap());
    thread.unwrap().join().is_ok()
}

fn app(store: &Store, name: String) -> App {
    let url = match store {
        Store::Memory => "memory:".to_owned(),
        Store::Folder(folder) => format!("file:{}", folder.path().join(&name).display()),
        Store::Redis(url) => url.clone(),
    };
    App { name: format!("shop:{name}"), url, heard: Arc::default() }
}
