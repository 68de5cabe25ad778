//! Where a relay is.

use std::net::{Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::{fmt, io, str::FromStr};

use tickwire_sim::Invalid;

/// `HOST` or `HOST:PORT`, where the host is a name or an IP address. UDP is tried first and then
/// WebSocket, unless `udp://` or `ws://` before the host forces one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub(super) scheme: Option<Scheme>,
    host: String,
    port: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scheme {
    Udp,
    WebSocket,
}

impl Address {
    /// The port of a relay that has not been told otherwise.
    pub const DEFAULT_PORT: u16 = 12346;

    /// `HOST:PORT`, as it stands in a URL.
    pub(super) fn authority(&self) -> String {
        let Self { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }

    /// Looks the host up, which can block.
    pub(super) fn resolve(&self) -> io::Result<Vec<SocketAddr>> {
        Ok((self.host.as_str(), self.port).to_socket_addrs()?.collect())
    }
}

impl From<SocketAddr> for Address {
    fn from(address: SocketAddr) -> Self {
        Self { scheme: None, host: address.ip().to_string(), port: address.port() }
    }
}

impl FromStr for Address {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let (scheme, rest) = match text.split_once("://") {
            None => (None, text),
            Some(("udp", rest)) => (Some(Scheme::Udp), rest),
            Some(("ws", rest)) => (Some(Scheme::WebSocket), rest),
            Some((other, _)) => {
                return Err(Invalid::new(format_args!(
                    "{other}:// is not supported: use udp://, ws://, or just the host"
                )));
            }
        };
        let rest = rest.strip_suffix('/').unwrap_or(rest);
        let (host, port) = match rest.rsplit_once(':') {
            Some((host, port)) if rest.parse::<Ipv6Addr>().is_err() && !rest.ends_with(']') => {
                let port = port.parse().ok().filter(|port| *port > 0);
                (host, port.ok_or_else(|| Invalid::new("the port must be from 1 to 65535"))?)
            }
            _ => (rest, Self::DEFAULT_PORT),
        };
        let host = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host);
        let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
        if host.parse::<Ipv6Addr>().is_err() && (host.is_empty() || !host.bytes().all(in_name)) {
            return Err(Invalid::new(
                "expected HOST or HOST:PORT, such as localhost:12346 or [::1]",
            ));
        }
        Ok(Self { scheme, host: host.to_owned(), port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let scheme = match self.scheme {
            None => "",
            Some(Scheme::Udp) => "udp://",
            Some(Scheme::WebSocket) => "ws://",
        };
        write!(f, "{scheme}{}", self.authority())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_people_type_them() {
        for (typed, read) in [
            ("localhost", "localhost:12346"),
            ("ws://relay.example:80/", "ws://relay.example:80"),
            ("::1", "[::1]:12346"),
            ("[::1]", "[::1]:12346"),
            ("[::1]:7", "[::1]:7"),
        ] {
            assert_eq!(typed.parse::<Address>().unwrap().to_string(), read);
        }
        for typed in ["", ":7", "host:", "host:0", "host:99999", "ftp://host", "a b", "host/room"] {
            assert!(typed.parse::<Address>().is_err(), "{typed}");
        }
    }
}
