//! The options of a relay, whether `relay` runs it or `play`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::BoolishValueParser;
use tickwire_client::Address;
use tickwire_protocol::RelaySecret;
use tickwire_relay::{CertificateFiles, Config, PageUrl};

use super::limits::LimitArgs;
use super::service::ServiceArgs;
use super::values::socket_address;
use crate::files::data_folder;
use crate::wish::Wish;

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Relay")]
pub struct RelayArgs {
    /// Where clients connect; 0.0.0.0:12346 admits other machines [default: 127.0.0.1:12346]
    #[arg(long, value_name = "ADDR", value_parser = socket_address)]
    pub listen: Option<SocketAddr>,
    /// Where the stream can be read, with telnet or over HTTP [default: 127.0.0.1:12345]
    #[arg(long, value_name = "ADDR", value_parser = socket_address)]
    pub inspect: Option<SocketAddr>,
    /// The folder for the rooms' logs [default: tickwire/logs in the user's data directory]
    #[arg(long, value_name = "DIR")]
    logs: Option<PathBuf>,
    /// The relay's lasting key, which is made if FILE is missing [default: kept with stored rooms]
    #[arg(long, value_name = "FILE")]
    relay_key: Option<PathBuf>,
    /// Where Prometheus reads /metrics [default: nowhere]
    #[arg(long, value_name = "ADDR", value_parser = socket_address)]
    metrics: Option<SocketAddr>,
    /// Share rooms with other relays through NATS, such as nats://127.0.0.1:4222
    #[arg(long, value_name = "URL", hide_env_values = true)]
    cluster: Option<String>,
    /// A NATS account's .creds file
    #[arg(long, value_name = "FILE", requires = "cluster")]
    cluster_creds: Option<PathBuf>,
    /// The CA that vouches for NATS, in PEM form [default: the system's]
    #[arg(long, value_name = "FILE", requires = "cluster")]
    cluster_ca: Option<PathBuf>,
    /// Where other relays send clients to reach this relay [default: --public-url, or else --listen]
    #[arg(long, value_name = "URL", requires = "cluster")]
    advertise: Option<PageUrl>,
    /// Run a trusted client, which outvotes everybody, in each room of a game that this program knows
    #[arg(long, value_parser = BoolishValueParser::new())]
    pub referee: bool,
    /// The folder of the web client's files [default: web, beside this program]
    #[arg(long, value_name = "DIR")]
    web: Option<PathBuf>,
    /// Where players find the page, if behind a proxy or under a name, such as https://games.example/play/
    #[arg(long, value_name = "URL")]
    public_url: Option<PageUrl>,
    /// Another site whose pages may use the relay, such as https://games.example; repeat it for more
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    allow_origin: Vec<PageUrl>,
    /// A proxy on another machine, whose X-Forwarded-For is believed; repeat it for more
    #[arg(long, value_name = "IP", value_delimiter = ',')]
    trusted_proxy: Vec<IpAddr>,
    /// A certificate chain in PEM form, for https:// and wss:// [default: one of the relay's own, for WebTransport alone]
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// That certificate's private key, in PEM form
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// How often the relay renews a certificate of its own, for tests
    #[arg(long, value_name = "MS", hide = true)]
    renew_every: Option<u32>,
    /// Whether to admit other machines, unless `listen` says where to listen.
    #[arg(skip)]
    pub for_friends: bool,
    /// Whether rooms outlast the relay. Those of `play` do not: each run is a new match.
    #[arg(skip)]
    pub reopens: bool,
    #[arg(skip)]
    pub service: ServiceArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

/// Where the stream can be read unless told otherwise.
pub const DEFAULT_INSPECT: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 12345);

impl RelayArgs {
    /// Whether any is given that only a relay has a use for.
    pub fn need_a_relay(&self) -> bool {
        *self != Self { inspect: self.inspect, ..Self::default() }
    }

    pub fn config(&self, standing_room: &Wish) -> Result<Config> {
        let logs = self.logs.clone().or_else(|| data_folder("logs"));
        let mut config = Config::default();
        let ip = if self.for_friends { [0; 4] } else { [127, 0, 0, 1] };
        config.listen = self.listen.unwrap_or((ip, Address::DEFAULT_PORT).into());
        config.inspect = Some(self.inspect.unwrap_or(DEFAULT_INSPECT));
        config.logs =
            Some(logs.context("this user has no data directory: name a folder with --logs")?);
        let beside_program = || Some(std::env::current_exe().ok()?.with_file_name("web"));
        config.web = self.web.clone().or_else(beside_program);
        config.public_url = self.public_url.clone();
        config.allowed_origins = self.allow_origin.clone();
        let files = self.cert.clone().zip(self.key.clone());
        config.certificate = files.map(|(chain, key)| CertificateFiles { chain, key });
        config.renewal_period = self.renew_every.map(|ms| Duration::from_millis(ms.into()));
        (config.reopens, config.metrics, config.limits) =
            (self.reopens, self.metrics, self.limits.limits());
        (config.cluster, config.advertise) = (self.cluster.clone(), self.advertise.clone());
        config.cluster_credentials = self.cluster_creds.clone();
        let is_a_key = |path: &PathBuf| path.to_string_lossy().parse::<RelaySecret>().is_ok();
        if self.relay_key.as_ref().is_some_and(is_a_key) {
            anyhow::bail!("--relay-key takes a file's name, and this is a key: put it in a file");
        }
        config.key_file = self.relay_key.clone();
        config.cluster_ca = self.cluster_ca.clone();
        config.trusted_proxies = self.trusted_proxy.clone();
        self.service.apply(&mut config)?;
        standing_room.stand_in(&mut config);
        Ok(config)
    }
}
