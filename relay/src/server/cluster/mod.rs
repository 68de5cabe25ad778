//! Several relays on NATS JetStream. `docs/cluster.md` describes what is stored, and why it is safe.

mod nats;
mod pulse;
mod stream;
mod tenure;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use tickwire_protocol::Label;
use tickwire_sim::Invalid;
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::driver::News;
use super::origins::Origins;
use super::scribe::{Job, Jobs, Scribe, Sink};
use super::worker::Worker;
use super::{Config, Error, PageUrl};
use nats::Nats;
use pulse::Pulse;

/// Whoever continues a room reads its last part, so parts are short.
const PART_BYTES: u64 = 256 << 10;
const PART_TIME: Duration = Duration::from_mins(10);
/// How long a relay that is stopping waits for NATS to take its last lines.
const PARTING_TIME: Duration = Duration::from_secs(3);

/// This relay, as the cluster knows it and speaks to it.
pub struct Member {
    pub page: PageUrl,
    pub origins: Arc<Origins>,
    pub spare_rooms: Arc<AtomicUsize>,
    pub news: UnboundedSender<News>,
}

/// What the tasks of the cluster's thread share.
struct Cluster {
    nats: Nats,
    /// Names this run of this relay.
    id: String,
    member: Member,
    pulse: Pulse,
}

impl Cluster {
    fn tell(&self, news: News) {
        // Nobody listens once the relay is stopping.
        let _ = self.member.news.send(news);
    }
}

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

/// Connects, and starts the thread that does the scribe's jobs until that is dropped.
pub fn join(servers: &str, keep_time: Duration, member: Member) -> Result<(Scribe, Worker), Error> {
    let id = format!("{:016x}", getrandom::u64().map_err(std::io::Error::other)?);
    let (scribe, jobs) = Scribe::new(Sink::Nats, PART_BYTES, PART_TIME);
    let (servers, (joined, outcome)) = (servers.to_owned(), std::sync::mpsc::channel());
    let work = async move {
        match Nats::connect(&servers, keep_time).await {
            Ok(nats) => {
                let cluster = Arc::new(Cluster { nats, id, member, pulse: Pulse::default() });
                run(cluster, jobs, joined).await;
            }
            Err(why) => drop(joined.send(Err(Invalid::new(why)))),
        }
    };
    let worker = Worker::start("cluster", |_| Ok(work))?;
    outcome.recv().unwrap_or_else(|why| Err(Invalid::new(why))).map_err(Error::Cluster)?;
    Ok((scribe, worker))
}

async fn run(
    cluster: Arc<Cluster>,
    mut jobs: Jobs,
    joined: std::sync::mpsc::Sender<Result<(), Invalid>>,
) {
    let (beating, answering) = match cluster.announce().await {
        Ok(tasks) => tasks,
        Err(why) => return drop(joined.send(Err(Invalid::new(why)))),
    };
    tracing::info!(relay = cluster.id, page = %cluster.member.page, "the relay has joined the cluster");
    let _ = joined.send(Ok(()));

    let (mut rooms, mut tasks) = (BTreeMap::<Label, UnboundedSender<Job>>::new(), JoinSet::new());
    loop {
        tokio::select! {
            Some(ended) = tasks.join_next() => {
                let room: Label = ended.expect("a room's task has panicked");
                if rooms.get(&room).is_some_and(UnboundedSender::is_closed) {
                    rooms.remove(&room);
                }
            }
            next = jobs.recv() => {
                let Some((room, job)) = next else { break };
                // A task ends only between two of its waits, so one that is there takes the job.
                if rooms.get(&room).is_none_or(UnboundedSender::is_closed) {
                    let (sender, queue) = mpsc::unbounded_channel();
                    tasks.spawn(tenure::run(cluster.clone(), room.clone(), queue));
                    rooms.insert(room.clone(), sender);
                }
                let _ = rooms[&room].send(job);
            }
        }
    }

    // Others now hold their clients instead of sending them here, until the last lines are stored.
    answering.abort();
    drop(rooms);
    if timeout(PARTING_TIME, tasks.join_all()).await.is_err() {
        tracing::error!("NATS has not taken the last lines of some rooms");
    }
    beating.abort();
    cluster.resign().await;
}
