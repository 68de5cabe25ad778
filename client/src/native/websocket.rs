//! The WebSocket carrier.

use std::collections::VecDeque;
use std::io;
use std::net::TcpStream;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::Time;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::wire::limits::MAX_MESSAGE_TO_CLIENT_BYTES;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, Message};

use super::Address;
use super::carrier::{Carrier, Traffic};

const HANDSHAKE_TIME: Duration = Duration::from_secs(4);

type Socket = tungstenite::WebSocket<TcpStream>;

pub struct WebSocket {
    /// Looking a host up and connecting block, so a thread does them and then hands over.
    opening: Receiver<io::Result<Socket>>,
    socket: Option<Socket>,
    live: VecDeque<Bytes>,
    bulk: VecDeque<Bytes>,
    traffic: Traffic,
}

impl WebSocket {
    pub fn dial(address: &Address) -> io::Result<Self> {
        let (opened, opening) = mpsc::channel();
        let address = address.clone();
        std::thread::Builder::new()
            .name("dial".into())
            .spawn(move || opened.send(open(&address)).ok())?;
        let (live, bulk, traffic) = Default::default();
        Ok(Self { opening, socket: None, live, bulk, traffic })
    }

    fn take_over(&mut self) -> io::Result<()> {
        if self.socket.is_none() {
            match self.opening.try_recv() {
                Ok(socket) => self.socket = Some(socket?),
                Err(TryRecvError::Empty) => {}
                Err(error) => return Err(io::Error::other(error)),
            }
        }
        Ok(())
    }
}

impl Carrier for WebSocket {
    fn send(&mut self, lane: Lane, message: Bytes, _: Time) {
        match lane {
            Lane::Live => self.live.push_back(message),
            Lane::Bulk => self.bulk.push_back(message),
        }
    }

    fn flush(&mut self, _: Time) -> io::Result<()> {
        self.take_over()?;
        let Some(socket) = &mut self.socket else { return Ok(()) };
        // A part is handed over only when all before it has gone, so commands can overtake.
        while done(socket.flush())?.is_some() && !(self.live.is_empty() && self.bulk.is_empty()) {
            for message in self.live.drain(..).chain(self.bulk.pop_front()) {
                self.traffic.bytes_out += message.len() as u64;
                done(socket.write(Message::Binary(message)))?;
            }
        }
        Ok(())
    }

    fn receive(&mut self, _: Time) -> io::Result<Option<Bytes>> {
        let Some(socket) = &mut self.socket else { return Ok(None) };
        while let Some(message) = done(socket.read())? {
            if let Message::Binary(message) = message {
                self.traffic.bytes_in += message.len() as u64;
                return Ok(Some(message));
            }
        }
        Ok(None)
    }

    fn take_traffic(&mut self) -> Traffic {
        std::mem::take(&mut self.traffic)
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
    let candidates = address.resolve()?;
    let patience = HANDSHAKE_TIME / candidates.len().clamp(1, 4) as u32;
    let mut stream = Err(io::Error::other("the host has no address"));
    for candidate in &candidates {
        stream = stream.or_else(|_| TcpStream::connect_timeout(candidate, patience));
    }
    let stream = stream?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(HANDSHAKE_TIME))?;
    let config = WebSocketConfig::default()
        .read_buffer_size(4096)
        .max_frame_size(Some(MAX_MESSAGE_TO_CLIENT_BYTES))
        .max_message_size(Some(MAX_MESSAGE_TO_CLIENT_BYTES));
    let url = format!("ws://{}/", address.authority());
    let (socket, _) =
        tungstenite::client::client_with_config(url, stream, Some(config)).map_err(|error| {
            io::Error::other(format!("what answers there is no relay's client port ({error})"))
        })?;
    socket.get_ref().set_nonblocking(true)?;
    Ok(socket)
}
