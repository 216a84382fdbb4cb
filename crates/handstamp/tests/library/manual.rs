//! The configuration that docs/operations.md recommends, read from that page.

use testkit::{Options, Redis, Sentinel};

const PAGE: &str = include_str!("../../../../docs/operations.md");

fn block(language: &str, number: usize) -> &'static str {
    let rest = PAGE.split(&format!("```{language}\n")).nth(number + 1).unwrap();
    rest.split_once("\n```").unwrap().0
}

/// Data nodes whose only user has the page's ACL.
pub fn node() -> Options {
    with_acl("")
}

pub fn cluster_node() -> Options {
    with_acl(block("acl", 1))
}

pub fn with_acl(more: &str) -> Options {
    let rules = block("acl", 0).strip_prefix("user handstamp on >PASSWORD ").unwrap();
    Options::default().acl_user("handstamp", "PASSWORD", &format!("{rules} {more}"))
}

pub fn redis_conf() -> &'static str {
    block("conf", 0)
}

/// The URL with the credentials of the page's user.
pub fn url(plain: &str) -> String {
    plain.replacen("://", "://handstamp:PASSWORD@", 1)
}

/// Gives the sentinels the page's user too.
pub fn sentinel_url(sentinel: &Sentinel) -> String {
    let rules = block("acl", 2).split(' ').skip(1);
    let command: Vec<_> = ["ACL", "SETUSER"].into_iter().chain(rules).collect();
    sentinel.sentinels().iter().for_each(|one| one.query(&command));
    format!("{}?sentinel_username=handstamp&sentinel_password=PASSWORD", url(&sentinel.url()))
}

/// Some denials are let pass, so only Redis's own log shows that the ACL is enough.
#[track_caller]
pub fn assert_nothing_denied(nodes: &[Redis]) {
    for node in nodes {
        let denied: Vec<redis::Value> = node.query(&["ACL", "LOG"]);
        assert!(denied.is_empty(), "{denied:?}");
    }
}
