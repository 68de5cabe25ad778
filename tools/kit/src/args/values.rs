//! Reading the values of options.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use tickwire_protocol::Password;

pub fn socket_address(text: &str) -> Result<SocketAddr> {
    let found = std::net::ToSocketAddrs::to_socket_addrs(text).ok();
    let address = found.and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    address.context("expected HOST:PORT, such as 127.0.0.1:12346")
}

/// It is read here, since clap would print one that it refuses.
pub fn admin_token(text: &str) -> Result<Password> {
    let token = text.parse().ok().filter(|_| text.trim() == text);
    token.context(
        "an admin token has 1 to 128 characters, no control characters, and no space at its ends",
    )
}
