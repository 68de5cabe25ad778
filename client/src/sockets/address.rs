//! Where a relay is.

use std::net::{Ipv6Addr, SocketAddr};
use std::{fmt, str::FromStr};

use tickwire_protocol::{Label, RelayKey, Ticket};
use tickwire_sim::Invalid;

/// `HOST` or `HOST:PORT`, where the host is a name or an IP address. UDP is tried first and then
/// WebSocket, unless one of these stands before the host:
///
/// | Scheme | Carrier | Default port |
/// | --- | --- | --- |
/// | `udp://` | UDP | 12346 |
/// | `ws://` | WebSocket | 12346 |
/// | `http://` | UDP, then WebSocket | 80 |
/// | `wss://` | WebSocket over TLS | 443 |
/// | `https://` | WebTransport, found through the page at that port; for a room's link, then `wss://` | 443 |
///
/// The last two need the `webtransport` feature. All but the first can have a path. Any can end in
/// `#room=NAME&game=NAME&key=KEY`, as a room's link does. With a key, no other relay is accepted. A link can
/// also have `ticket=JWT`, which an address never prints.
///
/// A browser needs no feature. It tries WebTransport in the place of UDP, and then WebSocket.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub(super) scheme: Scheme,
    pub(super) host: String,
    pub(super) port: u16,
    /// Empty, or a slash and more.
    path: String,
    room: Option<Label>,
    game: Option<Label>,
    ticket: Option<Ticket>,
    pub(super) key: Option<RelayKey>,
    pub(super) is_datagrams_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scheme {
    Any,
    Udp,
    Ws,
    Http,
    Wss,
    Https,
}

/// Those that a URL's path can have.
const PATH_SIGNS: &str = "/-._~%!$&'()*+,;=:@";

/// How each is written, and its default port.
const SCHEMES: &[(Scheme, &str, u16)] = &[
    (Scheme::Any, "", Address::DEFAULT_PORT),
    (Scheme::Udp, "udp://", Address::DEFAULT_PORT),
    (Scheme::Ws, "ws://", Address::DEFAULT_PORT),
    (Scheme::Http, "http://", 80),
    (Scheme::Wss, "wss://", Address::HTTPS_PORT),
    (Scheme::Https, "https://", Address::HTTPS_PORT),
];

impl Address {
    /// The port of a relay that has not been told otherwise.
    pub const DEFAULT_PORT: u16 = 12346;
    const HTTPS_PORT: u16 = 443;

    /// The room, if this is a room's link.
    pub fn room(&self) -> Option<&Label> {
        self.room.as_ref()
    }

    /// The room's game, if this is a link that names it.
    pub fn game(&self) -> Option<&Label> {
        self.game.as_ref()
    }

    /// The ticket, if this is a link that has one.
    pub fn ticket(&self) -> Option<&Ticket> {
        self.ticket.as_ref()
    }

    /// The same, for no relay but the one with `key`.
    pub fn with_key(self, key: RelayKey) -> Self {
        Self { key: Some(key), ..self }
    }

    /// The same without WebSocket to fall back on, to try WebTransport by itself.
    #[cfg(target_family = "wasm")]
    pub fn datagrams_only(self) -> Self {
        Self { is_datagrams_only: true, ..self }
    }

    /// The URL of the relay's page.
    pub(super) fn page(&self) -> String {
        let scheme = if self.is_encrypted() { "https" } else { "http" };
        format!("{scheme}://{}{}/", self.authority(), self.path.trim_end_matches('/'))
    }

    /// The relay whose page is at `url`, over a carrier that is as safe as this one.
    pub(super) fn moved_to(&self, url: &str) -> Result<Self, Invalid> {
        let page =
            Self { is_datagrams_only: self.is_datagrams_only, key: self.key, ..url.parse()? };
        Ok(if page.is_encrypted() && !self.is_encrypted() {
            // With a room it is a link, which falls back to WebSocket.
            Self { room: "moved".parse().ok(), ..page }
        } else {
            Self { scheme: self.scheme, room: self.room.clone(), ..page }
        })
    }

    pub(super) fn is_encrypted(&self) -> bool {
        !matches!(self.scheme, Scheme::Any | Scheme::Udp | Scheme::Ws | Scheme::Http)
    }

    #[cfg(not(target_family = "wasm"))]
    pub(super) fn path(&self) -> &str {
        if self.path.is_empty() { "/" } else { &self.path }
    }

    /// `HOST:PORT`, as it stands in a URL.
    pub(super) fn authority(&self) -> String {
        self.authority_at(self.port)
    }

    pub(super) fn authority_at(&self, port: u16) -> String {
        let host = &self.host;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }
}

impl From<SocketAddr> for Address {
    fn from(address: SocketAddr) -> Self {
        let (host, port) = (address.ip().to_string(), address.port());
        let (path, room, game, ticket, key, is_datagrams_only) = Default::default();
        Self { scheme: Scheme::Any, host, port, path, room, game, ticket, key, is_datagrams_only }
    }
}

impl FromStr for Address {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let (written, rest) = text.split_at(text.find("://").map_or(0, |at| at + 3));
        let known = supported_schemes().find(|(_, name, _)| name.eq_ignore_ascii_case(written));
        let &(scheme, _, default_port) = known.ok_or_else(|| unknown_scheme(written))?;
        let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
        // People type a query where a link has a fragment, and chat programs add queries of their own.
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let value =
            |name| fragment.split('&').chain(query.split('&')).find_map(|it| it.strip_prefix(name));
        let label = |name| value(name).map(str::parse::<Label>);
        let ticket = value("ticket=").map(str::parse::<Ticket>).transpose()?;
        let key = RelayKey::in_link(text)?;
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let path = if path == "/" { "" } else { path };
        if matches!(scheme, Scheme::Any | Scheme::Udp) && !path.is_empty() {
            return Err(Invalid::new("a path needs ws://, wss://, http:// or https://"));
        }
        if !path
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || PATH_SIGNS.as_bytes().contains(&byte))
        {
            return Err(Invalid::new(format_args!(
                "a path is made of letters, digits and {PATH_SIGNS}"
            )));
        }
        let (host, port) = host_and_port(authority, default_port)?;
        let (room, game) = (label("room=").transpose()?, label("game=").transpose()?);
        let claims = ticket.as_ref().map(Ticket::claims);
        let room = room.or(claims.map(|claims| claims.room.clone()));
        let game = game.or(claims.map(|claims| claims.game.clone()));
        let (host, path, is_datagrams_only) =
            (host.to_owned(), path.to_owned(), scheme == Scheme::Udp);
        Ok(Self { scheme, host, port, path, room, game, ticket, key, is_datagrams_only })
    }
}

fn supported_schemes() -> impl Iterator<Item = &'static (Scheme, &'static str, u16)> {
    let has_tls = cfg!(any(feature = "webtransport", target_family = "wasm"));
    SCHEMES
        .iter()
        .filter(move |(scheme, ..)| has_tls || !matches!(scheme, Scheme::Wss | Scheme::Https))
}

fn unknown_scheme(written: &str) -> Invalid {
    if ["wss://", "https://"].contains(&written) {
        return Invalid::new(format_args!(
            "{written} needs the webtransport feature, which this program was built without"
        ));
    }
    let known = Vec::from_iter(supported_schemes().skip(1).map(|(_, name, _)| *name)).join(", ");
    Invalid::new(format_args!("{written} is not supported: use {known} or just the host"))
}

fn host_and_port(text: &str, default_port: u16) -> Result<(&str, u16), Invalid> {
    // A resolver would read a bare number as some IPv4 address.
    if let Ok(port @ 1..) = text.parse() {
        return Ok(("localhost", port));
    }
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if text.parse::<Ipv6Addr>().is_err() && !text.ends_with(']') => {
            let port = port.parse().ok().filter(|port| *port > 0);
            (host, port.ok_or_else(|| Invalid::new("the port must be from 1 to 65535"))?)
        }
        _ => (text, default_port),
    };
    let host = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host);
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    if host.parse::<Ipv6Addr>().is_err() && (host.is_empty() || !host.bytes().all(in_name)) {
        return Err(Invalid::new("expected HOST or HOST:PORT, such as localhost:12346 or [::1]"));
    }
    Ok((host, port))
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let known = SCHEMES.iter().find(|(scheme, ..)| *scheme == self.scheme);
        let scheme = known.map_or("", |(_, name, _)| name);
        write!(f, "{scheme}{}{}", self.authority(), self.path)?;
        let room = self.room.iter().map(|room| format!("room={room}"));
        let game = self.game.iter().map(|game| format!("game={game}"));
        let pairs =
            Vec::from_iter(room.chain(game).chain(self.key.map(|key| format!("key={key}"))));
        if pairs.is_empty() { Ok(()) } else { write!(f, "#{}", pairs.join("&")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(feature = "webtransport")]
    #[test]
    fn a_move_keeps_the_carrier_and_never_drops_encryption() {
        for (entry, page, scheme, port) in [
            ("a", "http://b:7/", Scheme::Any, 7),
            ("ws://a", "http://b/play/", Scheme::Ws, 80),
            ("udp://a", "https://b/", Scheme::Https, 443),
            ("wss://a", "http://b:7/", Scheme::Wss, 7),
        ] {
            let moved = entry.parse::<Address>().unwrap().moved_to(page).unwrap();
            assert_eq!((moved.scheme, moved.host.as_str(), moved.port), (scheme, "b", port));
        }
    }

    #[test]
    fn addresses_are_read_as_people_type_them() {
        for (typed, read) in [
            ("localhost", "localhost:12346"),
            ("8000", "localhost:8000"),
            ("HTTP://a:7/?room=den", "http://a:7#room=den"),
            ("ws://relay.example:80/", "ws://relay.example:80"),
            ("http://relay.example/play/#room=den", "http://relay.example:80/play/#room=den"),
            ("http://a:7/?via=chat#game=tug&room=den&more=1", "http://a:7#room=den&game=tug"),
            #[cfg(feature = "webtransport")]
            ("wss://relay.example/play", "wss://relay.example:443/play"),
            ("::1", "[::1]:12346"),
            ("[::1]", "[::1]:12346"),
            ("[::1]:7", "[::1]:7"),
        ] {
            assert_eq!(typed.parse::<Address>().unwrap().to_string(), read);
        }
        for typed in ["", ":7", "host:", "host:0", "host:99999", "ftp://host", "a b", "host/room"] {
            assert!(typed.parse::<Address>().is_err(), "{typed}");
        }
        for typed in ["udp://host/path", "ws://host/a\r\nb", "http://host/#room=../x"] {
            assert!(typed.parse::<Address>().is_err(), "{typed}");
        }
    }
}
