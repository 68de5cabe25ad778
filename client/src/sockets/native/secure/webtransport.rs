//! A WebTransport session, as a socket for the datagrams of the UDP protocol.

use std::io;
use std::net::UdpSocket;
use std::pin::pin;
use std::sync::{Arc, LazyLock};
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use quinn::congestion::NewRenoConfig;
use quinn::crypto::rustls::QuicClientConfig;
use quinn::{ClientConfig, Endpoint, EndpointConfig, TokioRuntime, TransportConfig};
use tickwire_protocol::wire::limits::{QUIC_BUFFER_BYTES, QUIC_PACKET_BYTES};
use tokio::runtime::Handle;
use web_transport_quinn::{Session, SessionError};

use super::offer::{self, Offer};
use super::tls;
use crate::Address;
use crate::sockets::link::Socket;
use crate::sockets::native::udp::any_port;
use crate::sockets::native::{Background, HANDSHAKE_TIME};

/// One thread runs QUIC for all the connections of a process.
static RUNTIME: LazyLock<io::Result<Handle>> = LazyLock::new(|| {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let run = move || runtime.block_on(std::future::pending::<()>());
    std::thread::Builder::new().name("quic".into()).spawn(run)?;
    Ok(handle)
});

pub struct WebTransport {
    opening: Background<Opened>,
    opened: Option<Opened>,
}

/// Dropping a session alone would leave its connection open.
struct Opened(Session);

impl Drop for Opened {
    fn drop(&mut self) {
        quinn::Connection::close(&self.0, 0_u8.into(), b"");
    }
}

impl WebTransport {
    pub fn dial(address: &Address) -> io::Result<Self> {
        let address = address.clone();
        Ok(Self { opening: Background::start(move || open(&address))?, opened: None })
    }
}

impl Socket for WebTransport {
    fn name(&self) -> &'static str {
        "WebTransport"
    }

    fn is_ready(&mut self) -> io::Result<bool> {
        self.opened = self.opening.poll()?.or(self.opened.take());
        Ok(self.opened.is_some())
    }

    fn max_datagram_bytes(&self) -> usize {
        self.opened.as_ref().map_or(usize::MAX, |Opened(session)| session.max_datagram_size())
    }

    fn send(&mut self, datagram: Bytes) -> io::Result<()> {
        let Some(Opened(session)) = &self.opened else { return Ok(()) };
        session.send_datagram(datagram).map_err(ended)
    }

    fn receive(&mut self) -> io::Result<Option<Bytes>> {
        let Some(Opened(session)) = &self.opened else { return Ok(None) };
        match pin!(session.read_datagram()).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(datagram) => Ok(Some(datagram.map_err(ended)?)),
            Poll::Pending => Ok(None),
        }
    }
}

/// The error's own words would be the other end's.
fn ended(_: SessionError) -> io::Error {
    io::Error::other("the WebTransport session has ended")
}

fn open(address: &Address) -> io::Result<Opened> {
    let offer = offer::fetch(address)?;
    let port = offer.relay.port();
    let runtime = RUNTIME.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
    runtime.block_on(async {
        let session = tokio::time::timeout(HANDSHAKE_TIME, connect(address, offer)).await;
        session.map_err(|_| io::Error::other(format!("UDP port {port} did not answer")))?
    })
}

async fn connect(address: &Address, Offer { relay, hashes }: Offer) -> io::Result<Opened> {
    let mut tls =
        if hashes.is_empty() { tls::trusting_roots() } else { tls::trusting_hashes(hashes) };
    tls.alpn_protocols = vec![web_transport_quinn::ALPN.into()];
    let crypto = QuicClientConfig::try_from(tls).map_err(io::Error::other)?;
    let mut config = ClientConfig::new(Arc::new(crypto));
    config.transport_config(Arc::new(transport()));

    let socket = UdpSocket::bind(any_port(relay))?;
    let endpoint = Endpoint::new(EndpointConfig::default(), None, socket, Arc::new(TokioRuntime))?;
    let connecting = endpoint.connect_with(config, relay, &address.host);
    let connection = connecting.map_err(io::Error::other)?.await?;
    let url = format!("https://{}/", address.authority_at(relay.port()));
    let url: url::Url = url.parse().map_err(io::Error::other)?;
    Session::connect(connection, url).await.map(Opened).map_err(io::Error::other)
}

fn transport() -> TransportConfig {
    // As at the relay, the link does the pacing.
    let mut congestion = NewRenoConfig::default();
    congestion.initial_window(QUIC_BUFFER_BYTES as u64).loss_reduction_factor(1.0);
    let mut transport = TransportConfig::default();
    transport.congestion_controller_factory(Arc::new(congestion)).mtu_discovery_config(None);
    transport.initial_mtu(QUIC_PACKET_BYTES).min_mtu(QUIC_PACKET_BYTES);
    transport.receive_window((QUIC_BUFFER_BYTES as u32).into());
    transport
}
