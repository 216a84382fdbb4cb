use std::sync::Arc;

use crate::tls::{Tls, TlsFiles};

/// Our own user on every node. Whatever a test does to other users, we can still look inside.
pub(crate) const ADMIN: &str = "testkit";
pub(crate) const ADMIN_PASSWORD: &str = "testkit-password";

/// How to set up the servers. The default has no password, no TLS and no persistence.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) lines: Vec<String>,
    pub(crate) tls: Option<Arc<Tls>>,
    pub(crate) unix_socket: bool,
    pub(crate) sentinel_password: Option<String>,
    has_users: bool,
}

impl Options {
    /// Adds a line to the configuration of each data node. It overrides testkit's own settings.
    pub fn config(mut self, line: impl Into<String>) -> Self {
        self.lines.push(line.into());
        self
    }

    /// Adds a user with `rules` such as `"~shop:* +@all -config"` to each data node, and switches
    /// the default user off.
    pub fn acl_user(mut self, name: &str, password: &str, rules: &str) -> Self {
        if !std::mem::replace(&mut self.has_users, true) {
            // It keeps its rights, because Redis 7.0 replays the AOF's transactions as this user.
            self = self.config("user default off resetpass ~* &* +@all");
        }
        let password = quoted(&format!(">{password}"));
        self.config(format!("user {name} on {password} {rules}"))
    }

    /// Makes the sentinels ask for this password.
    pub fn sentinel_password(mut self, password: &str) -> Self {
        self.sentinel_password = Some(password.to_owned());
        self
    }

    /// Uses only TLS on every port, and requires a client certificate.
    pub fn tls(mut self) -> Self {
        self.tls = Some(Arc::new(Tls::generate()));
        self
    }

    /// Listens on a Unix socket as well.
    pub fn unix_socket(mut self) -> Self {
        self.unix_socket = true;
        self
    }

    /// Syncs every write to disk, so that a restart keeps the data.
    pub fn aof(self) -> Self {
        self.config("appendonly yes").config("appendfsync always")
    }

    /// The client's PEM files, which last as long as these options or a server that uses them.
    #[track_caller]
    pub fn tls_files(&self) -> &TlsFiles {
        &self.tls.as_ref().expect("TLS files need Options::tls").client
    }

    pub(crate) fn scheme(&self) -> &'static str {
        if self.tls.is_some() { "rediss" } else { "redis" }
    }
}

/// One argument of a configuration line, whatever it holds.
pub(crate) fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | ..b' ' | 0x7f.. => format!("\\x{byte:02x}"),
        _ => char::from(byte).to_string(),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
