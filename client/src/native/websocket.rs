//! The WebSocket carrier.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::net::TcpStream;

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::wire::limits::{MAX_MESSAGE_TO_CLIENT_BYTES, MAX_UNSENT_BYTES};
use tickwire_protocol::wire::udp::FULL;
use tickwire_protocol::{DelayLine, Impairment, Time};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, HandshakeError, Message};

use super::carrier::{Background, Carrier, check_unsent};
use super::{Address, random, tcp};
use crate::Traffic;

/// Beyond this many, messages wait in the socket instead.
const MAX_DELAYED_MESSAGES: usize = 256;
/// More than can be unsent, with its framing. Only pongs that are never read can fill it.
const MAX_BUFFER_BYTES: usize = 2 * MAX_UNSENT_BYTES;

type Socket = tungstenite::WebSocket<Box<dyn Stream>>;

/// With TLS or without.
trait Stream: Read + Write + Send + Sync {}

impl<T: Read + Write + Send + Sync> Stream for T {}

pub struct WebSocket {
    opening: Background<Socket>,
    socket: Option<Socket>,
    impairment: Impairment,
    outgoing: DelayLine<(Lane, Bytes)>,
    incoming: DelayLine<Bytes>,
    live: VecDeque<Bytes>,
    bulk: VecDeque<Bytes>,
    unsent_bytes: usize,
    /// Why the socket has ended. It is told after the messages that came before.
    ended: Option<io::Error>,
    traffic: Traffic,
}

impl WebSocket {
    pub fn dial(address: &Address, impairment: Impairment) -> io::Result<Self> {
        let carrier = if address.is_encrypted() { "WebSocket, TLS" } else { "WebSocket" };
        let address = address.clone();
        Ok(Self {
            opening: Background::start(move || open(&address))?,
            socket: None,
            impairment,
            outgoing: DelayLine::new(random()?),
            incoming: DelayLine::new(random()?),
            live: VecDeque::new(),
            bulk: VecDeque::new(),
            unsent_bytes: 0,
            ended: None,
            traffic: Traffic { carrier, ..Traffic::default() },
        })
    }

    fn read(&mut self, now: Time) -> io::Result<()> {
        while self.incoming.len() < MAX_DELAYED_MESSAGES
            && let Some(socket) = &mut self.socket
            && let Some(message) = done(socket.read())?
        {
            // Nothing else counts towards the limit, so a stream of pings would hold the caller.
            let Message::Binary(message) = message else { break };
            self.traffic.bytes_in += message.len() as u64;
            self.incoming.push_in_order(message, &self.impairment, now);
        }
        Ok(())
    }

    fn write(&mut self) -> io::Result<()> {
        let Some(socket) = &mut self.socket else { return Ok(()) };
        // A part is handed over only when all before it has gone, so commands can overtake.
        while done(socket.flush())?.is_some() && !(self.live.is_empty() && self.bulk.is_empty()) {
            for message in self.live.drain(..).chain(self.bulk.pop_front()) {
                self.unsent_bytes -= message.len();
                self.traffic.bytes_out += message.len() as u64;
                done(socket.write(Message::Binary(message)))?;
            }
        }
        Ok(())
    }
}

impl Carrier for WebSocket {
    fn send(&mut self, lane: Lane, message: Bytes, now: Time) {
        self.unsent_bytes += message.len();
        self.outgoing.push_in_order((lane, message), &self.impairment, now);
    }

    fn flush(&mut self, now: Time) -> io::Result<()> {
        if let Some(socket) = self.opening.poll()? {
            self.socket = Some(socket);
        }
        while let Some((lane, message)) = self.outgoing.pop(now) {
            if lane == Lane::Live { &mut self.live } else { &mut self.bulk }.push_back(message);
        }
        // If the socket has ended, reading finds that out after the relay's last words.
        let _ = self.write();
        check_unsent(self.unsent_bytes)
    }

    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>> {
        if let Some(message) = self.incoming.pop(now) {
            return Ok(Some(message));
        }
        if let Err(error) = self.read(now) {
            (self.socket, self.ended) = (None, Some(error));
        }
        match self.ended.take_if(|_| self.incoming.is_empty()) {
            Some(error) => Err(error),
            None => Ok(self.incoming.pop(now)),
        }
    }

    fn is_open(&self) -> bool {
        self.socket.is_some()
    }

    fn take_traffic(&mut self) -> Traffic {
        self.traffic.take()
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

fn open(address: &Address) -> io::Result<Socket> {
    let tcp = tcp::connect(address)?;
    let stream = wrap(address, tcp.try_clone()?)?;
    let config = WebSocketConfig::default()
        .read_buffer_size(4096)
        .max_write_buffer_size(MAX_BUFFER_BYTES)
        .max_frame_size(Some(MAX_MESSAGE_TO_CLIENT_BYTES))
        .max_message_size(Some(MAX_MESSAGE_TO_CLIENT_BYTES));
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
