//! Several relays on NATS JetStream. `docs/cluster.md` describes what is stored, and why it is safe.

mod heartbeat;
mod key;
mod lease;
mod maps;
mod nats;
mod room;
mod stream;
mod streams;

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tickwire_protocol::{Label, RelaySecret};
use tickwire_sim::Invalid;
use tokio::time::{Instant, sleep, timeout};

use super::config::{Config, Error};
use super::limits::SPACE_CHECK_EVERY;
use super::news::StoreKind;
use super::origins::PageUrl;
use super::site::Row;
use super::store::{Storage, StoreHandle, unix_time};
use super::worker::{Worker, until};
use crate::store::backend::{Backend, Fault, Piece};
use crate::store::eviction::Space;
use crate::store::keeper::Policy;
use crate::store::survey::{Purpose, Survey};
pub use heartbeat::Member;
use heartbeat::{Cluster, Heartbeat};
use nats::{JoinRetry, Nats};
use room::RoomSubjects;
pub use streams::{LOG_BYTES, LOG_TIME};

/// A relay waits this long after its start, or after another has gone, before it surveys the store.
/// By then it knows the others, and the rooms that still have clients have been taken over.
const SURVEY_DELAY: Duration = Duration::from_secs(5);

pub fn own_page(config: &Config, listen: SocketAddr) -> Result<PageUrl, Invalid> {
    match config.advertise.as_ref().or(config.public_url.as_ref()) {
        Some(page) => Ok(page.clone()),
        None if listen.ip().is_unspecified() => Err(Invalid::new(format_args!(
            "other relays cannot send clients to {listen}: say where they reach this one, with --advertise"
        ))),
        None => format!("http{}://{listen}", if config.certificate.is_some() { "s" } else { "" })
            .parse(),
    }
}

/// Connects, and starts the threads in the order in which they are to stop. The heartbeat has its
/// own, so that reading a large room cannot let the leases lapse.
pub fn join(
    config: &Config,
    policy: Policy,
    member: Member,
    key: Option<RelaySecret>,
) -> Result<(StoreHandle, [Worker; 2], RelaySecret), Error> {
    let id = format!("{:016x}", getrandom::u64().map_err(std::io::Error::other)?);
    let (config, news, (joined, outcome)) =
        (config.clone(), member.news.clone(), std::sync::mpsc::channel());
    let work = async move {
        let announced = async {
            let mut retry = JoinRetry::new();
            let nats = Nats::connect(&config, &mut retry).await?;
            let key = retry.run(&nats.client, || nats.shared_key(key)).await?;
            let cluster = Arc::new(Cluster { nats, id, member, heartbeat: Heartbeat::default() });
            retry.run(&cluster.nats.client, || cluster.announce()).await?;
            streams::Result::Ok((cluster, key))
        };
        let _ = joined.send(announced.await.map_err(Invalid::new));
        std::future::pending().await
    };
    let heartbeat = Worker::start("cluster", |stop| Ok(until(stop, work)))?;
    let (cluster, key) =
        outcome.recv().unwrap_or_else(|why| Err(Invalid::new(why))).map_err(Error::Cluster)?;
    tracing::info!(relay = cluster.id, page = %cluster.member.page, "the relay has joined the cluster");
    let (handle, writer) = StoreHandle::start(move || cluster, policy, news)?;
    Ok((handle, [writer, heartbeat], key))
}

/// No room has a colon in its name.
fn bans_subject() -> String {
    format!("{}.relay:bans", streams::SAVE_PREFIX)
}

impl Storage for Arc<Cluster> {
    type Backend = RoomSubjects;
    const KIND: StoreKind = StoreKind::Nats;
    const SHUTDOWN_TIME: Duration = Duration::from_secs(3);

    fn backend(&self, room: Label) -> RoomSubjects {
        RoomSubjects::new(self.clone(), room)
    }

    /// History is left out, as NATS removes the oldest by itself. Maps that no room names are removed.
    async fn survey(&self, purpose: Purpose) -> Result<Survey, Invalid> {
        let maps = self.nats.stored_maps().await.map_err(Invalid::new)?;
        let mut unused_maps = maps.clone();
        let (rooms, usage) = (self.nats.stored_rooms().await, self.nats.usage().await);
        let mut survey = Survey::new(purpose, usage.map_err(Invalid::new)?.used_bytes, unix_time());
        for room in BTreeSet::from_iter(rooms.map_err(Invalid::new)?) {
            match self.backend(room.clone()).read_record().await {
                Ok(Some(record)) => {
                    let saves = record.matches.iter().flat_map(|it| &it.saves);
                    let size = |piece: &Piece| {
                        saves.clone().find(|it| it.piece() == *piece).map_or(0, |it| it.bytes)
                    };
                    let own_maps =
                        record.matches.iter().filter_map(|it| it.origin.as_ref()?.content);
                    let own_maps = BTreeSet::from_iter(own_maps);
                    unused_maps.retain(|hash, _| !own_maps.contains(hash));
                    let map_bytes: u64 = own_maps.iter().filter_map(|hash| maps.get(hash)).sum();
                    survey.add_room(&record, record.encode().len() as u64 + map_bytes, size);
                }
                Err(Fault::Failed(why)) => survey.unreadable.push((room, why)),
                Ok(None) | Err(Fault::Elsewhere(_)) => {}
            }
        }
        for (hash, bytes) in unused_maps.into_iter().filter(|_| survey.unreadable.is_empty()) {
            self.nats.remove_map(hash).await.map_err(Invalid::new)?;
            survey.eviction.used_bytes = survey.eviction.used_bytes.saturating_sub(bytes);
        }
        Ok(survey)
    }

    async fn read_bans(&self) -> Result<Option<(u64, Vec<u8>)>, Invalid> {
        let stored = self.nats.get(&bans_subject()).await.map_err(Invalid::new)?;
        Ok(stored.map(|(revision, bytes)| (revision, bytes.into())))
    }

    async fn write_bans(&self, bytes: Vec<u8>, revision: u64) -> Result<bool, Invalid> {
        let written = self.nats.put(&bans_subject(), bytes.into(), Some(revision)).await;
        written.map(|sequence| sequence.is_some()).map_err(Invalid::new)
    }

    async fn others_rooms(&self) -> Vec<Row> {
        self.ask_for_rooms().await
    }

    async fn upkeep(&self, store: StoreHandle) {
        let confirming = async {
            let mut pauses = self.heartbeat.pauses.subscribe();
            loop {
                // A lease that is not written again goes with its key.
                let _ = timeout(streams::KEY_LIFE / 4, pauses.changed()).await;
                store.confirm_all();
            }
        };
        tokio::join!(confirming, keep_tidying(self, &store));
    }

    /// Others now hold their clients instead of sending them here, until the last lines are stored.
    fn begin_shutdown(&self) {
        self.stop_answering();
    }

    async fn finish(&self) {
        self.resign().await;
    }
}

/// One relay of the cluster does this at a time. A dead relay's rooms must be saved before their
/// logs make way for others' history, even if nobody comes for them.
async fn keep_tidying(cluster: &Arc<Cluster>, store: &StoreHandle) {
    let (mut due, mut departures, mut threshold) = (Instant::now() + SURVEY_DELAY, 0, 0);
    loop {
        sleep(SPACE_CHECK_EVERY).await;
        if std::mem::replace(&mut departures, cluster.departures()) != departures {
            due = due.min(Instant::now() + SURVEY_DELAY);
        }
        let Some(usage) = cluster.usage().filter(|_| cluster.is_first_relay()) else { continue };
        // A full stream takes no record either, so a quarter of it is kept free.
        let space = Space { limit_bytes: usage.max_bytes / 4 * 3, is_full: false };
        if Instant::now() < due && usage.used_bytes <= threshold.max(space.headroom(0)) {
            continue;
        }
        match cluster.survey(store.upkeep_purpose(space)).await {
            Ok(survey) => {
                store.settle(&survey, |_| false).await;
                let headroom = store.make_space(survey).await;
                threshold = cluster.nats.usage().await.map_or(0, |left| left.used_bytes + headroom);
                due = Instant::now() + store.survey_pause();
            }
            Err(why) => {
                tracing::warn!("the cluster's rooms cannot be listed: {why}");
                sleep(SURVEY_DELAY).await;
            }
        }
    }
}
