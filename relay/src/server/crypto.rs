//! The cryptography that TLS and QUIC use.

use rustls::crypto::CryptoProvider;

#[allow(deprecated, reason = "the post-quantum provider takes minutes to build")]
pub fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}
