//! Opening connections, with the same options to every node.

use std::path::Path;
use std::time::Duration;

use parking_lot::Mutex;
use redis::aio::MultiplexedConnection;
use redis::io::tcp::TcpSettings;
use redis::{
    AsyncConnectionConfig, Client, ClientTlsConfig, ConnectionAddr, IntoConnectionInfo, Pipeline,
    RedisConnectionInfo, RedisResult, TlsCertificates, Value,
};

use super::fault::{Fault, within};
use super::url::{Address, Credentials, StoreUrl};
use crate::error::{Error, Result};
use crate::settings::{Settings, Tls};

#[derive(Clone)]
pub(super) struct Dialer {
    login: RedisConnectionInfo,
    tls: Option<TlsCertificates>,
    /// How long to wait for a node before giving its connection up.
    pub(super) patience: Duration,
}

impl Dialer {
    pub(super) fn new(url: &StoreUrl, settings: &Settings) -> Result<Self> {
        if !url.tls && settings.tls != Tls::default() {
            return Err(Error::setting("tls", "certificates need a rediss:// store URL"));
        }
        let dialer = Self {
            login: login(&url.credentials).set_db(url.db.into()),
            tls: url.tls.then(|| certificates(&settings.tls)).transpose()?,
            patience: settings.store_deadline,
        };
        // Building a client is what parses the certificates.
        let trial = dialer.client(&Address::Tcp("localhost".to_owned(), 0));
        trial.map_err(|error| Error::setting("tls", error))?;
        Ok(dialer)
    }

    /// For sentinels, which have credentials of their own and no databases.
    pub(super) fn with_credentials(&self, credentials: &Credentials) -> Self {
        Self { login: login(credentials), ..self.clone() }
    }

    pub(super) fn client(&self, address: &Address) -> RedisResult<Client> {
        let address = match (address.clone(), &self.tls) {
            (Address::Unix(path), _) => ConnectionAddr::Unix(path),
            (Address::Tcp(host, port), None) => ConnectionAddr::Tcp(host, port),
            (Address::Tcp(host, port), Some(_)) => {
                ConnectionAddr::TcpTls { host, port, insecure: false, tls_params: None }
            }
        };
        let info = address.into_connection_info()?.set_redis_settings(self.login.clone());
        let info = info.set_tcp_settings(TcpSettings::default().set_nodelay(true));
        match &self.tls {
            Some(certificates) => Client::build_with_tls(info, certificates.clone()),
            None => Client::open(info),
        }
    }

    pub(super) async fn connect(&self, address: &Address) -> Result<MultiplexedConnection, Fault> {
        // The driver's own timers are off: every call has one deadline, ours.
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(None)
            .set_response_timeout(None)
            .set_pipeline_buffer_size(1024);
        let client = self.client(address)?;
        // TCP, TLS and AUTH are a round trip or two each.
        within(2 * self.patience, client.get_multiplexed_async_connection_with_config(&config))
            .await
    }
}

/// A connection for occasional questions, opened when it is needed.
pub(super) struct Peer {
    pub(super) address: Address,
    connection: Mutex<Option<MultiplexedConnection>>,
}

impl Peer {
    pub(super) fn new(address: Address) -> Self {
        Self { address, connection: Mutex::new(None) }
    }

    pub(super) fn is_connected(&self) -> bool {
        self.connection.lock().is_some()
    }

    /// The replies, which may be errors.
    pub(super) async fn ask(
        &self,
        dialer: &Dialer,
        questions: &Pipeline,
        patience: Duration,
    ) -> Result<Vec<Value>, Fault> {
        let open = self.connection.lock().clone();
        let asked = within(patience, async {
            let mut connection = match open {
                Some(connection) => connection,
                None => dialer.connect(&self.address).await?,
            };
            *self.connection.lock() = Some(connection.clone());
            Ok::<_, Fault>(connection.send_packed_commands(questions, 0, questions.len()).await?)
        });
        asked.await.inspect_err(|_| *self.connection.lock() = None)
    }
}

fn login(credentials: &Credentials) -> RedisConnectionInfo {
    let mut login = RedisConnectionInfo::default().set_skip_set_lib_name();
    if let Some(username) = &credentials.username {
        login = login.set_username(username);
    }
    if let Some(password) = &credentials.password {
        login = login.set_password(password);
    }
    login
}

fn certificates(tls: &Tls) -> Result<TlsCertificates> {
    // The driver panics without a default provider. One that the application chose stays.
    #[allow(deprecated, reason = "ring is the provider that builds everywhere")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client_tls = match (&tls.cert_file, &tls.key_file) {
        (Some(cert), Some(key)) => Some(ClientTlsConfig {
            client_cert: pem("tls.cert_file", cert)?,
            client_key: pem("tls.key_file", key)?,
        }),
        (None, None) => None,
        _ => return Err(Error::setting("tls", "cert_file and key_file go together")),
    };
    let root_cert = tls.ca_file.as_deref().map(|path| pem("tls.ca_file", path)).transpose()?;
    Ok(TlsCertificates { client_tls, root_cert })
}

fn pem(setting: &str, path: &Path) -> Result<Vec<u8>> {
    let refusal = |reason| Error::setting(setting, format!("{}: {reason}", path.display()));
    let text = std::fs::read_to_string(path).map_err(|error| refusal(error.to_string()))?;
    let start = text.find("-----BEGIN").ok_or_else(|| refusal("not a PEM file".to_owned()))?;
    Ok(text[start..].into())
}
