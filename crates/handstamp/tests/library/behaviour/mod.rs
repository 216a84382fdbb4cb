//! One suite, run on every store. Cases share a topology and each has an app of its own. Redis
//! gives no more rights than the manual asks for.
//!
//! `HANDSTAMP_TEST_CASE=text` runs only the cases whose names hold that text.

/// Lists a module's cases. The compiler warns of one that is left out.
macro_rules! cases {
    ($($case:ident),+ $(,)?) => {
        pub const CASES: &[super::Case] =
            &[$((stringify!($case), |app| super::runner::block_on($case(app)))),+];
    };
}

mod bans;
mod data;
mod events;
mod freshness;
mod guests;
mod input;
mod kicks;
mod limits;
mod login;
mod races;
mod runner;
mod sweeper;
mod throttle;
mod time;

use testkit::{Cluster, Redis};

use self::runner::{App, Case, Store, run};
use crate::manual;
use crate::support::{steady, steady_sentinel};

fn suite(store: &Store) {
    // These mostly sleep, and must not be starved by the others.
    let timed = [time::CASES, sweeper::CASES, throttle::CASES].concat();
    let rest = [
        races::CASES,
        input::CASES,
        bans::CASES,
        data::CASES,
        events::CASES,
        freshness::CASES,
        guests::CASES,
        kicks::CASES,
        limits::CASES,
        login::CASES,
    ];
    run(store, &[(&timed, timed.len()), (&rest.concat(), 6)]);
}

#[test]
fn in_memory() {
    suite(&Store::Memory);
}

#[test]
fn in_a_file() {
    suite(&Store::Folder(tempfile::tempdir().unwrap()));
}

#[test]
fn on_standalone_redis() {
    let redis = Redis::with(manual::node().config(manual::redis_conf()));
    suite(&Store::Redis(manual::url(&redis.url())));
    manual::assert_nothing_denied(&[redis]);
}

#[test]
fn on_sentinel() {
    let sentinel = steady_sentinel(manual::node());
    suite(&Store::Redis(manual::sentinel_url(&sentinel)));
    manual::assert_nothing_denied(sentinel.nodes());
    manual::assert_nothing_denied(sentinel.sentinels());
}

#[test]
fn on_cluster() {
    let cluster = steady(Cluster::with(manual::cluster_node()));
    suite(&Store::Redis(manual::url(&cluster.url())));
    manual::assert_nothing_denied(cluster.nodes());
}
