//! Which relays are alive. One key's beats renew all of a relay's leases.
//!
//! A lease has lapsed when its holder's last beat is older than several of one's own, by their
//! revisions. So no clocks are compared, and nothing lapses while NATS is down.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_nats::{Message, Subject, Subscriber};
use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::watch;
use tokio::task::AbortHandle;
use tokio::time::{Instant, sleep, timeout};

use super::nats::{Nats, json};
use super::streams::{BUCKET, Result, Usage};
use crate::Vacancy;
use crate::server::directory::Directory;
use crate::server::limits::MAX_CLUSTER_RELAYS;
use crate::server::news::News;
use crate::server::origins::{Origins, PageUrl};
use crate::server::site::Row;

const BEAT_PAUSE: Duration = Duration::from_millis(400);
/// A lease outlasts this many of another relay's beats: 2 to 2.4 s.
const LEASE_BEATS: usize = 6;
/// How long a relay has to show that it is alive, before its lease is looked at instead.
const PING_TIME: Duration = Duration::from_millis(300);
/// A ping with this payload is answered with the relay's rooms, and within this time.
const ASK_FOR_ROOMS: &str = "rooms";
const LIST_TIME: Duration = Duration::from_secs(1);
/// How often the streams are asked whether they work. The heartbeats go through another.
const STREAM_CHECK_PAUSE: Duration = Duration::from_secs(1);

/// This relay, as the cluster knows it and speaks to it.
pub struct Member {
    pub page: PageUrl,
    pub origins: Arc<Origins>,
    pub spare_rooms: Arc<AtomicUsize>,
    pub vacancies: Arc<Mutex<Vec<Vacancy>>>,
    pub directory: Directory,
    pub news: UnboundedSender<News>,
}

/// What the cluster's thread and the store's share.
pub struct Cluster {
    pub nats: Nats,
    /// Names this run of this relay.
    pub id: String,
    pub member: Member,
    pub heartbeat: Heartbeat,
}

#[derive(Default)]
pub struct Heartbeat {
    state: Mutex<State>,
    /// Changes after a pause in which this relay's leases may have lapsed.
    pub pauses: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    /// The revisions of this relay's latest beats.
    revisions: VecDeque<u64>,
    others: BTreeMap<String, Other>,
    /// How many times another relay has gone.
    departures: u64,
    /// What the streams last answered, once they have been asked.
    streams: Option<std::result::Result<Usage, String>>,
    answering: Option<AbortHandle>,
    beating: Option<AbortHandle>,
}

struct Other {
    beat: Beat,
    missed: usize,
}

#[derive(Serialize, Deserialize)]
struct Beat {
    page: String,
    spare_rooms: usize,
    #[serde(default)]
    vacancies: Option<Vec<Vacancy>>,
}

fn key(relay: &str) -> String {
    format!("relay.{relay}")
}

fn ping_subject(relay: &str) -> String {
    format!("tickwire.ping.{relay}")
}

impl Cluster {
    pub fn tell(&self, news: News) {
        // Nobody listens once the relay is stopping.
        let _ = self.member.news.send(news);
    }

    /// Beats once, and starts the tasks that go on beating, answer the other relays and watch the streams.
    pub async fn announce(self: &Arc<Self>) -> Result<()> {
        let pings = self.nats.client.subscribe(ping_subject(&self.id)).await?;
        let beats = self.nats.client.subscribe(format!("$KV.{BUCKET}.{}", key("*"))).await?;
        self.beat().await?;
        self.tell(News::NatsUp(true));
        tokio::spawn(self.clone().watch_streams());
        let mut state = self.state();
        state.beating = Some(tokio::spawn(self.clone().keep_beating()).abort_handle());
        state.answering = Some(tokio::spawn(self.clone().listen(pings, beats)).abort_handle());
        Ok(())
    }

    pub fn stop_answering(&self) {
        self.state().answering.iter().for_each(AbortHandle::abort);
    }

    /// Lets every lease lapse at once.
    pub async fn resign(&self) {
        self.state().beating.iter().for_each(AbortHandle::abort);
        let _ = timeout(PING_TIME, self.nats.keys.delete(key(&self.id))).await;
    }

    /// Whether this relay has the lowest id of those alive. That one tidies the store.
    pub fn is_first_relay(&self) -> bool {
        self.state().others.keys().all(|other| *other > self.id)
    }

    pub fn departures(&self) -> u64 {
        self.state().departures
    }

    /// How full the stream was at the last check, if the streams work.
    pub fn usage(&self) -> Option<Usage> {
        self.state().streams.clone()?.ok()
    }

    pub async fn answers(&self, relay: &str) -> bool {
        let answer =
            timeout(PING_TIME, self.nats.client.request(ping_subject(relay), Bytes::new()));
        matches!(answer.await, Ok(Ok(_)))
    }

    pub async fn has_lapsed(&self, relay: &str) -> Result<bool> {
        // Our own revision is read first, so a pause here cannot make the other's beat look old.
        let threshold = self.state().revisions.iter().nth_back(LEASE_BEATS - 1).copied();
        let (beat, revision) = self.nats.read::<Beat>(&key(relay)).await?;
        Ok(beat.is_none() || threshold.is_some_and(|own| revision < own))
    }

    /// The page of the other relay that has space for the most rooms.
    pub fn least_loaded(&self) -> Option<String> {
        let state = self.state();
        let beats =
            state.others.values().filter(|other| other.missed <= 2).map(|other| &other.beat);
        let best = beats.filter(|beat| beat.spare_rooms > 0).max_by_key(|beat| beat.spare_rooms);
        best.map(|beat| beat.page.clone())
    }

    async fn keep_beating(self: Arc<Self>) {
        let (mut last, mut is_up) = (Instant::now(), true);
        loop {
            sleep(BEAT_PAUSE).await;
            let beaten = self.beat().await.and_then(|()| match &self.state().streams {
                Some(Err(why)) => Err(why.as_str().into()),
                _ => Ok(()),
            });
            match &beaten {
                Ok(()) if !is_up => tracing::warn!("NATS is back"),
                Err(why) if is_up => tracing::error!(
                    "NATS is out of reach: running rooms play on, and no other can open: {why}"
                ),
                _ => {}
            }
            if std::mem::replace(&mut is_up, beaten.is_ok()) != is_up {
                self.tell(News::NatsUp(is_up));
            }
            if !is_up {
                self.tell(News::NatsFailure);
            }
            if is_up && std::mem::replace(&mut last, Instant::now()).elapsed() > BEAT_PAUSE * 3 {
                self.heartbeat.pauses.send_replace(());
            }
        }
    }

    async fn watch_streams(self: Arc<Self>) {
        loop {
            if self.nats.is_connected() {
                let mut usage = self.nats.usage().await;
                if usage.is_err() && self.nats.mend().await.is_ok() {
                    usage = self.nats.usage().await;
                }
                self.state().streams = Some(usage.map_err(|why| why.to_string()));
            }
            sleep(STREAM_CHECK_PAUSE).await;
        }
    }

    async fn beat(&self) -> Result<()> {
        if !self.nats.is_connected() {
            return Err("the connection is lost".into());
        }
        let spare_rooms = self.member.spare_rooms.load(Ordering::Relaxed);
        let vacancies = self.member.vacancies.lock().ok().map(|vacancies| vacancies.clone());
        let beat = Beat { page: self.member.page.to_string(), spare_rooms, vacancies };
        let revision = self.nats.keys.put(key(&self.id), json(&beat)).await?;
        self.change_others(|state| {
            // A bucket that has been made anew counts from the start.
            state.revisions.retain(|earlier| *earlier < revision);
            state.revisions.push_back(revision);
            state.revisions.drain(..state.revisions.len().saturating_sub(LEASE_BEATS));
            state.others.values_mut().for_each(|other| other.missed += 1);
            state.others.retain(|_, other| other.missed <= LEASE_BEATS);
        });
        Ok(())
    }

    async fn listen(self: Arc<Self>, mut pings: Subscriber, mut beats: Subscriber) {
        loop {
            tokio::select! {
                Some(ping) = pings.next() => if let Some(reply) = ping.reply {
                    tokio::spawn(self.clone().answer(reply, ping.payload == ASK_FOR_ROOMS));
                },
                Some(beat) = beats.next() => self.handle_beat(&beat),
                else => return,
            }
        }
    }

    async fn answer(self: Arc<Self>, reply: Subject, wants_rooms: bool) {
        let rooms = if wants_rooms { Row::all_as_json(&self.member.directory).await } else { None };
        let _ = self.nats.client.publish(reply, rooms.unwrap_or_default().into()).await;
    }

    /// The listed rooms of the other relays that answer in time.
    pub async fn ask_for_rooms(&self) -> Vec<Row> {
        let ask = async |relay: String| {
            let answer = self.nats.client.request(ping_subject(&relay), ASK_FOR_ROOMS.into());
            serde_json::from_slice::<Vec<Row>>(
                &timeout(LIST_TIME, answer).await.ok()?.ok()?.payload,
            )
            .ok()
        };
        let relays = Vec::from_iter(self.state().others.keys().cloned());
        join_all(relays.into_iter().map(ask)).await.into_iter().flatten().flatten().collect()
    }

    fn handle_beat(&self, message: &Message) {
        let Some(relay) = message.subject.rsplit('.').next().filter(|relay| *relay != self.id)
        else {
            return;
        };
        let beat = serde_json::from_slice::<Beat>(&message.payload).ok();
        let page = beat.as_ref().and_then(|beat| beat.page.parse::<PageUrl>().ok());
        page.iter().for_each(|page| self.member.origins.allow_relay(page));
        self.change_others(|state| {
            state.others.remove(relay);
            let beat = beat.filter(|_| page.is_some() && state.others.len() < MAX_CLUSTER_RELAYS);
            state.others.extend(beat.map(|beat| (relay.to_owned(), Other { beat, missed: 0 })));
        });
        if let Some(Other { beat, .. }) = self.state().others.get(relay) {
            self.tell(News::Neighbour(beat.page.clone(), beat.spare_rooms, beat.vacancies.clone()));
        }
    }

    /// `change` only adds relays or only removes them.
    fn change_others(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state();
        let before = state.others.len();
        change(&mut state);
        state.departures += u64::from(state.others.len() < before);
        if state.others.len() != before {
            self.tell(News::Relays(
                state.others.values().map(|other| other.beat.page.clone()).collect(),
            ));
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.heartbeat.state.lock().expect("nothing panics while holding it")
    }
}
