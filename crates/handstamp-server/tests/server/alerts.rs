//! The gauges, the alert rules and the page that lists the metrics.

use std::process::Command;

use testkit::{Options, Redis, wait_until};

use crate::support::{Launch, PATIENCE, Program, Server, assert_contains};

const RULES: &str = include_str!("../../../../deploy/prometheus-alerts.yml");
const PAGE: &str = include_str!("../../../../docs/metrics.md");

fn promtool(args: &[&str], input: &str) {
    let mut command = Command::new("promtool");
    assert!(command.output().is_ok(), "promtool is needed: it comes with Prometheus");
    command.args(args).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy"));
    Program(command).fed(input).exits(0);
}

fn scrape_until(server: &Server, line: &str) -> String {
    let mut metrics = String::new();
    wait_until(line, PATIENCE, || {
        metrics = server.keyless("GET /metrics").send().text;
        metrics.lines().any(|found| found == line)
    });
    metrics
}

#[test]
fn each_alert_fires_on_its_failure_and_none_on_health() {
    promtool(&["check", "rules", "prometheus-alerts.yml"], "");
    promtool(&["test", "rules", "prometheus-alerts.test.yml"], "");
}

#[test]
fn every_series_that_a_rule_names_is_exported_before_any_failure() {
    let redis = Redis::with(Options::default().config("maxmemory 64mb"));
    let server = Launch::on(&redis.url()).start();
    let metrics = scrape_until(&server, r#"handstamp_redis_memory_max_bytes{app="shop"} 67108864"#);
    let metrics = metrics + &scrape_until(&server, r#"handstamp_bans{app="shop"} 0"#);
    let named = RULES.split([' ', '(', ')', '[']).filter(|word| word.starts_with("handstamp_"));
    let named: Vec<_> = named.collect();
    assert!(named.len() > 10);
    for series in named {
        let is_it =
            |line: &str| line.strip_prefix(series).is_some_and(|it| it.starts_with([' ', '{']));
        assert!(metrics.lines().any(is_it), "{series} is not in: {metrics}");
    }
}

#[test]
fn every_metric_is_described_and_in_the_manual() {
    let redis = Redis::start();
    let server = Launch::on(&redis.url()).start();
    scrape_until(&server, r#"handstamp_bans{app="shop"} 0"#);
    let metrics = scrape_until(&server, r#"handstamp_redis_up{app="shop"} 1"#);
    promtool(&["check", "metrics"], &metrics);
    for declared in metrics.lines().filter_map(|line| line.strip_prefix("# TYPE handstamp_")) {
        assert_contains(PAGE, &format!("`{}", declared.split(' ').next().unwrap()));
    }
}

#[test]
fn an_instance_that_does_not_sweep_shows_who_is_online_and_when_redis_goes() {
    let redis = Redis::start();
    let sweeper = Launch::on(&redis.url()).start();
    let _sessions = ["alice", "alice", "bob"].map(|user| sweeper.login(user));
    scrape_until(&sweeper, r#"handstamp_sessions_online{app="shop"} 3"#);
    let other =
        Launch::on(&redis.url()).set("SWEEPER", "false").set("STORE_DEADLINE", "3s").start();
    scrape_until(&other, r#"handstamp_users_online{app="shop"} 2"#);
    redis.kill();
    scrape_until(&other, r#"handstamp_redis_up{app="shop"} 0"#);
}
