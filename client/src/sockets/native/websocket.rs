//! A WebSocket, with TLS or without.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use bytes::Bytes;
use tickwire_protocol::wire::Records;
use tickwire_protocol::wire::limits::{MAX_MESSAGE_TO_CLIENT_BYTES, MAX_UNSENT_BYTES};
use tickwire_protocol::wire::udp::FULL;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, HandshakeError, Message};

use super::{Background, tcp};
use crate::Address;
use crate::sockets::link::Socket;

/// More than can be unsent, with its framing. Only pongs that are never read can fill it.
const MAX_BUFFER_BYTES: usize = 2 * MAX_UNSENT_BYTES;

const MAX_FRAME_BYTES: usize = Records::sealed_bytes(MAX_MESSAGE_TO_CLIENT_BYTES);

type Opened = tungstenite::WebSocket<Box<dyn Stream>>;

/// With TLS or without.
trait Stream: Read + Write + Send + Sync {}

impl<T: Read + Write + Send + Sync> Stream for T {}

pub struct WebSocket {
    opening: Background<Opened>,
    opened: Option<Opened>,
    is_encrypted: bool,
}

impl WebSocket {
    pub fn dial(address: &Address) -> io::Result<Self> {
        let (is_encrypted, address) = (address.is_encrypted(), address.clone());
        Ok(Self { opening: Background::start(move || open(&address))?, opened: None, is_encrypted })
    }
}

impl Socket for WebSocket {
    fn name(&self) -> &'static str {
        if self.is_encrypted { "WebSocket, TLS" } else { "WebSocket" }
    }

    fn is_ready(&mut self) -> io::Result<bool> {
        self.opened = self.opening.poll()?.or(self.opened.take());
        Ok(self.opened.is_some())
    }

    fn is_drained(&mut self) -> bool {
        self.opened.as_mut().is_some_and(|socket| socket.flush().is_ok())
    }

    fn send(&mut self, bytes: Bytes) -> io::Result<()> {
        let Some(socket) = &mut self.opened else { return Ok(()) };
        done(socket.write(Message::Binary(bytes))).map(drop)
    }

    fn receive(&mut self) -> io::Result<Option<Bytes>> {
        let Some(socket) = &mut self.opened else { return Ok(None) };
        // Reading on after any other kind would let a stream of pings hold the caller.
        Ok(done(socket.read())?.filter(Message::is_binary).map(Message::into_data))
    }
}

/// `None` if the socket would have blocked.
fn done<T>(result: Result<T, Error>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Error::Io(error)) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
        Err(Error::Io(error)) => Err(error),
        Err(Error::Capacity(error)) => Err(io::Error::other(error)),
        Err(_) => Err(io::Error::other("the relay closed the connection")),
    }
}

fn open(address: &Address) -> io::Result<Opened> {
    let tcp = tcp::connect(address)?;
    let stream = wrap(address, tcp.try_clone()?)?;
    let config = WebSocketConfig::default()
        .read_buffer_size(4096)
        .max_write_buffer_size(MAX_BUFFER_BYTES)
        .max_frame_size(Some(MAX_FRAME_BYTES))
        .max_message_size(Some(MAX_FRAME_BYTES));
    let url = format!("ws://{}{}", address.authority(), address.path());
    let (socket, _) =
        tungstenite::client::client_with_config(url, stream, Some(config)).map_err(|error| {
            io::Error::other(match error {
                HandshakeError::Failure(Error::Http(answer)) if answer.status() == 429 => {
                    FULL.into()
                }
                error => format!("what answers there is no relay's client port ({error})"),
            })
        })?;
    tcp.set_nonblocking(true)?;
    Ok(socket)
}

fn wrap(address: &Address, tcp: TcpStream) -> io::Result<Box<dyn Stream>> {
    match address.is_encrypted() {
        #[cfg(feature = "webtransport")]
        true => Ok(Box::new(super::secure::tls::connect(&address.host, tcp)?)),
        _ => Ok(Box::new(tcp)),
    }
}
