//! Metrics and the log of requests. Both name the route and never the URL, which names a user.

use std::time::{Duration, Instant};

use anyhow::Result;
use axum::extract::{MatchedPath, Request};
use axum::middleware::Next;
use axum::response::Response;
use metrics::{describe_counter, describe_histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

/// From a store on the same host to well past the deadline, in seconds.
const BUCKETS: [f64; 14] =
    [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5];

pub fn install() -> Result<PrometheusHandle> {
    let handle = PrometheusBuilder::new().set_buckets(&BUCKETS)?.install_recorder()?;
    describe_histogram!("handstamp_http_request_seconds", "Requests other than forward auth.");
    describe_counter!("handstamp_profile_headers_omitted_total", "Headers that had no room.");
    let kept = handle.clone();
    // Samples pile up in memory until this, or a scrape, sorts them into their buckets.
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            kept.run_upkeep();
        }
    });
    Ok(handle)
}

pub async fn observe(route: Option<MatchedPath>, request: Request, next: Next) -> Response {
    let (began, method) = (Instant::now(), request.method().clone());
    let response = next.run(request).await;
    let route = route.as_ref().map_or("unknown", MatchedPath::as_str).to_owned();
    let (status, took) = (response.status(), began.elapsed());
    tracing::debug!(%method, route, status = status.as_u16(), ?took, "request");
    let labels = [("route", route), ("status", status.as_str().to_owned())];
    metrics::histogram!("handstamp_http_request_seconds", &labels).record(took);
    response
}
