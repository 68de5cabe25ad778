//! What is encrypted: WebTransport, and TLS under a WebSocket.

pub mod offer;
pub mod tls;
pub mod webtransport;
