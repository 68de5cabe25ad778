//! One request to a relay's HTTP port. All of this blocks.

use std::io::{self, Read, Write};

use tickwire_protocol::{Header, RoomFilter, RoomList};

use super::tcp;
use crate::Address;

/// More than a relay's longest list of rooms.
const MAX_ANSWER_BYTES: u64 = 1 << 20;

/// A response's status and body.
pub type Answer = (u16, Vec<u8>);

impl Address {
    /// The link that opens the room of `header` in a browser.
    pub fn link(&self, header: &Header) -> String {
        let key = self.key.map(|key| format!("&key={key}")).unwrap_or_default();
        format!("{}#room={}&game={}{key}", self.page(), header.room, header.game)
    }

    /// A page of the rooms of this relay and its cluster. It blocks.
    pub fn rooms(&self, filter: &RoomFilter) -> io::Result<RoomList> {
        let query = serde_urlencoded::to_string(filter).map_err(io::Error::other)?;
        match self.get(&format!("rooms?{query}"))? {
            (200, body) => serde_json::from_slice(&body)
                .map_err(|_| io::Error::other("what answers there has no list of rooms")),
            (status, _) => Err(io::Error::other(format!("it answered with status {status}"))),
        }
    }

    /// The status and the body of `path` under the relay's page, such as `rooms`. It blocks.
    pub fn get(&self, path: &str) -> io::Result<Answer> {
        #[cfg(feature = "webtransport")]
        if self.is_encrypted() {
            return super::secure::offer::get(self, path).map(|(answer, _)| answer);
        }
        get(self, path, tcp::connect(self)?)
    }
}

pub fn get(address: &Address, path: &str, stream: impl Read + Write) -> io::Result<Answer> {
    let (page, host) = (address.path().trim_end_matches('/'), address.authority());
    exchange(
        stream,
        &format!("GET {page}/{path} HTTP/1.0\r\nHost: {host}\r\n\r\n"),
        MAX_ANSWER_BYTES,
    )
}

/// Sends a request in HTTP/1.0, whose answer is never chunked and ends with the connection.
pub fn exchange(
    mut stream: impl Read + Write,
    request: &str,
    max_bytes: u64,
) -> io::Result<Answer> {
    stream.write_all(request.as_bytes())?;
    let mut answer = Vec::new();
    match stream.take(max_bytes).read_to_end(&mut answer) {
        // Some proxies close without ending TLS. An answer that was cut short does not parse.
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => return Err(error),
        _ => {}
    }
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut head = httparse::Response::new(&mut headers);
    match (head.parse(&answer), head.code) {
        (Ok(httparse::Status::Complete(length)), Some(status)) => {
            Ok((status, answer.split_off(length)))
        }
        _ => Err(io::Error::other("what answers there speaks no HTTP")),
    }
}
