//! A browser's sockets and clock.

use std::io;

use bytes::Bytes;
use tickwire_protocol::{Impairment, Time};
use wasm_bindgen::prelude::wasm_bindgen;

use super::address::{Address, Scheme};
use super::datagrams::Datagrams;
use super::link::{Link, Socket};
use super::messages::Messages;
use super::race::{Race, WEBTRANSPORT_LEAD};

/// Messages wait while the socket holds this much.
const MAX_BUFFERED_BYTES: f64 = 65_536.0;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn now_ms() -> f64;
}

#[wasm_bindgen(module = "/src/sockets/browser/sockets.js")]
extern "C" {
    type JsSocket;

    #[wasm_bindgen(js_name = openWebTransport)]
    fn open_web_transport(page: &str) -> JsSocket;

    #[wasm_bindgen(js_name = openWebSocket)]
    fn open_web_socket(page: &str) -> JsSocket;

    #[wasm_bindgen(method, getter, js_name = isOpen)]
    fn is_open(this: &JsSocket) -> bool;

    #[wasm_bindgen(method, getter)]
    fn failure(this: &JsSocket) -> Option<String>;

    #[wasm_bindgen(method, getter, js_name = bufferedBytes)]
    fn buffered_bytes(this: &JsSocket) -> f64;

    #[wasm_bindgen(method, getter, js_name = maxDatagramBytes)]
    fn max_datagram_bytes(this: &JsSocket) -> Option<usize>;

    #[wasm_bindgen(method)]
    fn send(this: &JsSocket, bytes: &[u8]);

    #[wasm_bindgen(method)]
    fn receive(this: &JsSocket) -> Option<Vec<u8>>;

    #[wasm_bindgen(method)]
    fn close(this: &JsSocket);
}

pub fn now() -> Time {
    Time::from_micros((now_ms() * 1000.0) as u64)
}

pub fn dial(address: Address, impairment: Impairment, now: Time) -> io::Result<Box<dyn Link>> {
    if matches!(address.scheme, Scheme::Ws | Scheme::Wss) {
        return websocket(&address, impairment);
    }
    let (page, lead) = (address.page(), (!address.is_datagrams_only).then_some(WEBTRANSPORT_LEAD));
    let starter = move |now| {
        let session = BrowserSocket(open_web_transport(&page), "WebTransport");
        Ok(Some(vec![Datagrams::over(session, impairment, now)]))
    };
    Ok(Race::start(address, impairment, lead, Box::new(starter), now))
}

pub fn websocket(address: &Address, impairment: Impairment) -> io::Result<Box<dyn Link>> {
    Messages::over(BrowserSocket(open_web_socket(&address.page()), "WebSocket"), impairment)
}

struct BrowserSocket(JsSocket, &'static str);

impl Socket for BrowserSocket {
    fn name(&self) -> &'static str {
        self.1
    }

    fn is_ready(&mut self) -> io::Result<bool> {
        Ok(self.0.is_open())
    }

    fn is_drained(&mut self) -> bool {
        self.0.buffered_bytes() < MAX_BUFFERED_BYTES
    }

    fn max_datagram_bytes(&self) -> usize {
        self.0.max_datagram_bytes().unwrap_or(usize::MAX)
    }

    fn send(&mut self, bytes: Bytes) -> io::Result<()> {
        // An impairment can hold a datagram back until the session has ended.
        if self.0.is_open() {
            self.0.send(&bytes);
        }
        Ok(())
    }

    fn receive(&mut self) -> io::Result<Option<Bytes>> {
        match self.0.receive() {
            Some(bytes) => Ok(Some(bytes.into())),
            None => self.0.failure().map_or(Ok(None), |why| Err(io::Error::other(why))),
        }
    }
}

impl Drop for BrowserSocket {
    fn drop(&mut self) {
        self.0.close();
    }
}
