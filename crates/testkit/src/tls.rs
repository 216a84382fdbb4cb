use std::fs;
use std::path::PathBuf;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use redis::{ClientTlsConfig, TlsCertificates};
use tempfile::TempDir;

/// The PEM files that a client needs.
#[derive(Clone, Debug)]
pub struct TlsFiles {
    /// The authority that signed both the servers' certificate and the client's.
    pub ca: PathBuf,
    /// The client's certificate.
    pub cert: PathBuf,
    /// The client's private key.
    pub key: PathBuf,
}

/// A throwaway authority and its certificates, shared by all nodes of a topology.
#[derive(Debug)]
pub(crate) struct Tls {
    pub client: TlsFiles,
    dir: TempDir,
}

impl Tls {
    pub fn generate() -> Self {
        let dir = TempDir::with_prefix("handstamp-test-tls-").expect("create a folder");
        let write = |name: &str, pem: String| {
            fs::write(dir.path().join(name), pem).expect("write a PEM file");
        };
        let mut authority = params("authority");
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let authority = CertifiedIssuer::self_signed(authority, new_key()).expect("sign the CA");
        write("ca.crt", authority.pem());
        for name in ["server", "client"] {
            let key = new_key();
            let cert = params(name).signed_by(&key, &authority).expect("sign a certificate");
            write(&format!("{name}.crt"), cert.pem());
            write(&format!("{name}.key"), key.serialize_pem());
        }
        let client = TlsFiles {
            ca: dir.path().join("ca.crt"),
            cert: dir.path().join("client.crt"),
            key: dir.path().join("client.key"),
        };
        Self { client, dir }
    }

    pub fn server_config(&self, port: u16) -> String {
        let dir = self.dir.path().display();
        format!(
            "port 0\n\
             tls-port {port}\n\
             tls-ca-cert-file \"{dir}/ca.crt\"\n\
             tls-cert-file \"{dir}/server.crt\"\n\
             tls-key-file \"{dir}/server.key\"\n\
             tls-auth-clients yes\n\
             tls-replication yes\n\
             tls-cluster yes"
        )
    }

    pub fn client_certificates(&self) -> TlsCertificates {
        let read = |path| fs::read(path).expect("read a PEM file");
        TlsCertificates {
            client_tls: Some(ClientTlsConfig {
                client_cert: read(&self.client.cert),
                client_key: read(&self.client.key),
            }),
            root_cert: Some(read(&self.client.ca)),
        }
    }
}

/// Sets no extended key usage, because a server also shows its certificate as its peers' client.
fn params(name: &str) -> CertificateParams {
    let hosts = ["127.0.0.1".to_owned(), "localhost".to_owned()];
    let mut params = CertificateParams::new(hosts).expect("valid host names");
    params.distinguished_name.push(DnType::CommonName, format!("testkit {name}"));
    params
}

fn new_key() -> KeyPair {
    KeyPair::generate().expect("generate a key")
}
