//! Who is online, the last hour, and the store's health.

use std::cmp::Reverse;
use std::time::Duration;

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use handstamp::inspect::{Census, StoreReport, Topology};
use handstamp::web::percent_encode;
use handstamp::{Error, Reason, Sessions};

use crate::api::caller::AnyRole;
use crate::console::access::Operator;
use crate::console::chart::{Chart, Series};
use crate::console::gauges::{Activity, Latency, Reading};
use crate::console::page::{Failure, Frame, Page, render};
use crate::console::show::{self, Moment};
use crate::console::state::State;
use crate::doctor::{Finding, Level};
use crate::words;

/// Older charts say their age.
const RECENT: Duration = Duration::from_secs(15);
/// From the bottom of a bar up: the usual ones first.
const ENDINGS: [Reason; 7] = [
    Reason::LoggedOut,
    Reason::Idle,
    Reason::Expired,
    Reason::Replaced,
    Reason::Kicked,
    Reason::Banned,
    Reason::Stolen,
];

#[derive(Template)]
#[template(path = "overview.html")]
struct Overview {
    frame: Frame,
    online: Result<Option<Online>, Failure>,
    hour: Option<Hour>,
    latency: Option<Chart>,
    /// Each of these with its age.
    store: Option<(Result<Store, String>, String)>,
    findings: Option<(Findings, String)>,
}

struct Online {
    counted: Moment,
    tiles: [(&'static str, String); 4],
    devices: Vec<Device>,
}

struct Device {
    /// Empty for sessions without a type.
    name: String,
    url: String,
    sessions: String,
    percent: String,
}

struct Hour {
    logins: Option<Chart>,
    endings: Option<Chart>,
    scope: String,
}

struct Store {
    embedded: bool,
    used: String,
    /// The limit, and the percentage of it that the fullest primary uses.
    limit: Option<(String, String)>,
    facts: Vec<(&'static str, String)>,
}

struct Findings {
    troubles: Vec<Finding>,
    passed: Vec<Finding>,
}

pub async fn show(console: State, operator: Operator<AnyRole>) -> Page {
    let (Operator { sessions, frame, .. }, gauges) = (operator, &console.gauges);
    if !frame.browses() {
        return Ok(Redirect::to("/console/find").into_response());
    }
    let (online, activity, store, findings) = tokio::join!(
        Online::read(&sessions),
        gauges.activity(sessions.clone()),
        gauges.store(sessions.clone()),
        gauges.findings(sessions.clone()),
    );
    render(&Overview {
        frame,
        online: online.map_err(Failure::from),
        hour: activity.map(Hour::new),
        latency: latency(&gauges.latency),
        store: aged(store, |report| report.map(Store::new).map_err(show::sentence)),
        findings: aged(findings, Findings::new),
    })
}

fn aged<T, U>(reading: Option<Reading<T>>, view: impl FnOnce(T) -> U) -> Option<(U, String)> {
    reading.map(|reading| (view(reading.value), show::ago(reading.taken.elapsed())))
}

fn latency(latency: &Latency) -> Option<Chart> {
    let [median, slow] = latency.series([50, 99]);
    let median = Series { name: "median".into(), tone: "login", values: median };
    let slow = Series { name: "99th percentile".into(), tone: "kicked", values: slow };
    Chart::lines(&[median, slow], |micros| match micros {
        0 => "0".to_owned(),
        1..1000 => format!("{micros} µs"),
        1000..100_000 => format!("{:.1} ms", micros as f64 / 1000.0),
        _ => format!("{} ms", micros / 1000),
    })
}

impl Online {
    async fn read(store: &Sessions) -> handstamp::Result<Option<Self>> {
        let Some(census) = store.inspect().census().await? else { return Ok(None) };
        let Census { at, users, sessions, devices, guests, bans, .. } = census;
        let mut devices: Vec<_> = devices.into_iter().collect();
        devices.sort_by_key(|(_, count)| Reverse(*count));
        let device = |(name, count): (String, u64)| Device {
            url: format!("/console/sessions?device={}", percent_encode(&name)),
            name,
            sessions: show::grouped(count),
            percent: words::percent(count as f64 / sessions.max(1) as f64),
        };
        let tiles =
            [("Users online", users), ("Sessions", sessions), ("Guests", guests), ("Bans", bans)];
        Ok(Some(Self {
            counted: Moment { at, now: store.inspect().now().await?.max(at) },
            tiles: tiles.map(|(label, count)| (label, show::grouped(count))),
            devices: devices.into_iter().map(device).collect(),
        }))
    }
}

impl Hour {
    fn new(
        Reading { value: (activity, fault), taken }: Reading<(Activity, Option<Error>)>,
    ) -> Self {
        let values = activity.series(|minute| minute.logins);
        let logins = Series { name: "logins".into(), tone: "login", values };
        let endings = ENDINGS.map(|reason| Series {
            name: show::reason(reason),
            tone: reason.as_str(),
            values: activity.series(|minute| minute.endings.get(&reason).map_or(0, |it| *it)),
        });
        let scope = match activity.reach() {
            _ if fault.is_some() => "Out of date: the event log cannot be read".to_owned(),
            _ if taken.elapsed() > RECENT => format!("As it was {}", show::ago(taken.elapsed())),
            Some(at) => {
                format!("Per minute, all instances, only since {}", at.strftime("%H:%M UTC"))
            }
            None => "Per minute, all instances".to_owned(),
        };
        Self {
            logins: Chart::bars(vec![logins], show::grouped),
            endings: Chart::bars(endings.into(), show::grouped),
            scope,
        }
    }
}

impl Store {
    fn new(report: StoreReport) -> Self {
        let limit = words::bytes(report.total(|primary| primary.max_memory.unwrap_or(0)));
        let mut facts = vec![
            ("Evictions", show::grouped(report.total(|primary| primary.evictions))),
            ("Hit rate", report.hit_ratio().map_or("No reads yet".to_owned(), words::percent)),
        ];
        if let Some(first) = report.primaries.first() {
            facts.extend([("Policy", first.policy.clone()), ("Version", first.version.clone())]);
        }
        if report.topology == Topology::Cluster {
            facts.push(("Primaries", report.primaries.len().to_string()));
        }
        Self {
            embedded: report.topology == Topology::Embedded,
            used: words::bytes(report.total(|primary| primary.used_memory)),
            limit: report.memory_ratio().map(|ratio| (limit, words::percent(ratio))),
            facts,
        }
    }
}

impl Findings {
    fn new(mut findings: Vec<Finding>) -> Self {
        findings.sort_by_key(|finding| Reverse(finding.level));
        let (passed, troubles) = findings.into_iter().partition(|it| it.level == Level::Ok);
        Self { troubles, passed }
    }
}
