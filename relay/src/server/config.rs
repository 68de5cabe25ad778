//! What a relay is started with, and why it may not start.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use tickwire_protocol::{Checkpoint, Header, Label, Password};
use tickwire_sim::Invalid;

use super::origins::PageUrl;
use crate::Limits;

/// How to run a relay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// Where clients connect, over TCP and UDP. Port 0 is any free port. With the `webtransport`
    /// feature, the next UDP port is taken too.
    pub listen: SocketAddr,
    /// Where the stream can be read as text, if anywhere.
    pub inspect: Option<SocketAddr>,
    /// The folder for the rooms' logs, if they are to be kept. It is made if need be.
    pub logs: Option<PathBuf>,
    /// Whether rooms are stored in that folder too, and reopened after a restart or after leaving
    /// memory. A standing room with another game, rules or settings, or with a saved game, sets the
    /// stored one aside.
    pub reopens: bool,
    /// The file with the relay's lasting key, which is made if it is missing. With none, the key is
    /// kept beside the rooms: in NATS, or in the folder if the relay [reopens](Self::reopens) them.
    pub key_file: Option<PathBuf>,
    /// Where Prometheus reads `/metrics`, if anywhere.
    pub metrics: Option<SocketAddr>,
    /// The operator's API, if it is to be served.
    pub admin: Option<Admin>,
    /// What it allows.
    pub limits: Limits,
    /// The NATS servers of a cluster to be part of, as URLs with commas between. It needs the
    /// `cluster` feature. Rooms are then reopened from there.
    pub cluster: Option<String>,
    /// A `.creds` file for those servers.
    pub cluster_credentials: Option<PathBuf>,
    /// The certificate of the CA that vouches for them, in PEM form. By default the system's do.
    pub cluster_ca: Option<PathBuf>,
    /// Where the cluster's other relays send clients to reach this one. By default it is
    /// `public_url`, or else the address of `listen`.
    pub advertise: Option<PageUrl>,
    /// A room that is always open.
    pub standing_room: Option<Header>,
    /// A saved game for the standing room to start from.
    pub standing_from: Option<Checkpoint>,
    /// The standing room's password. With none, a stored room keeps the one that it has.
    pub standing_password: Option<Password>,
    /// Whether the standing room sets a stored one aside when only their seeds differ.
    pub standing_seed_matters: bool,
    /// The folder of the web client's files. It need not exist yet.
    pub web: Option<PathBuf>,
    /// Where players find the page, if that is behind a proxy or under a name of its own.
    pub public_url: Option<PageUrl>,
    /// Other sites whose pages may use the relay. Their paths do not count.
    pub allowed_origins: Vec<PageUrl>,
    /// Proxies on other machines, whose `X-Forwarded-For` is believed. One on this machine always is.
    pub trusted_proxies: Vec<IpAddr>,
    /// For WebTransport and for TLS on the TCP port, which need the `webtransport` feature. Without
    /// one the relay makes its own, for WebTransport alone.
    pub certificate: Option<CertificateFiles>,
    /// How often the relay renews a certificate of its own. By default it is three days, and a longer
    /// time lets certificates expire.
    pub renewal_period: Option<Duration>,
    /// A client whose hashes outvote everybody else's.
    pub referee: Option<Referee>,
    /// The names of games. No other game's room keeps one from its default room.
    pub games: Vec<Label>,
    /// With this file only clients that bring a ticket are admitted. It has a PEM public key for EdDSA or
    /// ES256, or else a secret for HS256. It needs the `backend` feature.
    pub ticket_key: Option<PathBuf>,
    /// Where results are posted. It needs that feature too.
    pub webhook: Option<Webhook>,
}

/// Where a studio's backend takes results.
#[derive(Clone)]
pub struct Webhook {
    /// It starts with `http://` or `https://`.
    pub url: String,
    /// What signs each post: `whsec_`, and then base64.
    pub secret: Password,
}

/// The URL may hold a secret too.
impl std::fmt::Debug for Webhook {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Webhook").finish_non_exhaustive()
    }
}

/// Where the operator's API is served, and what opens it.
#[derive(Clone, Debug)]
pub struct Admin {
    /// Its port speaks plain HTTP, so keep it to loopback or a private network.
    pub listen: SocketAddr,
    /// Each request has to bring it.
    pub token: Password,
}

/// An operator's certificate, in PEM files that are read again when they change.
#[derive(Clone, Debug)]
pub struct CertificateFiles {
    /// The certificate, followed by those that vouch for it.
    pub chain: PathBuf,
    /// Its private key.
    pub key: PathBuf,
}

/// A relay on a free port of this machine, with no inspect port, logs or standing room.
impl Default for Config {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            inspect: None,
            logs: None,
            reopens: false,
            key_file: None,
            metrics: None,
            limits: Limits::default(),
            admin: None,
            cluster: None,
            cluster_credentials: None,
            cluster_ca: None,
            advertise: None,
            standing_password: None,
            standing_seed_matters: false,
            standing_room: None,
            standing_from: None,
            web: None,
            public_url: None,
            allowed_origins: Vec::new(),
            trusted_proxies: Vec::new(),
            certificate: None,
            renewal_period: None,
            referee: None,
            games: Vec::new(),
            ticket_key: None,
            webhook: None,
        }
    }
}

/// A trusted client, in the relay's own process or elsewhere.
#[derive(Clone, Debug)]
pub struct Referee {
    /// The secret with which it joins, which must be random.
    pub secret: [u8; 16],
    /// The names and rules of the games that it can play.
    pub games: Vec<(Label, u32)>,
    /// The relay sends the header of each room that the referee should join.
    pub calls: SyncSender<Header>,
}

/// Why a relay did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// [`Config::listen`] is taken or not this machine's.
    #[error("cannot listen for clients on {0}")]
    Listen(SocketAddr, #[source] io::Error),
    /// The UDP port after that of [`Config::listen`] is taken.
    #[error("cannot listen for WebTransport on the UDP port after {0}")]
    WebTransport(SocketAddr, #[source] io::Error),
    /// One of the [`CertificateFiles`] cannot be read or used.
    #[error("cannot use {} for TLS", .0.display())]
    Certificate(PathBuf, #[source] io::Error),
    /// The file with the relay's key cannot be read or made.
    #[error("cannot use {} as the relay's key", .0.display())]
    Key(PathBuf, #[source] io::Error),
    /// [`Config::ticket_key`] cannot be read or used.
    #[error("cannot use {} as the tickets' key", .0.display())]
    TicketKey(PathBuf, #[source] io::Error),
    /// The [`Webhook`]'s URL or secret is wrong.
    #[error("cannot use the webhook")]
    Webhook(#[source] Invalid),
    /// [`Config::inspect`] is taken or not this machine's.
    #[error("cannot open the inspect port on {0}")]
    Inspect(SocketAddr, #[source] io::Error),
    /// [`Config::metrics`] is taken or not this machine's.
    #[error("cannot open the metrics port on {0}")]
    Metrics(SocketAddr, #[source] io::Error),
    /// The address of [`Config::admin`] is taken or not this machine's.
    #[error("cannot open the admin port on {0}")]
    Admin(SocketAddr, #[source] io::Error),
    /// One of the [`Limits`] is out of range.
    #[error(transparent)]
    Limits(Invalid),
    /// NATS cannot be reached or lacks JetStream, or the relay has no address to advertise.
    #[error("cannot join the cluster")]
    Cluster(#[source] Invalid),
    /// The folder cannot be made or written to.
    #[error("cannot keep logs in {}", .0.display())]
    Logs(PathBuf, #[source] io::Error),
    /// The standing room's header is out of range.
    #[error("cannot open the standing room")]
    Room(#[source] Invalid),
    /// The system refused a thread, a timer or random bytes.
    #[error("cannot start the relay")]
    System(#[from] io::Error),
}
