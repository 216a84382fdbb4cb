//! Who is online, and the state of the store.

use std::collections::BTreeMap;

use axum::Json;
use handstamp::Timestamp;
use handstamp::inspect::{Census, PrimaryReport};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Answer;
use super::caller::{Caller, Viewers};
use super::input::Input;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Stats {
    pub app: String,
    /// The store's clock.
    pub now: Timestamp,
    /// What the last sweep counted. Null if there was none within the hour.
    #[schema(required, value_type = Option<Online>)]
    pub online: Option<Census>,
    /// `embedded`, `standalone`, `sentinel` or `cluster`.
    pub topology: String,
    /// The Redis primaries that answer.
    pub primaries: Vec<Primary>,
    /// The addresses of those that do not.
    pub unreachable: Vec<String>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "only describes the library's type")]
pub struct Online {
    /// When the sweep ended.
    at: Timestamp,
    users: u64,
    /// Those users' sessions.
    sessions: u64,
    /// Those sessions by device type, for the first 32 types. No type is the empty string.
    devices: BTreeMap<String, u64>,
    guests: u64,
    bans: u64,
}

/// Its counts run from its start, and cover every program that uses it.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Primary {
    pub address: String,
    pub version: String,
    pub latency_seconds: f64,
    pub used_memory_bytes: u64,
    /// Null if there is no limit.
    #[schema(required)]
    pub max_memory_bytes: Option<u64>,
    pub policy: String,
    pub evictions: u64,
    pub hits: u64,
    pub misses: u64,
    /// From 0 to 1. Null before the first look-up.
    #[schema(required)]
    pub hit_ratio: Option<f64>,
    pub append_only: bool,
    pub uptime_seconds: u64,
    pub replicas: usize,
}

impl From<PrimaryReport> for Primary {
    fn from(report: PrimaryReport) -> Self {
        Self {
            hit_ratio: report.hit_ratio(),
            address: report.address,
            version: report.version,
            latency_seconds: report.latency.as_secs_f64(),
            used_memory_bytes: report.used_memory,
            max_memory_bytes: report.max_memory,
            policy: report.policy,
            evictions: report.evictions,
            hits: report.hits,
            misses: report.misses,
            append_only: report.append_only,
            uptime_seconds: report.uptime.as_secs(),
            replicas: report.replicas,
        }
    }
}

/// Read who is online, and the state of the store
///
/// Roles: viewer, admin.
#[utoipa::path(get, path = "/v1/stats", tag = "operations",
    responses((status = 200, description = "The figures", body = Stats)))]
pub async fn stats(Caller { sessions, .. }: Caller<Viewers>, _: Input) -> Answer<Stats> {
    let (online, report) =
        tokio::try_join!(sessions.inspect().census(), sessions.inspect().store())?;
    Ok(Json(Stats {
        app: sessions.app().to_owned(),
        now: sessions.inspect().now().await?,
        online,
        topology: report.topology.as_str().to_owned(),
        primaries: report.primaries.into_iter().map(Primary::from).collect(),
        unreachable: report.unreachable.into_iter().map(|(address, _)| address).collect(),
    }))
}
