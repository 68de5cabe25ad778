//! The connection to NATS, and what Tickwire keeps there.

use std::time::Duration;

use async_nats::connection::State;
use async_nats::jetstream::{self, Context, kv, stream};
use async_nats::{Client, ConnectOptions, ServerAddr};
use bytes::Bytes;
use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;

pub type Result<T> = std::result::Result<T, async_nats::Error>;

pub const BUCKET: &str = "tickwire";
const STREAM: &str = "TICKWIRE";
pub const STREAM_PREFIX: &str = "tickwire.room";

/// A key that is not written for this long goes, so that dead relays leave nothing behind.
pub const KEY_LIFE: Duration = Duration::from_hours(1);
/// The size of a new stream. An operator can change it, since an existing one is left as it is.
const STREAM_BYTES: i64 = 1 << 30;
const CONNECT_TIME: Duration = Duration::from_secs(5);
const RECONNECT_PAUSE: Duration = Duration::from_millis(200);
/// How long any one request may take.
const ANSWER_TIME: Duration = Duration::from_secs(2);

pub struct Nats {
    pub client: Client,
    pub jetstream: Context,
    pub keys: kv::Store,
    pub stream: stream::Stream,
    keep_time: Duration,
}

impl Nats {
    pub async fn connect(servers: &str, keep_time: Duration) -> Result<Self> {
        let servers = servers
            .split(',')
            .map(|server| server.trim().parse())
            .collect::<std::io::Result<Vec<ServerAddr>>>();
        // The parser's own words could quote a password.
        let servers = servers.map_err(|_| "expected a URL such as nats://127.0.0.1:4222")?;
        let mut options = ConnectOptions::new()
            .name("tickwire")
            .ping_interval(ANSWER_TIME)
            .reconnect_delay_callback(|attempts| RECONNECT_PAUSE * u32::from(attempts > 1))
            .retry_on_initial_connect();
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        options =
            match servers.iter().find_map(|server| Some((server.username()?, server.password()))) {
                Some((user, Some(password))) => {
                    options.user_and_password(decoded(user), decoded(password))
                }
                Some((token, None)) => options.token(decoded(token)),
                None => options,
            };
        let names = Vec::from_iter(
            servers.iter().map(|server| format!("{}:{}", server.host(), server.port())),
        )
        .join(", ");
        let (failed, mut failures) = tokio::sync::watch::channel("it does not answer".to_owned());
        let note = move |event| {
            if let async_nats::Event::ClientError(why) = event {
                // The client keeps the system's own words to itself.
                let why = why.to_string().replace("IO error", "the connection is refused or lost");
                failed.send_replace(why.trim_start_matches("nats: ").to_owned());
            }
            std::future::ready(())
        };
        let client = options.event_callback(note).connect(servers).await?;
        if tokio::time::timeout(CONNECT_TIME, client.flush()).await.is_err() {
            return Err(format!("NATS at {names}: {}", *failures.borrow_and_update()).into());
        }
        let mut jetstream = jetstream::new(client.clone());
        jetstream.set_timeout(ANSWER_TIME);
        let (keys, stream) = make_stores(&jetstream, keep_time).await.map_err(|why| {
            format!("NATS at {names} needs JetStream, which `nats-server -js` turns on: {why}")
        })?;
        Ok(Self { client, jetstream, keys, stream, keep_time })
    }

    pub fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// For a server that has come back without its data.
    pub async fn mend(&self) -> Result<()> {
        make_stores(&self.jetstream, self.keep_time).await.map(drop)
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

async fn make_stores(
    jetstream: &Context,
    keep_time: Duration,
) -> Result<(kv::Store, stream::Stream)> {
    let stream = stream::Config {
        name: STREAM.into(),
        subjects: vec![format!("{STREAM_PREFIX}.*")],
        // A part that is still in use must not lose its start.
        max_age: keep_time + 2 * super::PART_TIME,
        max_bytes: STREAM_BYTES,
        ..Default::default()
    };
    let stream = jetstream.get_or_create_stream(stream).await?;
    // The client's own way to make a bucket asks a question whose answer from a 2.9 server it
    // cannot read. This is the stream that it would make.
    let bucket = stream::Config {
        name: format!("KV_{BUCKET}"),
        subjects: vec![format!("$KV.{BUCKET}.>")],
        max_messages_per_subject: 1,
        max_age: KEY_LIFE,
        allow_rollup: true,
        deny_delete: true,
        discard: stream::DiscardPolicy::New,
        ..Default::default()
    };
    jetstream.get_or_create_stream(bucket).await?;
    let keys = jetstream.get_key_value(BUCKET).await?;
    Ok((keys, stream))
}
