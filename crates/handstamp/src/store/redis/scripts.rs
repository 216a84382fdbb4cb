//! The Lua scripts.

use std::sync::LazyLock;

use redis::Cmd;

/// Redis refuses a script without this flag whenever its memory is full.
const EVEN_WHEN_FULL: &str = "#!lua flags=allow-oom";
const NOT_WHEN_FULL: &str = "#!lua";
const COMMIT_BODY: &str = include_str!("lua/commit.lua");

pub(super) static COMMIT: LazyLock<Script> =
    LazyLock::new(|| Script::new(EVEN_WHEN_FULL, COMMIT_BODY));
pub(super) static COMMIT_GROWING: LazyLock<Script> =
    LazyLock::new(|| Script::new(NOT_WHEN_FULL, COMMIT_BODY));
pub(super) static LEASE: LazyLock<Script> =
    LazyLock::new(|| Script::new(NOT_WHEN_FULL, include_str!("lua/lease.lua")));
pub(super) static APPEND: LazyLock<Script> =
    LazyLock::new(|| Script::new(EVEN_WHEN_FULL, include_str!("lua/append.lua")));
pub(super) static HEADS: LazyLock<Script> =
    LazyLock::new(|| Script::new("#!lua flags=no-writes", include_str!("lua/heads.lua")));

pub(super) fn all() -> [&'static Script; 5] {
    [&COMMIT, &COMMIT_GROWING, &LEASE, &APPEND, &HEADS]
}

pub(super) struct Script {
    pub(super) source: String,
    sha: String,
}

impl Script {
    fn new(header: &str, body: &str) -> Self {
        let source = format!("{header}\n{body}");
        Self { sha: redis::Script::new(&source).get_hash().to_owned(), source }
    }

    /// The start of a call about some records, which goes on with the number of keys.
    pub(super) fn call(&self, records: usize) -> Cmd {
        let mut call = Cmd::with_capacity(12 + 14 * records, 192 + 704 * records);
        call.arg("EVALSHA").arg(&self.sha);
        call
    }
}

/// The same call with the script's text, for a node that does not have it.
pub(super) fn spelled_out(call: &Cmd) -> Option<Cmd> {
    let mut args = call.args_iter().filter_map(|arg| match arg {
        redis::Arg::Simple(bytes) => Some(bytes),
        _ => None,
    });
    let sha = args.nth(1)?;
    let script = all().into_iter().find(|script| script.sha.as_bytes() == sha)?;
    let mut full = redis::cmd("EVAL");
    full.arg(&script.source).arg(args.collect::<Vec<_>>());
    Some(full)
}
