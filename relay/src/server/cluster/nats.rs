//! The connection to NATS.

use std::error::Error;
use std::io;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::jetstream::{self, Context, kv, stream};
use async_nats::{Client, ConnectErrorKind, ConnectOptions, ServerAddr};
use bytes::Bytes;
use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, sleep, timeout};

use super::streams::{self, BUCKET, HISTORY, ROOMS, Result, Usage};
use crate::server::config::Config;

const CONNECT_TIME: Duration = Duration::from_secs(5);
/// How long a relay that is starting gives the nodes of a NATS cluster to elect a leader.
const ELECTION_TIME: Duration = Duration::from_secs(30);
const RECONNECT_PAUSE: Duration = Duration::from_millis(200);
/// How long any one request may take.
const ANSWER_TIME: Duration = Duration::from_secs(2);

pub struct Nats {
    pub client: Client,
    pub jetstream: Context,
    /// The leases and the heartbeats.
    pub keys: kv::Store,
    /// The rooms' logs.
    pub history: stream::Stream<()>,
    /// Their records and saves.
    pub rooms: stream::Stream<()>,
    pub keep_time: Duration,
}

impl Nats {
    pub async fn connect(config: &Config, retry: &mut JoinRetry) -> Result<Self> {
        let urls = config.cluster.iter().flat_map(|urls| urls.split(','));
        let servers = urls.map(|url| url.trim().parse()).collect::<io::Result<Vec<ServerAddr>>>();
        // The parser's own words could quote a password.
        let servers = servers.map_err(|_| "expected a URL such as nats://127.0.0.1:4222")?;
        let names = servers.iter().map(|server| format!("{}:{}", server.host(), server.port()));
        let names = Vec::from_iter(names).join(", ");
        let at_nats = |why| format!("NATS at {names}: {why}");

        let client = dial(&servers, config).await.map_err(at_nats)?;
        let mut jetstream = jetstream::new(client.clone());
        jetstream.set_timeout(ANSWER_TIME);
        let keep_time = config.limits.keep_time;
        let open = || async {
            streams::provide(&client, &jetstream, keep_time).await?;
            Ok(jetstream.get_key_value(BUCKET).await?)
        };
        let keys = retry.run(&client, open).await.map_err(at_nats)?;
        let history = jetstream.get_stream_no_info(HISTORY).await?;
        let rooms = jetstream.get_stream_no_info(ROOMS).await?;
        Ok(Self { client, jetstream, keys, history, rooms, keep_time })
    }

    pub fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    pub async fn usage(&self) -> Result<Usage> {
        streams::usage(&self.jetstream).await
    }

    /// For a server that has come back without its data.
    pub async fn mend(&self) -> Result<()> {
        streams::provide(&self.client, &self.jetstream, self.keep_time).await
    }

    /// A key's value, and the revision to expect when replacing it.
    pub async fn read<T: DeserializeOwned>(&self, key: &str) -> Result<(Option<T>, u64)> {
        let entry = self.keys.entry(key).await?;
        Ok(entry
            .map_or((None, 0), |entry| (serde_json::from_slice(&entry.value).ok(), entry.revision)))
    }
}

pub fn json(value: &impl serde::Serialize) -> Bytes {
    serde_json::to_vec(value).expect("it has only strings for keys").into()
}

/// Retries the steps of joining. Clustered JetStream fails every request until it has elected a
/// leader, as when it is starting too, and each new stream then holds an election of its own.
pub struct JoinRetry {
    deadline: Instant,
    has_warned: bool,
}

impl JoinRetry {
    pub fn new() -> Self {
        Self { deadline: Instant::now() + ELECTION_TIME, has_warned: false }
    }

    pub async fn run<T, F: Future<Output = Result<T>>>(
        &mut self,
        client: &Client,
        step: impl Fn() -> F,
    ) -> Result<T> {
        let is_clustered = client.server_info().cluster.is_some();
        loop {
            match step().await {
                Err(why) if is_clustered && Instant::now() < self.deadline => {
                    if !std::mem::replace(&mut self.has_warned, true) {
                        tracing::warn!("NATS may be electing a leader, so the relay waits: {why}");
                    }
                }
                outcome => return outcome,
            }
            sleep(RECONNECT_PAUSE).await;
        }
    }
}

/// Tries for a while, since the server may be starting too.
async fn dial(servers: &[ServerAddr], config: &Config) -> Result<Client> {
    let (deadline, mut is_tls_first) = (Instant::now() + CONNECT_TIME, false);
    loop {
        let options = options(servers, config).await?;
        let options = if is_tls_first { options.tls_first() } else { options };
        let time_limit = ANSWER_TIME * (servers.len() as u32 + 1);
        let error = match timeout(time_limit, options.connect(servers)).await {
            Ok(Ok(client)) => return Ok(client),
            Ok(Err(error)) => error,
            Err(_) => ConnectErrorKind::TimedOut.into(),
        };
        let is_silent = error.kind() == ConnectErrorKind::TimedOut;
        // A server with `handshake_first` says nothing until the client has started TLS.
        let tries_tls_first = is_silent && !is_tls_first;
        if Instant::now() >= deadline && !tries_tls_first {
            return Err(explain(&error).into());
        }
        is_tls_first ^= is_silent;
        sleep(RECONNECT_PAUSE).await;
    }
}

fn explain(error: &async_nats::ConnectError) -> String {
    // That is how the TLS library's refusal of a certificate comes through.
    let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
    match error.kind() {
        _ if cause.is_some_and(|cause| cause.kind() == io::ErrorKind::InvalidData) => {
            format!("{error}; if its CA is a private one, name that with --cluster-ca")
        }
        ConnectErrorKind::TimedOut => "it does not answer".into(),
        _ => error.to_string(),
    }
}

async fn options(servers: &[ServerAddr], config: &Config) -> Result<ConnectOptions> {
    let mut options = ConnectOptions::new()
        .name("tickwire")
        .ping_interval(ANSWER_TIME)
        .connection_timeout(ANSWER_TIME)
        .reconnect_delay_callback(|attempts| RECONNECT_PAUSE * u32::from(attempts > 1));
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    options = match servers.iter().find_map(|server| Some((server.username()?, server.password())))
    {
        Some((user, Some(password))) => options.user_and_password(decoded(user), decoded(password)),
        Some((token, None)) => options.token(decoded(token)),
        None => options,
    };
    if let Some(path) = &config.cluster_credentials {
        let read = std::fs::read_to_string(path).and_then(|text| options.credentials(&text));
        options =
            read.map_err(|why| format!("cannot use {} as credentials: {why}", path.display()))?;
    }
    if let Some(path) = &config.cluster_ca {
        std::fs::metadata(path).map_err(|why| format!("cannot read {}: {why}", path.display()))?;
        options = options.add_root_certificates(path.clone());
    }
    Ok(options)
}
