//! Asking a relay's page where its WebTransport is.

use std::io::{self, Read, Write};
use std::net::SocketAddr;

use serde::Deserialize;

use super::tls;
use crate::native::{Address, tcp};

/// The answer is one line, after a proxy's headers.
const MAX_ANSWER_BYTES: u64 = 16 << 10;
/// How much of a refusal is passed on.
const MAX_REASON_CHARS: usize = 200;

pub struct Offer {
    pub relay: SocketAddr,
    /// Those of the relay's own certificates. With none, the system's roots vouch for it.
    pub hashes: Vec<String>,
}

#[derive(Deserialize)]
struct Transport {
    port: Option<u16>,
    #[serde(default)]
    hashes: Vec<String>,
}

/// Blocks. A relay with a certificate of its own has no TLS on this port, and is asked in the clear.
pub fn fetch(address: &Address) -> io::Result<Offer> {
    let socket = tcp::connect(address)?;
    let ip = socket.peer_addr()?.ip();
    let answer = match tls::connect(&address.host, socket) {
        Err(error) if allows_the_clear(address, &error) => ask(address, tcp::connect(address)?),
        stream => ask(address, stream?),
    }?;
    let Transport { port, hashes } = parse(&answer)?;
    let port = port.ok_or_else(|| io::Error::other("the relay has no WebTransport"))?;
    Ok(Offer { relay: (ip, port).into(), hashes })
}

/// Whether the relay's page is known to have no TLS. Blocks.
pub fn is_in_the_clear(address: &Address) -> bool {
    let stream = tcp::connect(address).and_then(|socket| tls::connect(&address.host, socket));
    stream.is_err_and(|error| allows_the_clear(address, &error))
}

/// On the port of HTTPS, an answer without TLS can only be an impostor's.
fn allows_the_clear(address: &Address, tls_error: &io::Error) -> bool {
    tls_error.kind() == io::ErrorKind::Unsupported && address.port != Address::HTTPS_PORT
}

/// In HTTP/1.0, whose answer is never chunked and ends with the connection.
fn ask(address: &Address, mut stream: impl Read + Write) -> io::Result<Vec<u8>> {
    let (path, host) = (address.path().trim_end_matches('/'), address.authority());
    stream
        .write_all(format!("GET {path}/transport HTTP/1.0\r\nHost: {host}\r\n\r\n").as_bytes())?;
    let mut answer = Vec::new();
    match stream.take(MAX_ANSWER_BYTES).read_to_end(&mut answer) {
        // Some proxies close without ending TLS. An answer that was cut short does not parse.
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
        _ => Ok(answer),
    }
}

fn parse(answer: &[u8]) -> io::Result<Transport> {
    let no_relay = || io::Error::other("what answers there is no relay's page");
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut head = httparse::Response::new(&mut headers);
    let Ok(httparse::Status::Complete(length)) = head.parse(answer) else { return Err(no_relay()) };
    let body = &answer[length..];
    if head.code == Some(403) {
        let words = String::from_utf8_lossy(body);
        let words = words.chars().filter(|letter| (' '..='~').contains(letter));
        return Err(io::Error::other(String::from_iter(words.take(MAX_REASON_CHARS))));
    }
    serde_json::from_slice(body).ok().filter(|_| head.code == Some(200)).ok_or_else(no_relay)
}
