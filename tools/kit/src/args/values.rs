//! Reading the values of options.

use std::ffi::OsStr;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::TypedValueParser;
use clap::error::ErrorKind;
use clap::{Arg, Command};
use tickwire_client::Address;
use tickwire_protocol::Password;

/// A bare port is on loopback. As in most servers, `:PORT` is on every interface.
pub fn socket_address(text: &str) -> Result<SocketAddr> {
    let (ip, port) = match text.strip_prefix(':') {
        Some(port) => (Ipv4Addr::UNSPECIFIED, port),
        None => (Ipv4Addr::LOCALHOST, text),
    };
    if let Ok(port) = port.parse::<u16>() {
        return Ok((ip, port).into());
    }
    let found = std::net::ToSocketAddrs::to_socket_addrs(text).ok();
    let address = found.and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    address.context("expected PORT or HOST:PORT, such as 127.0.0.1:12346")
}

/// Secrets are read here, since clap would print one that it refuses.
pub fn token(what: &str, text: &str) -> Result<Password> {
    let token = text.parse().ok().filter(|_| text.trim() == text);
    token.with_context(|| {
        format!("{what} has 1 to 128 characters, no control characters, and no space at its ends")
    })
}

pub fn time(text: &str) -> Result<Duration> {
    let zero = (text == "0").then_some(Duration::ZERO);
    zero.or(humantime::parse_duration(text).ok()).context("expected a time, such as 30s or 2min")
}

/// Reads an address, and leaves it out of an error, since a link can hold a ticket.
#[derive(Clone)]
pub struct AddressParser;

impl TypedValueParser for AddressParser {
    type Value = Address;

    fn parse_ref(
        &self,
        command: &Command,
        _: Option<&Arg>,
        text: &OsStr,
    ) -> Result<Address, clap::Error> {
        text.to_string_lossy().parse().map_err(|why| {
            let words = format!("invalid value for '--connect <HOST[:PORT]>': {why}");
            command.clone().error(ErrorKind::ValueValidation, words)
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_port_needs_no_host() {
        for (typed, read) in [("8000", "127.0.0.1:8000"), (":8000", "0.0.0.0:8000")] {
            assert_eq!(super::socket_address(typed).unwrap().to_string(), read);
        }
    }
}
