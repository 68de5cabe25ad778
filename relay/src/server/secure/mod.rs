//! What is encrypted: WebTransport, and TLS on the clients' TCP port.

mod operators;
mod own;
pub mod webtransport;

use std::io;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::server::ResolvesServerCert;
use tokio_rustls::TlsAcceptor;

use super::config::{Config, Error};
use super::crypto::provider;
use crate::server::limits::CERTIFICATE_RENEWAL_TIME;
use operators::OperatorsCertificate;
use own::OwnCertificates;

pub struct Secure {
    /// The UDP port of WebTransport.
    pub port: u16,
    /// Only with the operator's certificate, since a browser takes no other for a page.
    pub tls: Option<TlsAcceptor>,
    quic: ServerConfig,
    own: Option<Arc<OwnCertificates>>,
}

impl Secure {
    pub fn new(config: &Config, port: u16) -> Result<Self, Error> {
        let alpn = web_transport_quinn::ALPN;
        if let Some(files) = &config.certificate {
            let certificate = Arc::new(OperatorsCertificate::load(files.clone())?);
            let tls = Some(Arc::new(tls_config(certificate.clone(), "http/1.1")?).into());
            return Ok(Self { port, tls, quic: tls_config(certificate, alpn)?, own: None });
        }
        let period = config.renewal_period.unwrap_or(CERTIFICATE_RENEWAL_TIME);
        let own = Arc::new(OwnCertificates::new(period)?);
        Ok(Self { port, tls: None, quic: tls_config(own.clone(), alpn)?, own: Some(own) })
    }

    /// The hashes by which a client knows the relay's own certificates.
    pub fn hashes(&self) -> Vec<String> {
        self.own.as_ref().map(|own| own.hashes()).unwrap_or_default()
    }
}

fn tls_config(certificates: Arc<dyn ResolvesServerCert>, alpn: &str) -> io::Result<ServerConfig> {
    let builder = ServerConfig::builder_with_provider(provider().into())
        .with_safe_default_protocol_versions();
    let mut config =
        builder.map_err(io::Error::other)?.with_no_client_auth().with_cert_resolver(certificates);
    config.alpn_protocols = vec![alpn.into()];
    Ok(config)
}
