//! Which web pages may use the relay. Otherwise any page that a player visits could use one on
//! their own machine or network.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::{fmt, str::FromStr};

use hyper::Uri;
use tickwire_sim::Invalid;

use crate::server::limits::MAX_ORIGIN_WARNINGS;

/// Where a web page is: `http://` or `https://`, a host, and perhaps a port and a path.
///
/// ```
/// let url: tickwire_relay::PageUrl = "https://Games.example:443/play".parse()?;
/// assert_eq!(url.to_string(), "https://games.example/play/");
/// # Ok::<(), tickwire_sim::Invalid>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PageUrl {
    is_https: bool,
    host: Host,
    /// Ends in a slash.
    path: String,
}

/// A name or an address, as in a `Host` header. Its characters are safe in a header or a page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    /// In lower case, with brackets around an IPv6 address.
    pub name: String,
    pub port: Option<u16>,
}

impl Host {
    pub fn parse(text: &str) -> Option<Self> {
        let (name, port) = match text.rsplit_once(':') {
            Some((name, port)) if !text.ends_with(']') => (name, Some(port.parse().ok()?)),
            _ => (text, None),
        };
        let host = Self { name: name.to_ascii_lowercase(), port };
        let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
        let is_name = (1..=253).contains(&name.len()) && name.bytes().all(in_name);
        (is_name || (name.starts_with('[') && host.is_address())).then_some(host)
    }

    fn is_address(&self) -> bool {
        let inner = self.name.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
        inner.unwrap_or(&self.name).parse::<IpAddr>().is_ok()
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

impl PageUrl {
    fn default_port(&self) -> u16 {
        if self.is_https { 443 } else { 80 }
    }

    fn port(&self) -> u16 {
        self.host.port.unwrap_or(self.default_port())
    }

    fn origin(&self) -> String {
        format!("{}://{}", if self.is_https { "https" } else { "http" }, self.host)
    }
}

impl FromStr for PageUrl {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let read = || {
            let uri: Uri = text.parse().ok().filter(|_| !text.contains(['?', '#']))?;
            let scheme = uri.scheme_str().filter(|scheme| ["http", "https"].contains(scheme))?;
            let mut url = Self {
                is_https: scheme == "https",
                host: Host::parse(uri.authority()?.as_str())?,
                path: format!("{}/", uri.path().trim_end_matches('/')),
            };
            url.host.port = url.host.port.filter(|port| *port != url.default_port());
            Some(url)
        };
        read().ok_or_else(|| {
            Invalid::new("expected http:// or https:// and a host, such as https://games.example")
        })
    }
}

impl fmt::Display for PageUrl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.origin(), self.path)
    }
}

/// The pages that may use the relay. A check that fails returns the text of its refusal.
pub struct Origins {
    listen: SocketAddr,
    public: Option<PageUrl>,
    allowed: Vec<PageUrl>,
    /// The pages of the cluster's other relays, if it is in one. A page outlives its relay.
    cluster: Option<Mutex<VecDeque<PageUrl>>>,
    warnings: AtomicUsize,
}

impl Origins {
    pub fn new(listen: SocketAddr, public: Option<PageUrl>, mut allowed: Vec<PageUrl>) -> Self {
        allowed.extend(public.clone());
        Self { listen, public, allowed, cluster: None, warnings: AtomicUsize::new(0) }
    }

    /// Also allows the pages of a cluster, in which this relay's own is `page`.
    #[cfg(feature = "cluster")]
    pub fn in_cluster(mut self, page: PageUrl) -> Self {
        self.allowed.push(page);
        Self { cluster: Some(Mutex::default()), ..self }
    }

    pub fn is_in_cluster(&self) -> bool {
        self.cluster.is_some()
    }

    #[cfg(feature = "cluster")]
    pub fn allow_relay(&self, page: &PageUrl) {
        if let Some(mut pages) = self.relays().filter(|pages| !pages.contains(page)) {
            pages.push_front(page.clone());
            pages.truncate(super::limits::MAX_CLUSTER_RELAYS);
        }
    }

    fn relays(&self) -> Option<MutexGuard<'_, VecDeque<PageUrl>>> {
        self.cluster.as_ref().map(|pages| pages.lock().expect("nothing panics while holding them"))
    }

    pub fn public_host(&self) -> Option<&Host> {
        self.public.as_ref().map(|url| &url.host)
    }

    /// The allowed origins, besides the relay's own.
    pub fn allowed(&self) -> impl Iterator<Item = String> {
        self.allowed.iter().map(PageUrl::origin)
    }

    /// A stranger's name can be made to point at loopback, and their page would then count as the
    /// relay's own. A port that other machines reach has names that the relay cannot know.
    pub fn check_name(&self, host: &Host, port_is_on: IpAddr) -> Result<(), String> {
        let is_known = host.is_address()
            || host.name.rsplit('.').next() == Some("localhost")
            || self.allowed.iter().any(|url| url.host.name == host.name);
        if is_known || !port_is_on.is_loopback() {
            return Ok(());
        }
        Err(self.refusal(format!(
            "This relay does not answer to the name {}. If that name is yours, start the relay \
             with --public-url and the page's address.",
            host.name
        )))
    }

    /// For a request to the page's own port. A browser names the origin of every WebSocket, and of
    /// whatever another origin's script could read.
    pub fn check_request(&self, origin: Option<&str>, host: &Host) -> Result<(), String> {
        match origin {
            Some(origin) => self.check_origin(origin, host, host.port),
            None => self.check_name(host, self.listen.ip()),
        }
    }

    /// For WebTransport, whose port is not the page's. No origin means no browser.
    #[cfg(feature = "webtransport")]
    pub fn check_session(&self, origin: Option<&str>, host: &Host) -> Result<(), String> {
        origin.map_or(Ok(()), |origin| self.check_origin(origin, host, Some(self.listen.port())))
    }

    fn check_origin(&self, origin: &str, host: &Host, port: Option<u16>) -> Result<(), String> {
        let Ok(page) = origin.parse::<PageUrl>() else {
            return Err("A page with no http or https origin cannot use this relay.".into());
        };
        let is_it = |url: &PageUrl| url.origin() == page.origin();
        if self.allowed.iter().any(is_it)
            || self.relays().is_some_and(|pages| pages.iter().any(is_it))
        {
            Ok(())
        } else if page.host.name == host.name && page.port() == port.unwrap_or(page.default_port())
        {
            self.check_name(host, self.listen.ip())
        } else {
            Err(self.refusal(format!(
                "A page from {0} cannot use this relay. If that is the relay's page behind a \
                 proxy, start the relay with --public-url and the page's address; if it is another \
                 site that you trust, with --allow-origin {0}",
                page.origin()
            )))
        }
    }

    /// A browser hides why a connection was refused, so the operator is told.
    fn refusal(&self, words: String) -> String {
        if self.warnings.fetch_add(1, Ordering::Relaxed) < MAX_ORIGIN_WARNINGS {
            tracing::warn!("a browser was turned away: {words}");
        }
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(listen: &str, origin: Option<&str>, host: &str) -> bool {
        let public = "https://games.example/play".parse().ok();
        let friend = vec!["http://friend.example:81".parse().unwrap()];
        let origins = Origins::new(listen.parse().unwrap(), public, friend);
        origins.check_request(origin, &Host::parse(host).unwrap()).is_ok()
    }

    #[test]
    fn an_origin_is_a_scheme_a_host_and_a_port() {
        for (origin, host, expected) in [
            ("http://localhost:7", "LocalHost:7", true),
            ("http://[::1]:7", "[::1]:7", true),
            ("http://localhost:8", "localhost:7", false),
            ("http://localhost", "localhost:7", false),
            ("https://games.example", "127.0.0.1:7", true),
            ("http://games.example", "127.0.0.1:7", false),
            ("http://friend.example:81", "127.0.0.1:7", true),
            ("http://friend.example", "127.0.0.1:7", false),
            ("null", "127.0.0.1:7", false),
        ] {
            assert_eq!(admits("127.0.0.1:7", Some(origin), host), expected, "{origin} to {host}");
        }
    }

    #[test]
    fn only_a_relay_on_loopback_minds_its_name() {
        for origin in [None, Some("http://rebound.example:7")] {
            assert!(!admits("127.0.0.1:7", origin, "rebound.example:7"));
            assert!(admits("0.0.0.0:7", origin, "rebound.example:7"));
        }
        assert!(admits("127.0.0.1:7", None, "games.example"));
    }

    #[test]
    fn what_is_no_page_is_refused() {
        for text in ["", "*", "host", "ws://a", "http://", "http://a@b", "http://a;b", "http://a#b"]
        {
            assert!(text.parse::<PageUrl>().is_err(), "{text}");
        }
    }
}
