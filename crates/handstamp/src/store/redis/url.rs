//! Store URLs. No error repeats any part of one, since it may hold a password.

use std::fmt;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;

use crate::error::{Error, Result};
use crate::store::unknown_scheme;

const PARAMETERS: [&str; 3] = ["db", "sentinel_username", "sentinel_password"];

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct StoreUrl {
    pub(super) topology: Topology,
    pub(super) tls: bool,
    pub(super) credentials: Credentials,
    pub(super) db: u16,
}

/// Built from the parts, with `***` for each password, so that no spelling lets one through.
impl fmt::Display for StoreUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |all: &[Address]| Vec::from_iter(all.iter().map(Address::to_string)).join(",");
        let mut query = Vec::from_iter((self.db > 0).then(|| format!("db={}", self.db)));
        let (kind, place) = match &self.topology {
            Topology::Server(address @ Address::Unix(_)) => ("+unix", address.to_string()),
            Topology::Server(address) => ("", address.to_string()),
            Topology::Cluster(seeds) => ("+cluster", list(seeds)),
            Topology::Sentinel { sentinels, name, credentials } => {
                query.extend(
                    credentials.username.iter().map(|it| format!("sentinel_username={it}")),
                );
                query.extend(credentials.password.iter().map(|_| "sentinel_password=***".into()));
                ("+sentinel", format!("{}/{name}", list(sentinels)))
            }
        };
        write!(f, "redis{}{kind}://", if self.tls { "s" } else { "" })?;
        if self.credentials.password.is_some() {
            write!(f, "{}:***@", self.credentials.username.as_deref().unwrap_or_default())?;
        }
        write!(f, "{place}{}{}", if query.is_empty() { "" } else { "?" }, query.join("&"))
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Topology {
    /// One server, or any node of a cluster.
    Server(Address),
    Sentinel {
        sentinels: Vec<Address>,
        name: String,
        credentials: Credentials,
    },
    Cluster(Vec<Address>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Address {
    Tcp(String, u16),
    Unix(PathBuf),
}

impl Address {
    /// An address as a node tells it, where no host means that node's own.
    pub(super) fn beside(&self, host: &str, port: u16) -> Self {
        match (host, self) {
            ("" | "?", Self::Tcp(own, _)) => Self::Tcp(own.clone(), port),
            _ => Self::Tcp(host.to_owned(), port),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(host, port) if host.contains(':') => write!(f, "[{host}]:{port}"),
            Self::Tcp(host, port) => write!(f, "{host}:{port}"),
            Self::Unix(path) => path.display().fmt(f),
        }
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Credentials {
    pub(super) username: Option<String>,
    pub(super) password: Option<String>,
}

/// Parses `[user:password@]hosts[/path][?query]` by hand: the usual parsers take one host only.
pub(crate) fn parse(scheme: &str, rest: &str) -> Result<StoreUrl> {
    let (base, kind) = scheme.split_once('+').unwrap_or((scheme, ""));
    let rest = rest.strip_prefix("//").filter(|_| matches!(base, "redis" | "rediss"));
    let rest = rest.ok_or_else(unknown_scheme)?;
    // Cutting at a known parameter and at the last @ lets a password hold any character unescaped.
    let query_at = PARAMETERS.iter().filter_map(|name| rest.find(&format!("?{name}="))).min();
    let (rest, query) = query_at.map_or((rest, ""), |at| (&rest[..at], &rest[at + 1..]));
    let (userinfo, place) = rest.rsplit_once('@').unwrap_or(("", rest));
    let (username, password) = userinfo.split_once(':').unwrap_or((userinfo, ""));
    let credentials = Credentials { username: decoded(username)?, password: decoded(password)? };
    if credentials.username.is_some() && credentials.password.is_none() {
        return Err(bad("write credentials as user:password@, or :password@ with no user"));
    }

    let (mut db, mut sentinel_credentials) = (None, Credentials::default());
    let unknown = || bad(format!("the only parameters are {}", PARAMETERS.join(", ")));
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        match (pair.split_once('='), kind) {
            (Some(("db", value)), _) => db = Some(value),
            (Some(("sentinel_username", value)), "sentinel") => {
                sentinel_credentials.username = decoded(value)?;
            }
            (Some(("sentinel_password", value)), "sentinel") => {
                sentinel_credentials.password = decoded(value)?;
            }
            _ => return Err(unknown()),
        }
    }
    if place.contains(['?', '#']) {
        return Err(unknown());
    }

    let (hosts, mut path) = place.split_once('/').unwrap_or((place, ""));
    let topology = match kind {
        "" if hosts.contains(',') => {
            return Err(bad("several hosts need redis+sentinel:// or redis+cluster://"));
        }
        "" => Topology::Server(address(hosts, 6379)?),
        "cluster" => Topology::Cluster(addresses(hosts, 6379)?),
        "sentinel" => {
            let (name, tail) = path.split_once('/').unwrap_or((path, ""));
            let name = decoded(name)?
                .ok_or_else(|| bad("the primary's /name must follow the sentinels"))?;
            path = tail;
            let sentinels = addresses(hosts, 26379)?;
            Topology::Sentinel { sentinels, name, credentials: sentinel_credentials }
        }
        "unix" if base == "redis" => {
            path = "";
            let socket = decoded(place)?.ok_or_else(|| bad("the socket's path is missing"))?;
            Topology::Server(Address::Unix(socket.into()))
        }
        _ => return Err(unknown_scheme()),
    };
    let db = match (db, path.trim_end_matches('/')) {
        (None, "") => Ok(0),
        (Some(db), "") | (None, db) => db.parse().map_err(|_| bad("the database must be a number")),
        _ => Err(bad("the database is given twice")),
    }?;
    Ok(StoreUrl { topology, tls: base == "rediss", credentials, db })
}

fn addresses(hosts: &str, default_port: u16) -> Result<Vec<Address>> {
    hosts.split(',').map(|host| address(host.trim(), default_port)).collect()
}

fn address(text: &str, default_port: u16) -> Result<Address> {
    let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
        Some((host, port)) => (host, port.parse().map_err(|_| bad("a port must be 0 to 65535"))?),
        None => (text, default_port),
    };
    let ipv6 = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
    let allowed =
        |c: char| c.is_ascii_alphanumeric() || "-._".contains(c) || ipv6.is_some() && c == ':';
    let host = ipv6.unwrap_or(host);
    if host.is_empty() || !host.chars().all(allowed) {
        return Err(bad("a host is missing or malformed"));
    }
    Ok(Address::Tcp(host.to_owned(), port))
}

fn decoded(text: &str) -> Result<Option<String>> {
    let text = percent_decode_str(text).decode_utf8().map_err(|_| bad("an escape is not UTF-8"))?;
    Ok(Some(text.into_owned()).filter(|text| !text.is_empty()))
}

fn bad(reason: impl ToString) -> Error {
    Error::setting("store", reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(url: &str) -> Result<StoreUrl> {
        let (scheme, rest) = url.split_once(':').unwrap();
        parse(scheme, rest)
    }

    fn tcp(host: &str, port: u16) -> Address {
        Address::Tcp(host.to_owned(), port)
    }

    #[test]
    fn a_password_works_escaped_or_not() {
        for url in ["redis://app:p@:/#?w@h/3", "redis://app:p%40%3A%2F%23%3Fw@h:6379?db=3"] {
            let url = read(url).unwrap();
            assert_eq!(url.credentials.password.as_deref(), Some("p@:/#?w"));
            assert_eq!(url.credentials.username.as_deref(), Some("app"));
            assert!(url.topology == Topology::Server(tcp("h", 6379)));
            assert_eq!(url.db, 3);
        }
    }

    #[test]
    fn each_topology_is_read() {
        let url = read("rediss+sentinel://:a@h1,[::1]:7/main/2?sentinel_password=b@c").unwrap();
        let credentials = Credentials { username: None, password: Some("b@c".into()) };
        let sentinels = vec![tcp("h1", 26379), tcp("::1", 7)];
        assert!(url.topology == Topology::Sentinel { sentinels, name: "main".into(), credentials });
        assert!(url.tls && url.db == 2);

        let url = read("redis+cluster://a:1, b:2").unwrap();
        assert!(url.topology == Topology::Cluster(vec![tcp("a", 1), tcp("b", 2)]));
        let url = read("redis+unix://:pw@/run/redis.sock?db=1").unwrap();
        assert!(url.topology == Topology::Server(Address::Unix("/run/redis.sock".into())));
    }

    #[test]
    fn a_shown_url_has_no_password() {
        for (url, shown) in [
            ("redis://app:p@:/#?w@h/3", "redis://app:***@h:6379?db=3"),
            ("redis+cluster://a:1,[::1]", "redis+cluster://a:1,[::1]:6379"),
            ("redis+unix://:pw@/run/redis.sock", "redis+unix://:***@/run/redis.sock"),
            (
                "rediss+sentinel://:a@h/main?sentinel_password=b@c&sentinel_username=s",
                "rediss+sentinel://:***@h:26379/main?sentinel_username=s&sentinel_password=***",
            ),
        ] {
            assert_eq!(read(url).unwrap().to_string(), shown);
        }
    }

    #[test]
    fn a_bad_url_is_refused_without_its_password() {
        for url in [
            "redis://:hunter2@",
            "redis://hunter2@h",
            "redis://app:hunter2",
            "redis://:hunter2@h/x",
            "redis://:hunter2@h/1?db=2",
            "redis://:hunter2@a,b",
            "redis://h?password=hunter2",
            "redis://h?sentinel_password=hunter2",
            "redis+sentinel://:hunter2@h",
            "redis+other://:hunter2@h",
        ] {
            let error = read(url).err().unwrap_or_else(|| panic!("{url} passed")).to_string();
            assert!(error.starts_with("store: ") && !error.contains("hunter2"), "{error}");
        }
    }
}
