//! WebTransport. A session carries the datagrams of the UDP protocol, so the hub runs it as it does
//! a UDP connection.

use std::io;
use std::net::UdpSocket;
use std::sync::Arc;
use std::time::Duration;

use hyper::StatusCode;
use quinn::congestion::NewRenoConfig;
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Endpoint, EndpointConfig, Incoming, ServerConfig, TokioRuntime, TransportConfig};
use tickwire_protocol::wire::limits::{QUIC_BUFFER_BYTES, QUIC_PACKET_BYTES};
use tickwire_protocol::wire::udp::MAX_DATAGRAM_BYTES;
use tokio::sync::mpsc::{self, Sender, WeakSender};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};
use web_transport_quinn::{Request, Session};

use super::Secure;
use crate::Limits;
use crate::address::SessionId;
use crate::places::{Places, Source};
use crate::server::inputs::Input;
use crate::server::limits::{MAX_HANDSHAKES, MAX_SESSION_DATAGRAMS};
use crate::server::origins::{Host, Origins};

/// Closing discards what QUIC has not sent, so the last words get this long to leave.
const FAREWELL: Duration = Duration::from_millis(100);
/// HTTP/3 needs three one-way streams and one for the session. The rest is for its extensions.
const MAX_STREAMS: u8 = 8;
/// What a client can have waiting on those streams, which carry only its request.
const STREAM_WINDOW_BYTES: u32 = 32 << 10;
/// What a client can have waiting in datagrams, before the oldest are lost.
const RECEIVE_BUFFER_BYTES: usize = 128 << 10;

/// The most that quinn and WebTransport put around a datagram.
const FRAMING_BYTES: usize = 39;
const _: () = assert!(MAX_DATAGRAM_BYTES + FRAMING_BYTES <= QUIC_PACKET_BYTES as usize);

pub fn endpoint(socket: UdpSocket, secure: &Secure) -> io::Result<Endpoint> {
    // The link paces itself and rides out loss, which QUIC would answer by holding ticks back.
    let mut congestion = NewRenoConfig::default();
    congestion.initial_window(QUIC_BUFFER_BYTES as u64).loss_reduction_factor(1.0);
    let mut transport = TransportConfig::default();
    transport
        .congestion_controller_factory(Arc::new(congestion))
        .initial_mtu(QUIC_PACKET_BYTES)
        .min_mtu(QUIC_PACKET_BYTES)
        .mtu_discovery_config(None)
        .max_concurrent_bidi_streams(MAX_STREAMS.into())
        .max_concurrent_uni_streams(MAX_STREAMS.into())
        .receive_window(STREAM_WINDOW_BYTES.into())
        .datagram_receive_buffer_size(Some(RECEIVE_BUFFER_BYTES))
        .datagram_send_buffer_size(QUIC_BUFFER_BYTES);
    let crypto = QuicServerConfig::try_from(secure.quic.clone()).map_err(io::Error::other)?;
    let mut config = ServerConfig::with_crypto(Arc::new(crypto));
    config
        .transport_config(Arc::new(transport))
        .max_incoming(MAX_HANDSHAKES)
        .incoming_buffer_size(STREAM_WINDOW_BYTES.into());
    Endpoint::new(EndpointConfig::default(), Some(config), socket, Arc::new(TokioRuntime))
}

pub async fn accept(
    endpoint: Endpoint,
    origins: Arc<Origins>,
    limits: Limits,
    inputs: WeakSender<Input>,
) {
    // Sessions are counted apart, since the link within a session takes a place among the clients.
    let places = Places::within(&limits);
    let handshakes = Arc::new(Semaphore::new(MAX_HANDSHAKES));
    let mut serial = 0_u64;
    while let Some(incoming) = endpoint.accept().await {
        // Under load a client first proves its address, so forged ones cannot fill every place.
        let is_busy = handshakes.available_permits() < MAX_HANDSHAKES * 3 / 4;
        if is_busy && !incoming.remote_address_validated() {
            let _ = incoming.retry();
            continue;
        }
        let ip = incoming.remote_address().ip();
        let permits = (places.take(Source::of(ip)), handshakes.clone().try_acquire_owned());
        let (Some(place), Ok(handshake), Some(inputs)) = (permits.0, permits.1, inputs.upgrade())
        else {
            incoming.refuse();
            continue;
        };
        serial += 1;
        let served =
            serve(incoming, handshake, SessionId { ip, serial }, origins.clone(), limits, inputs);
        tokio::spawn(async move { drop((served.await, place)) });
    }
}

async fn serve(
    incoming: Incoming,
    handshake: OwnedSemaphorePermit,
    id: SessionId,
    origins: Arc<Origins>,
    limits: Limits,
    inputs: Sender<Input>,
) -> Option<()> {
    let connection = timeout(limits.handshake_time, incoming).await.ok()?.ok()?;
    let session = timeout(limits.handshake_time, open(connection.clone(), &origins)).await;
    drop(handshake);
    if let Ok(Some(session)) = session {
        carry(&session, id, limits.silence_time, &inputs).await;
        let _ = inputs.send(Input::SessionClosed(id)).await;
        sleep(FAREWELL).await;
    }
    connection.close(0_u8.into(), b"");
    Some(())
}

async fn open(connection: quinn::Connection, origins: &Origins) -> Option<Session> {
    let request = Request::accept(connection.clone()).await.ok()?;
    let origin = request.headers.get("origin").map(|origin| origin.to_str().unwrap_or_default());
    if origins.check_session(origin, &Host::parse(request.url.host_str()?)?).is_err() {
        request.reject(StatusCode::FORBIDDEN).await.ok()?;
        sleep(FAREWELL).await;
        return None;
    }
    request.ok().await.ok()
}

/// Runs until the client goes or falls silent, or the relay stops.
async fn carry(
    session: &Session,
    id: SessionId,
    time_limit: Duration,
    inputs: &Sender<Input>,
) -> Option<()> {
    let (queue, mut outgoing) = mpsc::channel(MAX_SESSION_DATAGRAMS);
    inputs.send(Input::SessionOpened(id, queue)).await.ok()?;
    let read = async {
        while let Ok(Ok(datagram)) = timeout(time_limit, session.read_datagram()).await {
            // Once the relay stops nobody listens, but its last words are still to be written.
            let _ = inputs.send(Input::Datagram(id, datagram)).await;
        }
        None
    };
    let write = async {
        loop {
            session.send_datagram(outgoing.recv().await?).ok()?;
        }
    };
    tokio::select! {
        ended = read => ended,
        ended = write => ended,
    }
}
