//! One of the browser's sockets, carrying a client's messages.

use std::collections::VecDeque;

use bytes::Bytes;
use tickwire_client::Traffic;
use tickwire_protocol::Time;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::wire::limits::MAX_UNSENT_BYTES;
use tickwire_protocol::wire::udp::Dialler;
use tickwire_sim::Invalid;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::browser;

/// A snapshot's parts wait while the socket holds this much, so that commands can overtake them.
const MAX_BUFFERED_BYTES: f64 = 65_536.0;

#[wasm_bindgen(raw_module = "./sockets.js")]
extern "C" {
    type Socket;

    #[wasm_bindgen(js_name = openWebTransport)]
    fn open_web_transport(page: &str) -> Socket;

    #[wasm_bindgen(js_name = openWebSocket)]
    fn open_web_socket(page: &str) -> Socket;

    #[wasm_bindgen(method, getter, js_name = isOpen)]
    fn is_open(this: &Socket) -> bool;

    #[wasm_bindgen(method, getter)]
    fn failure(this: &Socket) -> Option<String>;

    #[wasm_bindgen(method, getter, js_name = bufferedBytes)]
    fn buffered_bytes(this: &Socket) -> f64;

    #[wasm_bindgen(method)]
    fn send(this: &Socket, bytes: &[u8]);

    #[wasm_bindgen(method)]
    fn receive(this: &Socket) -> Option<Vec<u8>>;

    #[wasm_bindgen(method)]
    fn close(this: &Socket);
}

/// One link to the relay, from dialling until its first error.
pub struct Carrier {
    socket: Socket,
    framing: Framing,
    traffic: Traffic,
}

enum Framing {
    /// The same link as over UDP.
    Datagrams(Box<Dialler>),
    Messages {
        live: VecDeque<Bytes>,
        bulk: VecDeque<Bytes>,
    },
}

impl Carrier {
    pub fn web_transport(page: &str, now: Time) -> Self {
        let dialler = Box::new(Dialler::new(browser::random(), now));
        Self::new("WebTransport", open_web_transport(page), Framing::Datagrams(dialler))
    }

    pub fn web_socket(page: &str) -> Self {
        let framing = Framing::Messages { live: VecDeque::new(), bulk: VecDeque::new() };
        Self::new("WebSocket", open_web_socket(page), framing)
    }

    fn new(name: &'static str, socket: Socket, framing: Framing) -> Self {
        let mut traffic = Traffic::default();
        traffic.carrier = name;
        Self { socket, framing, traffic }
    }

    /// Whether the relay has answered. A session that opens but passes no datagram never has.
    pub fn is_answered(&self) -> bool {
        match &self.framing {
            Framing::Datagrams(dialler) => dialler.is_answered(),
            Framing::Messages { .. } => self.socket.is_open(),
        }
    }

    pub fn send(&mut self, lane: Lane, message: Bytes) {
        match &mut self.framing {
            Framing::Datagrams(dialler) => dialler.send(lane, message),
            Framing::Messages { live, .. } if lane == Lane::Live => live.push_back(message),
            Framing::Messages { bulk, .. } => bulk.push_back(message),
        }
    }

    pub fn flush(&mut self, now: Time) -> Result<(), Invalid> {
        while self.socket.is_open()
            && let Some(bytes) = self.next_to_send(now)
        {
            self.traffic.bytes_out += bytes.len() as u64;
            self.socket.send(&bytes);
        }
        let unsent_bytes = match &self.framing {
            Framing::Datagrams(dialler) => dialler.link().unacknowledged_bytes(),
            Framing::Messages { bulk, .. } => {
                self.socket.buffered_bytes() as usize + bulk.iter().map(Bytes::len).sum::<usize>()
            }
        };
        if unsent_bytes > MAX_UNSENT_BYTES {
            return Err(Invalid::new("the relay has stopped reading"));
        }
        Ok(())
    }

    fn next_to_send(&mut self, now: Time) -> Option<Bytes> {
        match &mut self.framing {
            Framing::Datagrams(dialler) => dialler.poll_datagram(now).map(Bytes::from),
            Framing::Messages { live, bulk } => live.pop_front().or_else(|| {
                bulk.pop_front_if(|_| self.socket.buffered_bytes() < MAX_BUFFERED_BYTES)
            }),
        }
    }

    /// The next message. A failure is told after the messages that came before it.
    pub fn receive(&mut self, now: Time) -> Result<Option<Bytes>, Invalid> {
        loop {
            if let Framing::Datagrams(dialler) = &mut self.framing
                && let Some(message) = dialler.poll_message()
            {
                return Ok(Some(message));
            }
            let Some(bytes) = self.socket.receive() else {
                return self.socket.failure().map_or(Ok(None), |why| Err(Invalid::new(why)));
            };
            self.traffic.bytes_in += bytes.len() as u64;
            match &mut self.framing {
                Framing::Datagrams(dialler) => dialler.handle_datagram(&bytes, now)?,
                Framing::Messages { .. } => return Ok(Some(bytes.into())),
            }
        }
    }

    pub fn take_traffic(&mut self) -> Traffic {
        if let Framing::Datagrams(dialler) = &self.framing {
            self.traffic.loss_percent = Some(dialler.link().loss_percent());
        }
        self.traffic.take()
    }
}

impl Drop for Carrier {
    fn drop(&mut self) {
        self.socket.close();
    }
}
