//! The three streams that Tickwire keeps in NATS: making them, and keeping them fit for the cluster.
//!
//! Their settings are handled as JSON, so that a change keeps those that this client does not know.

use std::time::Duration;

use async_nats::Client;
use async_nats::jetstream::response::Response;
use async_nats::jetstream::{self, Context, ErrorCode};
use serde_json::{Value, json};

pub type Result<T> = std::result::Result<T, async_nats::Error>;

pub const BUCKET: &str = "tickwire";
const BUCKET_STREAM: &str = "KV_tickwire";
pub const HISTORY: &str = "TICKWIRE";
pub const ROOMS: &str = "TICKWIRE_ROOMS";
pub const LOG_PREFIX: &str = "tickwire.room";
pub const RECORD_PREFIX: &str = "tickwire.record";
pub const SAVE_PREFIX: &str = "tickwire.save";

/// Whoever continues a room reads its last log, so logs are short.
pub const LOG_BYTES: u64 = 256 << 10;
pub const LOG_TIME: Duration = Duration::from_mins(10);
/// A key that is not written for this long goes, so that dead relays leave nothing behind.
pub const KEY_LIFE: Duration = Duration::from_hours(1);
/// The size of a new stream. It is halved until the server has space for it, down to the least.
const STREAM_BYTES: u64 = 1 << 30;
const LEAST_STREAM_BYTES: u64 = 16 << 20;
/// The fewest that outlast the loss of a node.
const REPLICAS: u64 = 3;

/// How full the stream of records and saves is.
#[derive(Clone, Copy)]
pub struct Usage {
    pub used_bytes: u64,
    pub max_bytes: u64,
}

/// What JetStream has answered.
type Reply = std::result::Result<Value, jetstream::Error>;

async fn call(jetstream: &Context, action: &str, stream: &str, body: &Value) -> Result<Reply> {
    match jetstream.request(format!("STREAM.{action}.{stream}"), body).await {
        Ok(Response::Ok(answer)) => Ok(Ok(answer)),
        Ok(Response::Err { error }) => Ok(Err(error)),
        Err(why) => {
            Err(format!("JetStream, which `nats-server -js` turns on, does not answer: {why}")
                .into())
        }
    }
}

fn wanted(keep_time: Duration) -> [Value; 3] {
    let nanos = |time: Duration| i64::try_from(time.as_nanos()).unwrap_or(0);
    [
        // The client's own way to make a bucket asks a question whose answer from a 2.9 server it
        // cannot read. This is the stream that it would make.
        json!({
            "name": BUCKET_STREAM, "subjects": [format!("$KV.{BUCKET}.>")],
            "max_msgs_per_subject": 1, "max_age": nanos(KEY_LIFE), "max_bytes": LEAST_STREAM_BYTES,
            "allow_rollup_hdrs": true, "deny_delete": true, "discard": "new",
        }),
        // NATS must never remove a room by itself, so this one refuses messages when it is full.
        json!({
            "name": ROOMS, "subjects": [format!("{RECORD_PREFIX}.*"), format!("{SAVE_PREFIX}.>")],
            "max_msgs_per_subject": 1, "max_bytes": STREAM_BYTES, "discard": "new",
        }),
        // A log that is still in use must not lose its start. An age of 0 is for ever.
        json!({
            "name": HISTORY, "subjects": [format!("{LOG_PREFIX}.*")], "max_bytes": STREAM_BYTES,
            "max_age": nanos(keep_time.saturating_add(2 * LOG_TIME)), "discard": "old",
        }),
    ]
}

/// Makes the streams that are missing. The logs get the age that goes with `keep_time`.
pub async fn provide(client: &Client, jetstream: &Context, keep_time: Duration) -> Result<()> {
    let replicas = if client.server_info().cluster.is_some() { REPLICAS } else { 1 };
    for config in wanted(keep_time) {
        let name = config["name"].as_str().unwrap_or_default();
        let mut existing = match call(jetstream, "INFO", name, &json!({})).await? {
            Ok(mut info) => info["config"].take(),
            Err(error) if error.error_code() == ErrorCode::STREAM_NOT_FOUND => {
                create(jetstream, name, config.clone(), replicas).await?;
                continue;
            }
            Err(error) => return Err(format!("the stream {name} cannot be used: {error}").into()),
        };
        if name == HISTORY && existing["max_age"] != config["max_age"] {
            existing["max_age"] = config["max_age"].clone();
            let updated = call(jetstream, "UPDATE", name, &existing).await?;
            updated.map_err(|why| format!("the stream {name} cannot follow --keep-time: {why}"))?;
            tracing::info!(stream = name, "the stream's max_age now follows --keep-time");
        }
        // While a stream gains replicas, NATS 2.9 can elect an empty one and lose every message.
        // So that step is left to an operator, who can take a backup first.
        if existing["num_replicas"].as_u64() < Some(replicas) {
            warn_of_too_few_replicas(name, "back it up, then raise them with `nats stream edit`");
        }
    }
    Ok(())
}

fn warn_of_too_few_replicas(stream: &str, detail: &str) {
    tracing::warn!(
        stream,
        "the stream has fewer than {REPLICAS} replicas, so it depends on one node: {detail}"
    );
}

/// A server says only that it has no place for a stream, so fewer bytes and replicas are tried.
async fn create(jetstream: &Context, name: &str, mut config: Value, replicas: u64) -> Result<()> {
    const NO_PLACE: [ErrorCode; 5] = [
        ErrorCode::STORAGE_RESOURCES_EXCEEDED,
        ErrorCode::ACCOUNT_RESOURCES_EXCEEDED,
        ErrorCode::STREAM_MAX_STREAM_BYTES_EXCEEDED,
        ErrorCode::INSUFFICIENT_RESOURCES,
        ErrorCode::CLUSTER_NO_PEERS,
    ];
    let most_bytes = config["max_bytes"].as_u64();
    let sizes = std::iter::successors(most_bytes, |bytes| {
        Some(bytes / 2).filter(|half| *half >= LEAST_STREAM_BYTES)
    });
    let mut refusal = String::new();
    for (count, bytes) in
        [replicas, 1].into_iter().flat_map(|count| sizes.clone().map(move |bytes| (count, bytes)))
    {
        (config["num_replicas"], config["max_bytes"]) = (count.into(), bytes.into());
        match call(jetstream, "CREATE", name, &config).await? {
            Ok(_) if count < replicas => {
                warn_of_too_few_replicas(name, &refusal);
                return Ok(());
            }
            // Another relay may have made it meanwhile, with another size.
            Err(error) if error.error_code() == ErrorCode::STREAM_NAME_EXIST => return Ok(()),
            Err(error) if NO_PLACE.contains(&error.error_code()) => refusal = error.to_string(),
            created => {
                return Ok(created
                    .map(drop)
                    .map_err(|why| format!("the stream {name} cannot be made: {why}"))?);
            }
        }
    }
    let least = LEAST_STREAM_BYTES >> 20;
    Err(format!(
        "JetStream has no space for the stream {name}, which needs {least} MiB or more: {refusal}"
    )
    .into())
}

/// Fails unless the rooms can be read and written now.
pub async fn usage(jetstream: &Context) -> Result<Usage> {
    let info = async |name| -> Result<Value> {
        let info = call(jetstream, "INFO", name, &json!({})).await?;
        let info = info.map_err(|why| format!("the stream {name}: {why}"))?;
        let has_no_leader =
            info["cluster"]["name"].is_string() && !info["cluster"]["leader"].is_string();
        if has_no_leader {
            Err(format!("the stream {name} has no leader").into())
        } else {
            Ok(info)
        }
    };
    let (_, _, rooms) = tokio::try_join!(info(BUCKET_STREAM), info(HISTORY), info(ROOMS))?;
    Ok(Usage {
        used_bytes: rooms["state"]["bytes"].as_u64().unwrap_or(0),
        // With no limit it is -1.
        max_bytes: rooms["config"]["max_bytes"].as_u64().unwrap_or(u64::MAX),
    })
}
