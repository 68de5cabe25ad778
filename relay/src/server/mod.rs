//! The relay on real sockets. One thread runs every room, with UDP and the WebSockets. HTTP,
//! WebTransport, the stores, handshakes and unzipping have others, so that none of them can make a tick late.

mod admin;
#[cfg_attr(not(feature = "backend"), path = "backend/missing.rs")]
mod backend;
mod ban_list;
#[cfg(feature = "cluster")]
mod cluster;
mod config;
#[cfg(any(feature = "backend", feature = "webtransport"))]
mod crypto;
mod datagrams;
mod directory;
mod driver;
mod inputs;
mod inspect;
mod inspector;
mod key_file;
mod limits;
mod logs;
mod metrics;
mod news;
mod origins;
mod ports;
mod reader_queue;
mod requests;
#[cfg(feature = "webtransport")]
mod secure;
mod site;
mod store;
mod websockets;
mod worker;

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::future::{OptionFuture, join3};
use tickwire_protocol::{RelayKey, RelaySecret, Time};
use tokio::net::TcpListener;
use tokio::sync::mpsc::{self, Sender, UnboundedSender, WeakSender};

use crate::limits::Memory;
use crate::store::folder::ROOMS;
use crate::store::keeper::Policy;
use crate::store::writer::WriterLimits;
use crate::{AuthJob, Hub, Setup, Standing, Store};
pub use config::{Admin, CertificateFiles, Config, Error, Referee, Webhook};
use directory::Directory;
use driver::{Driver, Helpers};
use inputs::{INPUT_QUEUE, Input};
pub use inspector::Inspector;
use limits::{LOG_FILE_TIME, MAX_WAITING_AUTH_JOBS, MAX_WAITING_UNZIPS};
use news::{News, StoreKind};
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
    admin: Option<SocketAddr>,
    logs: Option<PathBuf>,
    key: RelaySecret,
    /// The workers stop in this order. The rooms stop first, while the others can still send their
    /// last messages.
    workers: Vec<Worker>,
}

impl Relay {
    /// Opens the ports, and serves them in threads of its own.
    pub fn start(config: Config) -> Result<Self, Error> {
        let limits = config.limits;
        limits.validate().map_err(Error::Limits)?;
        config
            .standing_room
            .iter()
            .try_for_each(|header| header.validate())
            .map_err(Error::Room)?;
        let ports = Ports::bind(config.listen)?;
        let bind = |address: Option<SocketAddr>, error: fn(_, _) -> Error| {
            address.map(|address| bind_tcp(address).map_err(|why| error(address, why))).transpose()
        };
        let (readers, scrapers) =
            (bind(config.inspect, Error::Inspect)?, bind(config.metrics, Error::Metrics)?);
        let admins = bind(config.admin.as_ref().map(|admin| admin.listen), Error::Admin)?;
        let [inspect, metrics, admin] = [&readers, &scrapers, &admins]
            .map(|port| port.as_ref().map(|port| port.local_addr()).transpose());
        let mut relay = Self {
            listen: ports.listen,
            inspect: inspect?,
            metrics: metrics?,
            admin: admin?,
            logs: None,
            key: key_file::random()?,
            workers: Vec::new(),
        };

        let (sender, inputs) = mpsc::channel(INPUT_QUEUE);
        let (helpers, origins) = relay.start_helpers(&config, sender.downgrade())?;
        let (hub, key) = (hub(&config, relay.key, relay.listen)?, relay.key());
        let (store, places) = (helpers.stores.keeping_rooms(), hub.places());
        let mut driver = Driver::new(hub, ports.datagrams, helpers)?;
        if config.cluster.is_none() {
            driver.await_standing_room();
        }
        let directory = Directory::new(sender.downgrade(), store);
        let site = Site::new(directory.clone(), origins.clone(), config.web.clone(), limits);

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
            let serve = move |socket, place| site::connection::serve(site.clone(), socket, place);
            let clients = accept(TcpListener::from_std(ports.http)?, places, serve);
            let [readers, scrapers, admins] =
                [readers, scrapers, admins].map(|port| port.map(TcpListener::from_std).transpose());
            let (time_limit, inputs) = (limits.handshake_time, sender.downgrade());
            let port = inspect::Port { origins, handshake_time: time_limit };
            let readers = readers?.map(|it| inspect::accept_readers(it, port, inputs.clone()));
            let scrapers = scrapers?.map(|it| metrics::accept_scrapers(it, time_limit, inputs));
            let admins = admins?
                .zip(config.admin)
                .map(|(port, it)| admin::serve(port, it.token, key.into(), directory));
            let operators = join3(
                OptionFuture::from(readers),
                OptionFuture::from(scrapers),
                OptionFuture::from(admins),
            );
            Ok(until(stop, async { tokio::join!(clients, operators).0 }))
        })?;
        let rooms = Worker::start_plain("relay", |stop| driver.run((sender, inputs), stop))?;
        relay.workers.splice(..0, [rooms, http]);
        Ok(relay)
    }

    /// Starts the threads that work for the rooms.
    #[cfg_attr(not(feature = "cluster"), expect(unused_variables))]
    fn start_helpers(
        &mut self,
        config: &Config,
        inputs: WeakSender<Input>,
    ) -> Result<(Helpers, Arc<Origins>), Error> {
        let (tell, news) = mpsc::unbounded_channel();
        let referee_calls = config.referee.as_ref().map(|referee| referee.calls.clone());
        let unzips = self.start_worker("unzip", MAX_WAITING_UNZIPS, tell.clone(), |unzip| {
            News::Verdict(crate::Unzip::run(unzip))
        })?;
        let auth_jobs = self.start_worker("auth", MAX_WAITING_AUTH_JOBS, tell.clone(), |job| {
            News::Auth(AuthJob::run(job))
        })?;
        let (stores, spare_rooms, vacancies) = Default::default();
        let mut helpers =
            Helpers { stores, unzips, auth_jobs, referee_calls, spare_rooms, vacancies, news };
        let webhook = config.webhook.as_ref().map(|it| backend::start_webhook(it, tell.clone()));
        helpers.stores.webhook = webhook.transpose().map_err(Error::Webhook)?;

        let limits = &config.limits;
        let backlog_bytes = limits.memory_for(Memory::Unwritten);
        let policy = |keeps_rooms| Policy {
            keeps_rooms,
            keep_time: limits.keep_time,
            standing_room: config.standing_room.as_ref().map(|header| header.room.clone()),
        };
        if let Some(folder) = &config.logs {
            let keeps_rooms = store_of(config) == Some(Store::Own);
            if store_of(config) == Some(Store::Shared) && logs::has_rooms(folder) {
                tracing::warn!(folder = %folder.display(), "a cluster's rooms are in NATS, so those in this folder are not served, and their names are free");
            }
            let started =
                logs::start(folder, self.listen, limits, policy(keeps_rooms), tell.clone());
            let (folder, store, workers) =
                started.map_err(|why| Error::Logs(folder.clone(), why))?;
            // Several must fit, or there would never be a finished one to remove.
            let log_bytes = limits.log_file_bytes.min(limits.log_folder_bytes / 4);
            let limits = WriterLimits { log_bytes, log_time: LOG_FILE_TIME, backlog_bytes };
            helpers.stores.add(StoreKind::Disk, store, limits, keeps_rooms);
            self.workers.extend(workers);
            self.logs = Some(folder);
        }

        let given_key = self.read_key(config)?;
        self.key = given_key.unwrap_or(self.key);
        let origins =
            Origins::new(self.listen, config.public_url.clone(), config.allowed_origins.clone());
        let origins = match &config.cluster {
            None => Arc::new(origins),
            #[cfg(feature = "cluster")]
            Some(_) => {
                let page = cluster::own_page(config, self.listen).map_err(Error::Cluster)?;
                let origins = Arc::new(origins.in_cluster(page.clone()));
                let member = cluster::Member {
                    page,
                    origins: origins.clone(),
                    spare_rooms: helpers.spare_rooms.clone(),
                    vacancies: helpers.vacancies.clone(),
                    directory: Directory::new(inputs, None),
                    news: tell,
                };
                let (store, workers, key) = cluster::join(config, policy(true), member, given_key)?;
                self.key = key;
                let (log_bytes, log_time) = (cluster::LOG_BYTES, cluster::LOG_TIME);
                helpers.stores.add(
                    StoreKind::Nats,
                    store,
                    WriterLimits { log_bytes, log_time, backlog_bytes },
                    true,
                );
                // Other relays wait for its last lines, and not for the disk.
                self.workers.splice(..0, workers);
                origins
            }
            #[cfg(not(feature = "cluster"))]
            Some(_) => {
                let why = "this program was built without the cluster feature";
                return Err(Error::Cluster(tickwire_sim::Invalid::new(why)));
            }
        };
        Ok((helpers, origins))
    }

    /// The key in the operator's file, or else in the folder that keeps the rooms.
    fn read_key(&self, config: &Config) -> Result<Option<RelaySecret>, Error> {
        let folder = self.logs.as_ref().filter(|_| store_of(config) == Some(Store::Own));
        let own = folder.map(|folder| folder.join(ROOMS).join("relay.key"));
        let Some(path) = config.key_file.clone().or(own) else { return Ok(None) };
        match key_file::load_or_create(&path) {
            // A full disk must not keep the stored rooms from being played.
            Err(why) if why.kind() == io::ErrorKind::StorageFull && config.key_file.is_none() => {
                tracing::warn!(
                    "the relay's key cannot be stored, so its links last for this run alone: {why}"
                );
                Ok(None)
            }
            loaded => loaded.map(Some).map_err(|why| Error::Key(path, why)),
        }
    }

    /// Starts a thread that does jobs in turn, and tells the driver what has come of each.
    fn start_worker<J: Send + 'static>(
        &mut self,
        name: &str,
        most_waiting: usize,
        news: UnboundedSender<News>,
        run: fn(J) -> News,
    ) -> io::Result<Sender<J>> {
        let (jobs, mut waiting) = mpsc::channel(most_waiting);
        let work = async move {
            while let Some(job) = waiting.recv().await {
                let _ = news.send(run(job));
            }
        };
        self.workers.push(Worker::start(name, |stop| Ok(until(stop, work)))?);
        Ok(jobs)
    }

    /// The key that it proves to its clients. Give it to them, so that they accept no other relay.
    pub fn key(&self) -> RelayKey {
        self.key.public()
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

    /// Where the operator's API is served.
    pub fn admin_address(&self) -> Option<SocketAddr> {
        self.admin
    }

    /// Where its logs go: [`Config::logs`], or a folder within if another relay keeps its rooms there.
    pub fn logs_folder(&self) -> Option<&Path> {
        self.logs.as_deref()
    }

    /// False only if one of its threads has panicked.
    pub fn is_running(&self) -> bool {
        self.workers.iter().all(Worker::is_running)
    }
}

fn store_of(config: &Config) -> Option<Store> {
    let own = (config.reopens && config.logs.is_some()).then_some(Store::Own);
    config.cluster.as_ref().map(|_| Store::Shared).or(own)
}

#[cfg_attr(not(feature = "cluster"), expect(unused_variables))]
fn hub(config: &Config, key: RelaySecret, listen: SocketAddr) -> Result<Hub, Error> {
    let mut secret = [0; 16];
    let seed = getrandom::fill(&mut secret).and_then(|()| getrandom::u64());
    let setup =
        Setup { limits: config.limits, store: store_of(config), has_workers: true, key: Some(key) };
    let mut hub = Hub::with(setup, seed.map_err(io::Error::other)?, secret);
    if let Some(referee) = &config.referee {
        hub.trust(referee.secret, referee.games.clone());
    }
    if let Some(path) = &config.ticket_key {
        let key =
            backend::load_ticket_key(path).map_err(|why| Error::TicketKey(path.clone(), why))?;
        hub.require_tickets(key);
    }
    #[cfg(feature = "cluster")]
    if config.cluster.is_some() {
        hub.join_cluster(cluster::own_page(config, listen).map_err(Error::Cluster)?.to_string());
    }
    hub.know_games(config.games.clone());
    hub.places().trust_proxies(&config.trusted_proxies);
    if let Some(header) = config.standing_room.clone() {
        let password = config.standing_password.as_ref();
        let seal = password.map(|password| password.key(&header.room, key.public().into()).seal());
        let (from, seed_matters) = (config.standing_from.clone(), config.standing_seed_matters);
        hub.stand(Standing { header, from, seal, seed_matters }, Time::ZERO);
    }
    Ok(hub)
}
