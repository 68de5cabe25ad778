//! The relay on real sockets. One thread runs every room, with UDP and the inspect port. HTTP,
//! WebTransport and the logs each have another, so that none of them can make a tick late.

mod driver;
mod http;
mod inspect;
mod inspector;
mod limits;
mod logs;
mod origins;
mod outlet;
mod ports;
#[cfg(feature = "webtransport")]
mod secure;
mod site;
mod worker;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use tickwire_protocol::{Checkpoint, Header, Label, Time};
use tickwire_sim::Invalid;
use tokio::net::{TcpListener, UdpSocket};
use tokio::sync::mpsc::{self, Sender};

use crate::Hub;
use crate::limits::{MAX_CONNECTIONS, MAX_INSPECT_READERS};
use driver::{Driver, INPUT_QUEUE, Input};
pub use inspector::Inspector;
use logs::Logs;
use origins::Origins;
pub use origins::PageUrl;
use ports::{Ports, bind_tcp};
use site::Site;
use worker::{Worker, accept, until};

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
    /// A room that is always open.
    pub standing_room: Option<Header>,
    /// A saved game for the standing room to start from.
    pub standing_from: Option<Checkpoint>,
    /// The folder of the web client's files. It need not exist yet.
    pub web: Option<PathBuf>,
    /// Where players find the page, if that is behind a proxy or under a name of its own.
    pub public_url: Option<PageUrl>,
    /// Other sites whose pages may use the relay. Their paths do not count.
    pub allowed_origins: Vec<PageUrl>,
    /// For WebTransport and for TLS on the TCP port, which need the `webtransport` feature. Without
    /// one the relay makes its own, for WebTransport alone.
    pub certificate: Option<CertificateFiles>,
    #[doc(hidden)]
    pub renewal_period: Option<Duration>,
    #[doc(hidden)]
    pub referee: Option<Referee>,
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
            standing_room: None,
            standing_from: None,
            web: None,
            public_url: None,
            allowed_origins: Vec::new(),
            certificate: None,
            renewal_period: None,
            referee: None,
        }
    }
}

/// A trusted client that the relay's own process runs.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Referee {
    pub secret: [u8; 16],
    /// The names and rules of the games that it can play.
    pub games: Vec<(Label, u32)>,
    /// Is sent each room that it should connect to.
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
    /// [`Config::inspect`] is taken or not this machine's.
    #[error("cannot open the inspect port on {0}")]
    Inspect(SocketAddr, #[source] io::Error),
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

/// A running relay. Dropping it tells its clients, finishes its logs and waits for its threads.
///
/// ```
/// let relay = tickwire_relay::Relay::start(Default::default())?;
/// assert_ne!(relay.listen_address().port(), 0);
/// # Ok::<(), tickwire_relay::Error>(())
/// ```
pub struct Relay {
    listen: SocketAddr,
    inspect: Option<SocketAddr>,
    /// They stop in order. The rooms come first, while the others can still carry their last words.
    workers: Vec<Worker>,
}

impl Relay {
    /// Opens the ports, and serves them in threads of its own.
    pub fn start(config: Config) -> Result<Self, Error> {
        let ports = Ports::bind(config.listen)?;
        let readers = (config.inspect)
            .map(|address| bind_tcp(address).map_err(|error| Error::Inspect(address, error)))
            .transpose()?;
        let listen = ports.listen;
        let inspect = readers.as_ref().map(|readers| readers.local_addr()).transpose()?;
        let logs = (config.logs.clone())
            .map(|folder| Logs::in_folder(&folder).map_err(|error| Error::Logs(folder, error)))
            .transpose()?;
        let hub = hub(&config)?;
        let origins =
            Origins::new(listen, config.public_url.clone(), config.allowed_origins.clone());
        let origins = Arc::new(origins);
        let (sender, inputs) = mpsc::channel(INPUT_QUEUE);
        let site = Site::new(sender.downgrade(), origins.clone(), config.web.clone());
        let mut workers = Vec::new();

        #[cfg(not(feature = "webtransport"))]
        if let Some(files) = config.certificate {
            let why = io::Error::other("this program was built without the webtransport feature");
            return Err(Error::Certificate(files.chain, why));
        }
        #[cfg(feature = "webtransport")]
        let site = {
            use secure::{Secure, webtransport};
            let secure = Secure::new(&config, ports.webtransport.local_addr()?.port())?;
            workers.push(Worker::start("webtransport", |stop| {
                let endpoint = webtransport::endpoint(ports.webtransport, &secure)?;
                Ok(until(stop, webtransport::accept(endpoint, origins.clone(), sender.downgrade())))
            })?);
            site.secured(secure)
        };
        workers.push(Worker::start("http", |stop| {
            let site = Arc::new(site);
            let serve = move |socket| site::serve(site.clone(), socket);
            Ok(until(stop, accept(TcpListener::from_std(ports.http)?, MAX_CONNECTIONS, serve)))
        })?);
        workers.push(Worker::start("relay", |stop| {
            let calls = config.referee.map(|referee| referee.calls);
            let driver = Driver::new(hub, UdpSocket::from_std(ports.datagrams)?, logs, calls);
            let readers = readers.map(TcpListener::from_std).transpose()?;
            Ok(driver.run(inputs, accept_readers(readers, origins, sender), stop))
        })?);
        workers.reverse();
        Ok(Self { listen, inspect, workers })
    }

    /// Where clients connect.
    pub fn listen_address(&self) -> SocketAddr {
        self.listen
    }

    /// Where the stream can be read.
    pub fn inspect_address(&self) -> Option<SocketAddr> {
        self.inspect
    }

    /// False only if one of its threads has panicked.
    pub fn is_running(&self) -> bool {
        self.workers.iter().all(Worker::is_running)
    }
}

fn hub(config: &Config) -> Result<Hub, Error> {
    let mut secret = [0; 16];
    let seed = getrandom::fill(&mut secret).and_then(|()| getrandom::u64());
    let mut hub = Hub::new(seed.map_err(io::Error::other)?, secret);
    if let Some(referee) = &config.referee {
        hub.trust(referee.secret, referee.games.clone());
    }
    if let Some(header) = &config.standing_room {
        header.validate().map_err(Error::Room)?;
        hub.open_standing_room(header.clone(), config.standing_from.clone(), Time::ZERO);
    }
    Ok(hub)
}

async fn accept_readers(port: Option<TcpListener>, origins: Arc<Origins>, inputs: Sender<Input>) {
    let serve = |socket| inspect::serve(socket, origins.clone(), inputs.clone());
    match port {
        Some(port) => accept(port, MAX_INSPECT_READERS, serve).await,
        None => std::future::pending().await,
    }
}
