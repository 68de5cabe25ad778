//! Asking a relay's page where its WebTransport is.

use std::io;
use std::net::{IpAddr, SocketAddr};

use serde::Deserialize;

use super::tls;
use crate::Address;
use crate::sockets::native::http::{self, Answer};
use crate::sockets::native::tcp;

const TRANSPORT: &str = "transport";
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

/// Blocks.
pub fn get(address: &Address, path: &str) -> io::Result<(Answer, IpAddr)> {
    let socket = tcp::connect(address)?;
    let ip = socket.peer_addr()?.ip();
    let answer = match tls::connect(&address.host, socket) {
        Err(error) if allows_the_clear(address, path, &error) => {
            http::get(address, path, tcp::connect(address)?)
        }
        stream => http::get(address, path, stream?),
    }?;
    Ok((answer, ip))
}

/// Blocks.
pub fn fetch(address: &Address) -> io::Result<Offer> {
    let (answer, ip) = get(address, TRANSPORT)?;
    let Transport { port, hashes } = parse(answer)?;
    let port = port.ok_or_else(|| io::Error::other("the relay has no WebTransport"))?;
    Ok(Offer { relay: (ip, port).into(), hashes })
}

/// A relay with a certificate of its own has no TLS on its page's port. An answer without TLS could
/// be anybody's, so it may only lead to a link, whose other end then has to prove the relay's key.
fn allows_the_clear(address: &Address, path: &str, tls_error: &io::Error) -> bool {
    tls_error.kind() == io::ErrorKind::Unsupported && address.key.is_some() && path == TRANSPORT
}

fn parse((status, body): Answer) -> io::Result<Transport> {
    if status == 403 {
        let words = String::from_utf8_lossy(&body);
        let words = words.chars().filter(|letter| (' '..='~').contains(letter));
        return Err(io::Error::other(String::from_iter(words.take(MAX_REASON_CHARS))));
    }
    let transport = serde_json::from_slice(&body).ok().filter(|_| status == 200);
    transport.ok_or_else(|| io::Error::other("what answers there is no relay's page"))
}
