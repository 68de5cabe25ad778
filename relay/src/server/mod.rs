//! The relay on real sockets. One thread runs every room, with UDP and the WebSockets. HTTP,
//! WebTransport, the stores and unzipping have others, so that none of them can make a tick late.

#[cfg(feature = "cluster")]
mod cluster;
mod config;
mod datagrams;
mod driver;
mod http;
mod inspect;
mod inspector;
mod limits;
mod logs;
mod metrics;
mod origins;
mod outlet;
mod ports;
mod scribe;
#[cfg(feature = "webtransport")]
mod secure;
mod site;
mod websockets;
mod worker;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use futures_util::future::OptionFuture;
use tickwire_protocol::Time;
use tokio::net::TcpListener;
use tokio::sync::mpsc::{self, Sender, UnboundedSender, WeakSender};

use crate::limits::MAX_INSPECT_READERS;
use crate::places::Places;
use crate::{Found, Hub, Setup, Standing, Store, Unzip};
pub use config::{CertificateFiles, Config, Error, Referee};
use driver::{Driver, Helpers, INPUT_QUEUE, Input, News};
pub use inspector::Inspector;
use limits::{MAX_SCRAPERS, MAX_WAITING_UNZIPS};
use logs::Logs;
use origins::Origins;
pub use origins::PageUrl;
use ports::{Ports, bind_tcp};
use site::Site;
use worker::{Worker, accept, until};

/// A running relay. Dropping it tells its clients, finishes its writing and waits for its threads.
///
/// ```
/// let relay = tickwire_relay::Relay::start(Default::default())?;
/// assert_ne!(relay.listen_address().port(), 0);
/// # Ok::<(), tickwire_relay::Error>(())
/// ```
pub struct Relay {
    listen: SocketAddr,
    inspect: Option<SocketAddr>,
    metrics: Option<SocketAddr>,
    /// They stop in order. The rooms come first, while the others can still carry their last words.
    workers: Vec<Worker>,
}

impl Relay {
    /// Opens the ports, and serves them in threads of its own.
    pub fn start(config: Config) -> Result<Self, Error> {
        let limits = config.limits;
        limits.validate().map_err(Error::Limits)?;
        let ports = Ports::bind(config.listen)?;
        let bind = |address: Option<SocketAddr>, error: fn(_, _) -> Error| {
            address.map(|address| bind_tcp(address).map_err(|why| error(address, why))).transpose()
        };
        let (readers, scrapers) =
            (bind(config.inspect, Error::Inspect)?, bind(config.metrics, Error::Metrics)?);
        let [inspect, metrics] = [&readers, &scrapers]
            .map(|port| port.as_ref().map(|port| port.local_addr()).transpose());
        let mut relay = Self {
            listen: ports.listen,
            inspect: inspect?,
            metrics: metrics?,
            workers: Vec::new(),
        };

        // It is declared after `relay`, so that on an error the helpers lose their jobs and end.
        let (hub, helpers, origins) = relay.start_helpers(&config)?;
        let (sender, inputs) = mpsc::channel(INPUT_QUEUE);
        let site = Site::new(sender.downgrade(), origins.clone(), config.web.clone(), limits);

        #[cfg(not(feature = "webtransport"))]
        if let Some(files) = config.certificate {
            let why = io::Error::other("this program was built without the webtransport feature");
            return Err(Error::Certificate(files.chain, why));
        }
        #[cfg(feature = "webtransport")]
        let site = {
            use secure::{Secure, webtransport};
            let secure = Secure::new(&config, ports.webtransport.local_addr()?.port())?;
            let worker = Worker::start("webtransport", |stop| {
                let endpoint = webtransport::endpoint(ports.webtransport, &secure)?;
                Ok(until(
                    stop,
                    webtransport::accept(endpoint, origins.clone(), limits, sender.downgrade()),
                ))
            })?;
            relay.workers.insert(0, worker);
            site.secured(secure)
        };
        let http = Worker::start("http", |stop| {
            let site = Arc::new(site);
            let serve = move |socket, place| site::serve(site.clone(), socket, place);
            let clients = accept(TcpListener::from_std(ports.http)?, hub.places(), serve);
            let [readers, scrapers] =
                [readers, scrapers].map(|port| port.map(TcpListener::from_std).transpose());
            let port = inspect::Port { origins, handshake_time: limits.handshake_time };
            let operators = serve_operators(readers?, scrapers?, port, sender.downgrade());
            Ok(until(stop, async { tokio::join!(clients, operators).0 }))
        })?;
        let driver = Driver::new(hub, ports.datagrams, helpers)?;
        let rooms = Worker::start_plain("relay", |stop| driver.run((sender, inputs), stop))?;
        relay.workers.splice(..0, [rooms, http]);
        Ok(relay)
    }

    /// Starts the threads that work for the rooms, and opens the rooms that are there from the start.
    fn start_helpers(&mut self, config: &Config) -> Result<(Hub, Helpers, Arc<Origins>), Error> {
        let (tell, news) = mpsc::unbounded_channel();
        let referee_calls = config.referee.as_ref().map(|referee| referee.calls.clone());
        let unzips = self.start_unzipper(tell.clone())?;
        let mut helpers = Helpers {
            scribes: Vec::new(),
            unzips,
            referee_calls,
            spare_rooms: Arc::default(),
            news,
        };

        let reopens = config.reopens && config.cluster.is_none();
        let open = |folder: &_| {
            Logs::open(folder, config.limits, reopens)
                .map_err(|error| Error::Logs(folder.into(), error))
        };
        let mut logs = config.logs.as_deref().map(open).transpose()?;
        let hub = hub(config, logs.as_mut())?;
        if let Some(logs) = logs {
            let (scribe, workers) = logs.start(tell.clone())?;
            helpers.scribes.push(scribe);
            self.workers.extend(workers);
        }

        let origins =
            Origins::new(self.listen, config.public_url.clone(), config.allowed_origins.clone());
        let origins = match &config.cluster {
            None => Arc::new(origins),
            #[cfg(feature = "cluster")]
            Some(servers) => {
                let page = cluster::own_page(config, self.listen).map_err(Error::Cluster)?;
                let origins = Arc::new(origins.in_cluster(page.clone()));
                let spare_rooms = helpers.spare_rooms.clone();
                let member =
                    cluster::Member { page, origins: origins.clone(), spare_rooms, news: tell };
                let (scribe, worker) = cluster::join(servers, config.limits.keep_time, member)?;
                helpers.scribes.push(scribe);
                self.workers.push(worker);
                origins
            }
            #[cfg(not(feature = "cluster"))]
            Some(_) => {
                let why = "this program was built without the cluster feature";
                return Err(Error::Cluster(tickwire_sim::Invalid::new(why)));
            }
        };
        Ok((hub, helpers, origins))
    }

    fn start_unzipper(&mut self, news: UnboundedSender<News>) -> io::Result<Sender<Unzip>> {
        let (unzips, mut waiting) = mpsc::channel::<Unzip>(MAX_WAITING_UNZIPS);
        let work = async move {
            while let Some(unzip) = waiting.recv().await {
                let _ = news.send(News::Verdict(unzip.run()));
            }
        };
        self.workers.push(Worker::start("unzip", |stop| Ok(until(stop, work)))?);
        Ok(unzips)
    }

    /// Where clients connect.
    pub fn listen_address(&self) -> SocketAddr {
        self.listen
    }

    /// Where the stream can be read.
    pub fn inspect_address(&self) -> Option<SocketAddr> {
        self.inspect
    }

    /// Where the metrics can be read.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.metrics
    }

    /// False only if one of its threads has panicked.
    pub fn is_running(&self) -> bool {
        self.workers.iter().all(Worker::is_running)
    }
}

fn hub(config: &Config, logs: Option<&mut Logs>) -> Result<Hub, Error> {
    let mut logs = logs.filter(|logs| logs.reopens());
    let store =
        config.cluster.as_ref().map(|_| Store::Shared).or(logs.as_ref().map(|_| Store::Own));
    let mut secret = [0; 16];
    let seed = getrandom::fill(&mut secret).and_then(|()| getrandom::u64());
    let setup = Setup { limits: config.limits, store, unzips: true };
    let mut hub = Hub::with(setup, seed.map_err(io::Error::other)?, secret);
    if let Some(referee) = &config.referee {
        hub.trust(referee.secret, referee.games.clone());
    }
    let mut rooms = logs.as_ref().map(|logs| logs.left_open()).unwrap_or_default();
    if let Some(header) = config.standing_room.clone() {
        header.validate().map_err(Error::Room)?;
        rooms.retain(|room| *room != header.room);
        rooms.splice(..0, (store != Some(Store::Shared)).then(|| header.room.clone()));
        let proof = config.standing_password.as_ref().map(|password| password.proof(&header.room));
        let (from, seed_matters) = (config.standing_from.clone(), config.standing_seed_matters);
        hub.stand(Standing { header, from, proof, seed_matters });
    }
    for room in rooms {
        let found = logs.as_mut().map_or(Found::Nothing, |logs| logs.find(&room));
        hub.handle_found(room, found, Time::ZERO);
    }
    Ok(hub)
}

async fn serve_operators(
    readers: Option<TcpListener>,
    scrapers: Option<TcpListener>,
    port: inspect::Port,
    inputs: WeakSender<Input>,
) {
    let (weak, patience) = (inputs.clone(), port.handshake_time);
    let scrape = |socket, place| {
        let inputs = weak.upgrade();
        async move { (metrics::serve(socket, inputs?, patience).await, place).0 }
    };
    let places = Places::new(MAX_SCRAPERS, MAX_SCRAPERS / 2);
    let scraping = OptionFuture::from(scrapers.map(|scrapers| accept(scrapers, places, scrape)));
    let reading = OptionFuture::from(readers.map(|readers| accept_readers(readers, port, inputs)));
    tokio::join!(scraping, reading);
}

async fn accept_readers(listener: TcpListener, port: inspect::Port, inputs: WeakSender<Input>) {
    let port = Arc::new(port);
    let serve = |socket, place| {
        let (inputs, port) = (inputs.upgrade(), port.clone());
        async move { (inspect::serve(&port, socket, &inputs?).await, place).0 }
    };
    accept(listener, Places::new(MAX_INSPECT_READERS, MAX_INSPECT_READERS / 4), serve).await;
}
