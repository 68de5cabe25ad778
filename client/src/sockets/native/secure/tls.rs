//! TLS, and whose certificates a client believes.

use std::io;
use std::net::TcpStream;
use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{
    CertificateError, ClientConfig, ClientConnection, ConfigBuilder, DigitallySignedStruct, Error,
    RootCertStore, SignatureScheme, StreamOwned, WantsVerifier,
};
use sha2::{Digest, Sha256};

#[allow(deprecated, reason = "the post-quantum provider takes minutes to build")]
static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(rustls::crypto::ring::default_provider()));

/// The system's, or those that `SSL_CERT_FILE` or `SSL_CERT_DIR` name.
static ROOTS: LazyLock<Arc<RootCertStore>> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    Arc::new(roots)
});

fn builder() -> ConfigBuilder<ClientConfig, WantsVerifier> {
    let builder = ClientConfig::builder_with_provider(PROVIDER.clone());
    builder.with_safe_default_protocol_versions().expect("ring has every version")
}

pub fn trusting_roots() -> ClientConfig {
    builder().with_root_certificates(ROOTS.clone()).with_no_client_auth()
}

/// `hashes` are SHA-256, in hex.
pub fn trusting_hashes(hashes: Vec<String>) -> ClientConfig {
    let verifier = Arc::new(Hashes(hashes));
    builder().dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth()
}

/// Blocks for the handshake. If the other end speaks no TLS, the error's kind is `Unsupported`.
pub fn connect(
    host: &str,
    mut socket: TcpStream,
) -> io::Result<StreamOwned<ClientConnection, TcpStream>> {
    let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
    let mut connection =
        ClientConnection::new(Arc::new(trusting_roots()), name).map_err(io::Error::other)?;
    connection.complete_io(&mut socket).map_err(explain)?;
    Ok(StreamOwned::new(connection, socket))
}

fn explain(error: io::Error) -> io::Error {
    match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(Error::InvalidMessage(_)) => io::Error::new(
            io::ErrorKind::Unsupported,
            "that port speaks no TLS: the relay needs --cert and --key or a proxy, or else the address needs its #key=",
        ),
        Some(Error::InvalidCertificate(CertificateError::UnknownIssuer)) => io::Error::other(
            "its certificate is from no authority that this system trusts: SSL_CERT_FILE names others",
        ),
        _ => error,
    }
}

/// Believes a relay's own certificate, as a browser does that is given its hash.
#[derive(Debug)]
struct Hashes(Vec<String>);

impl ServerCertVerifier for Hashes {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let is_known = self.0.contains(&hex::encode(Sha256::digest(certificate)));
        is_known.then(ServerCertVerified::assertion).ok_or_else(|| {
            Error::General("its certificate is none of those that it published".into())
        })
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &PROVIDER.signature_verification_algorithms;
        verify_tls12_signature(message, certificate, signed, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &PROVIDER.signature_verification_algorithms;
        verify_tls13_signature(message, certificate, signed, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}
