//! What is encrypted: WebTransport, and TLS under a WebSocket.

mod offer;
pub mod tls;
pub mod webtransport;
