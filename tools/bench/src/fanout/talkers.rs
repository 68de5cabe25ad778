//! Clients of the servers that are not Tickwire, and what all clients share.

use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream, UdpSocket};
use std::time::Duration;

use tickwire_protocol::Time;
use tickwire_sim::Rng;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, Message, WebSocket};

use super::load::{Talker, Tally};
use super::{Carrier, FRAME_BYTES, RATE, ROOM_SIZE, bare};

const COMMAND: &str = "left";

/// Says when a client has something to send: at an even rate, from a moment of its own.
pub struct Chatter {
    pause: Duration,
    next: Option<Time>,
    pub rng: Rng,
}

impl Chatter {
    pub fn new(per_second: f64, index: usize) -> Self {
        Self {
            pause: Duration::from_secs_f64(1.0 / per_second),
            next: None,
            rng: Rng::new(index as u64),
        }
    }

    pub fn is_due(&mut self, now: Time) -> bool {
        let next = self.next.get_or_insert_with(|| now + self.pause * self.rng.below(1000) / 1000);
        let is_due = now >= *next;
        if is_due {
            *next += self.pause;
        }
        is_due
    }
}

pub fn udp(server: SocketAddr) -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(server).and(socket.set_nonblocking(true)).unwrap();
    socket
}

fn tcp(server: SocketAddr) -> TcpStream {
    let socket = TcpStream::connect(server).unwrap();
    socket.set_nodelay(true).and(socket.set_nonblocking(true)).unwrap();
    socket
}

/// A WebSocket that does not wait for its handshake, since a busy server can take long over that.
pub enum Socket {
    Opening(TcpStream, Vec<u8>),
    Open(Box<WebSocket<TcpStream>>),
}

impl Socket {
    pub fn dial(server: SocketAddr, path: &str) -> Self {
        use tungstenite::client::IntoClientRequest;
        let request = format!("ws://{server}{path}").into_client_request().unwrap();
        let (request, _) = tungstenite::handshake::client::generate_request(request).unwrap();
        let mut socket = tcp(server);
        socket.write_all(&request).unwrap();
        Self::Opening(socket, Vec::new())
    }

    pub fn read(&mut self) -> Option<Message> {
        if let Self::Opening(socket, answer) = self {
            let _ = socket.read_to_end(answer);
            let frames = answer.windows(4).position(|end| end == b"\r\n\r\n")? + 4;
            let (socket, early) = (socket.try_clone().unwrap(), answer[frames..].to_vec());
            let config = Some(WebSocketConfig::default().read_buffer_size(512));
            let role = tungstenite::protocol::Role::Client;
            *self =
                Self::Open(Box::new(WebSocket::from_partially_read(socket, early, role, config)));
        }
        let Self::Open(socket) = self else { return None };
        match socket.read() {
            Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => None,
            read => Some(read.unwrap()),
        }
    }

    /// Sends them in one packet, and returns whether it has. It cannot while it is opening.
    pub fn send(&mut self, messages: impl Iterator<Item = Message>) -> bool {
        let Self::Open(socket) = self else { return false };
        let count = messages.map(|message| socket.write(message).unwrap()).count();
        count > 0 && socket.flush().is_ok()
    }
}

pub struct Bare {
    /// Either kind of socket is read and written as a file is.
    file: std::fs::File,
    frame_bytes: usize,
    received_bytes: usize,
    chatter: Chatter,
}

impl Bare {
    pub fn dial(
        server: SocketAddr,
        carrier: Carrier,
        frame_bytes: usize,
        chatter: Chatter,
    ) -> Self {
        let socket: std::os::fd::OwnedFd = match carrier {
            Carrier::Udp => udp(server).into(),
            Carrier::Tcp => tcp(server).into(),
        };
        let mut file = std::fs::File::from(socket);
        file.write_all(bare::HELLO).unwrap();
        Self { file, frame_bytes, received_bytes: 0, chatter }
    }
}

impl Talker for Bare {
    fn listen(&mut self, tally: &mut Tally, _: Time) {
        while let Ok(length @ 1..) = self.file.read(&mut [0; 512]) {
            self.received_bytes += length;
        }
        tally.frames += self.received_bytes / self.frame_bytes;
        self.received_bytes %= self.frame_bytes;
    }

    fn speak(&mut self, tally: &mut Tally, now: Time) {
        if self.chatter.is_due(now) {
            self.file.write_all(COMMAND.as_bytes()).unwrap();
            tally.packets_up += 1;
        }
    }
}

/// A client of `ws`, or of socket.io, whose packets start with their type in digits.
pub struct Web {
    socket: Socket,
    is_socket_io: bool,
    has_frame: bool,
    chatter: Chatter,
}

impl Web {
    pub fn dial(server: SocketAddr, is_socket_io: bool, chatter: Chatter) -> Self {
        let socket = Socket::dial(server, "/socket.io/?EIO=4&transport=websocket");
        Self { socket, is_socket_io, has_frame: false, chatter }
    }
}

impl Talker for Web {
    fn listen(&mut self, tally: &mut Tally, _: Time) {
        while let Some(message) = self.socket.read() {
            let answer = match message.into_data()[..] {
                [b'0', ..] if self.is_socket_io => "40",
                [b'2'] => "3",
                [b'4', b'0', ..] if self.is_socket_io => continue,
                _ => {
                    (self.has_frame, tally.frames) = (true, tally.frames + 1);
                    continue;
                }
            };
            self.socket.send([answer.into()].into_iter());
        }
    }

    fn speak(&mut self, tally: &mut Tally, now: Time) {
        if self.has_frame && self.chatter.is_due(now) {
            let command = match self.is_socket_io {
                true => format!(r#"42["c","{COMMAND}"]"#).into(),
                false => COMMAND.as_bytes().into(),
            };
            tally.packets_up += usize::from(self.socket.send([command].into_iter()));
        }
    }
}

/// NATS has no rooms. A room's first client takes its commands, and publishes its frames.
pub struct Nats {
    socket: TcpStream,
    room: usize,
    chatter: Chatter,
    frames: Option<Chatter>,
}

impl Nats {
    pub fn dial(server: SocketAddr, index: usize, chatter: Chatter) -> Self {
        let (mut socket, room) = (tcp(server), index / ROOM_SIZE);
        let frames = index.is_multiple_of(ROOM_SIZE).then(|| Chatter::new(RATE.into(), index));
        let commands = frames.as_ref().map_or(String::new(), |_| format!("SUB c.{room} 2\r\n"));
        let hello = format!("CONNECT {{\"verbose\":false}}\r\nSUB f.{room} 1\r\n{commands}");
        socket.write_all(hello.as_bytes()).unwrap();
        Self { socket, room, chatter, frames }
    }
}

impl Talker for Nats {
    /// Only a frame has a `~`.
    fn listen(&mut self, tally: &mut Tally, _: Time) {
        let mut buffer = [0; 2048];
        let length = self.socket.read(&mut buffer).unwrap_or(0);
        tally.frames += buffer[..length].iter().filter(|byte| **byte == b'~').count();
        if buffer[..length].windows(4).any(|word| word == b"PING") {
            self.socket.write_all(b"PONG\r\n").unwrap();
        }
    }

    fn speak(&mut self, tally: &mut Tally, now: Time) {
        let (room, mut text) = (self.room, String::new());
        if self.chatter.is_due(now) {
            text += &format!("PUB c.{room} {}\r\n{COMMAND}\r\n", COMMAND.len());
        }
        if self.frames.as_mut().is_some_and(|frames| frames.is_due(now)) {
            text += &format!("PUB f.{room} {FRAME_BYTES}\r\n{:FRAME_BYTES$}\r\n", "~");
        }
        if !text.is_empty() {
            self.socket.write_all(text.as_bytes()).unwrap();
            tally.packets_up += 1;
        }
    }
}
