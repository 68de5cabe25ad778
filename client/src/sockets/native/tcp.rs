//! Opening a TCP connection, which blocks.

use std::io;
use std::net::TcpStream;

use super::{HANDSHAKE_TIME, resolve};
use crate::Address;

pub fn connect(address: &Address) -> io::Result<TcpStream> {
    let candidates = resolve(address)?;
    let patience = HANDSHAKE_TIME / candidates.len().clamp(1, 4) as u32;
    let mut stream = Err(io::Error::other("the host has no address"));
    for candidate in &candidates {
        stream = stream.or_else(|_| TcpStream::connect_timeout(candidate, patience));
    }
    let stream = stream?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(HANDSHAKE_TIME))?;
    Ok(stream)
}
