//! A store's thread. Each room that has something to do gets a task, which runs its keeper.

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::future::OptionFuture;
use tickwire_protocol::Label;
use tickwire_sim::Invalid;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::{Semaphore, oneshot};
use tokio::task::{JoinSet, spawn_local};

use super::ban_list::{self, Ban, BanChange};
use super::limits::MAX_STORE_READERS;
use super::news::{News, StoreKind};
use super::site::Row;
use super::worker::{Stop, Worker};
use crate::store::backend::{Backend, Fault};
use crate::store::eviction::Space;
use crate::store::keeper::{Chore, Job, Keeper, Policy};
use crate::store::record::{Record, UnixTime};
use crate::store::survey::{Purpose, Survey};

/// All the rooms of a folder, or of a cluster.
pub trait Storage: 'static {
    type Backend: Backend;
    const KIND: StoreKind;
    /// How long a relay that is stopping waits for its last lines to be stored.
    const SHUTDOWN_TIME: Duration;

    fn backend(&self, room: Label) -> Self::Backend;
    async fn survey(&self, purpose: Purpose) -> Result<Survey, Invalid>;
    /// The list of bans and its revision, if there is one.
    async fn read_bans(&self) -> Result<Option<(u64, Vec<u8>)>, Invalid>;
    /// Returns false, writing nothing, if the list is no longer that of `revision`.
    async fn write_bans(&self, bytes: Vec<u8>, revision: u64) -> Result<bool, Invalid>;
    /// The listed rooms of the other relays that share it.
    async fn others_rooms(&self) -> Vec<Row> {
        Vec::new()
    }
    /// Runs for as long as the relay does.
    async fn upkeep(&self, store: StoreHandle);
    /// The relay is stopping, and its last jobs are under way.
    fn begin_shutdown(&self) {}
    /// The last jobs are done.
    async fn finish(&self);
}

/// A handle to a store's thread. Its calls give `None` or do nothing once the relay is stopping.
#[derive(Clone)]
pub struct StoreHandle {
    orders: UnboundedSender<Order>,
    policy: Policy,
    /// Anybody can ask about a room, and must not keep the store from writing.
    readers: Arc<Semaphore>,
}

enum Order {
    /// Jobs come in batches. On a shared core the thread would otherwise be woken for each.
    Jobs(Vec<(Label, Job)>),
    Tidy(Label, Chore, oneshot::Sender<bool>),
    ConfirmAll,
    Describe(Label, oneshot::Sender<Result<Option<Record>, Invalid>>),
    List(oneshot::Sender<Result<Survey, Invalid>>),
    Bans(Option<BanChange>, oneshot::Sender<Result<Vec<Ban>, Invalid>>),
    OthersRooms(oneshot::Sender<Vec<Row>>),
}

enum Task {
    /// Boxed, since each room's channel sets space aside for 64 tasks.
    Job(Box<Job>),
    Tidy(Chore, oneshot::Sender<bool>),
}

pub fn unix_time() -> UnixTime {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

impl StoreHandle {
    /// Starts the thread, on which `storage` is made.
    pub fn start<S: Storage>(
        storage: impl FnOnce() -> S + Send + 'static,
        policy: Policy,
        news: UnboundedSender<News>,
    ) -> io::Result<(Self, Worker)> {
        let (orders, queue) = mpsc::unbounded_channel();
        let handle = Self { orders, policy, readers: Arc::new(Semaphore::new(MAX_STORE_READERS)) };
        let own = handle.clone();
        let run = move |stop| {
            let (storage, (rooms, tasks)) = (Rc::new(storage()), Default::default());
            Runner { storage, handle: own, news, rooms, tasks }.run(queue, stop)
        };
        Ok((handle, Worker::start_local(S::KIND.name(), run)?))
    }

    pub fn send(&self, jobs: Vec<(Label, Job)>) {
        if !jobs.is_empty() {
            let _ = self.orders.send(Order::Jobs(jobs));
        }
    }

    /// Has the keeper of each room in memory make sure that the store still has it.
    pub fn confirm_all(&self) {
        let _ = self.orders.send(Order::ConfirmAll);
    }

    pub async fn describe(&self, room: Label) -> Option<Result<Option<Record>, Invalid>> {
        let _permit = self.readers.acquire().await.ok()?;
        let mut record = self.call(|reply| Order::Describe(room, reply)).await?;
        if let Ok(Some(record)) = &mut record {
            self.policy.expire(record, unix_time());
        }
        Some(record)
    }

    pub async fn list(&self) -> Option<Result<Survey, Invalid>> {
        self.call(Order::List).await
    }

    /// The bans in force, after any change.
    pub async fn bans(&self, change: Option<BanChange>) -> Option<Result<Vec<Ban>, Invalid>> {
        self.call(|reply| Order::Bans(change, reply)).await
    }

    pub async fn others_rooms(&self) -> Option<Vec<Row>> {
        self.call(Order::OthersRooms).await
    }

    /// The webhook has taken the result with this id.
    pub fn forget_posting(&self, room: Label, id: String) {
        let _ = self.orders.send(Order::Tidy(room, Chore::Posted(id), oneshot::channel().0));
    }

    /// What to survey the store for, before [`settle`](Self::settle) and [`make_space`](Self::make_space).
    pub fn upkeep_purpose(&self, space: Space) -> Purpose {
        Purpose::Upkeep(self.policy.clone(), space)
    }

    /// Settles the rooms that need it, but for those `in_memory`, and returns whether there were any.
    pub async fn settle(&self, survey: &Survey, in_memory: impl Fn(&Label) -> bool) -> bool {
        let mut has_settled = false;
        for room in &survey.to_settle {
            if let (false, Ok(match_id)) = (in_memory(room), getrandom::u64()) {
                has_settled |= self.tidy(room.clone(), Chore::Settle(match_id)).await;
            }
        }
        has_settled
    }

    /// Returns how much can be written before the next survey.
    pub async fn make_space(&self, survey: Survey) -> u64 {
        for (room, why) in &survey.unreadable {
            tracing::error!(%room, "the room's record cannot be read, so it stays closed: {why}");
        }
        survey.eviction.run(async |room, chore| self.tidy(room, chore).await).await
    }

    /// How long a survey can wait, if nothing fills the store, before rooms outstay `keep_time`.
    pub fn survey_pause(&self) -> Duration {
        self.policy.keep_time.min(Duration::from_hours(1))
    }

    async fn tidy(&self, room: Label, chore: Chore) -> bool {
        self.call(|reply| Order::Tidy(room, chore, reply)).await.unwrap_or(true)
    }

    async fn call<T>(&self, order: impl FnOnce(oneshot::Sender<T>) -> Order) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.orders.send(order(reply)).ok()?;
        answer.await.ok()
    }
}

struct Runner<S> {
    storage: Rc<S>,
    handle: StoreHandle,
    news: UnboundedSender<News>,
    rooms: BTreeMap<Label, UnboundedSender<Task>>,
    tasks: JoinSet<Label>,
}

impl<S: Storage> Runner<S> {
    async fn run(mut self, mut orders: UnboundedReceiver<Order>, mut stop: Stop) {
        let (storage, handle) = (self.storage.clone(), self.handle.clone());
        let news = handle.policy.keeps_rooms.then(|| self.news.clone());
        let mut upkeep = spawn_local(async move {
            let bans = OptionFuture::from(news.map(|news| ban_list::watch(&*storage, news)));
            tokio::join!(bans, storage.upkeep(handle)).1
        });
        loop {
            tokio::select! {
                biased;
                Some(ended) = self.tasks.join_next() => {
                    let room = ended.expect("a room's task has panicked");
                    if self.rooms.get(&room).is_some_and(UnboundedSender::is_closed) {
                        self.rooms.remove(&room);
                    }
                }
                Some(order) = orders.recv() => self.take(order),
                _ = &mut stop => break,
                ended = &mut upkeep => panic!("the store's upkeep has ended: {ended:?}"),
            }
        }
        upkeep.abort();
        while let Ok(order) = orders.try_recv() {
            self.take(order);
        }
        self.storage.begin_shutdown();
        self.rooms.clear();
        if tokio::time::timeout(S::SHUTDOWN_TIME, self.tasks.join_all()).await.is_err() {
            tracing::error!(
                store = S::KIND.name(),
                "the store has not taken the last lines of some rooms"
            );
        }
        self.storage.finish().await;
    }

    fn take(&mut self, order: Order) {
        match order {
            Order::Jobs(jobs) => {
                jobs.into_iter().for_each(|(room, job)| self.give(room, Task::Job(job.into())))
            }
            Order::Tidy(room, chore, reply) => self.give(room, Task::Tidy(chore, reply)),
            Order::ConfirmAll => {
                self.rooms.values().for_each(|room| _ = room.send(Task::Job(Job::Confirm.into())))
            }
            Order::Describe(room, reply) => {
                let mut keeper = self.keeper(room);
                spawn_local(async move {
                    reply.send(keeper.describe().await.map_err(|fault| match fault {
                        Fault::Failed(why) => why,
                        Fault::Elsewhere(_) => unreachable!("reading needs no claim"),
                    }))
                });
            }
            Order::List(reply) => {
                let storage = self.storage.clone();
                spawn_local(async move { reply.send(storage.survey(Purpose::Listing).await) });
            }
            Order::Bans(change, reply) => {
                let (storage, news) = (self.storage.clone(), self.news.clone());
                spawn_local(async move {
                    let bans = match change {
                        Some(change) => ban_list::change(&*storage, change).await,
                        None => ban_list::read(&*storage).await.map(|(bans, _)| bans),
                    };
                    bans.iter().for_each(|bans| drop(news.send(News::Bans(bans.clone()))));
                    reply.send(bans).is_ok()
                });
            }
            Order::OthersRooms(reply) => {
                let storage = self.storage.clone();
                spawn_local(async move { reply.send(storage.others_rooms().await).is_ok() });
            }
        }
    }

    fn keeper(&self, room: Label) -> Keeper<S::Backend> {
        Keeper::new(self.storage.backend(room.clone()), room, self.handle.policy.clone())
    }

    fn give(&mut self, room: Label, task: Task) {
        // A room's task ends only between two of its waits, so one that is there takes this.
        if self.rooms.get(&room).is_none_or(UnboundedSender::is_closed) {
            let (sender, queue) = mpsc::unbounded_channel();
            let (keeper, news) = (self.keeper(room.clone()), self.news.clone());
            self.tasks.spawn_local(run_room(keeper, room.clone(), queue, S::KIND, news));
            self.rooms.insert(room.clone(), sender);
        }
        let _ = self.rooms[&room].send(task);
    }
}

/// Does a room's tasks in order, and returns its name once it has none and is not in memory.
async fn run_room(
    mut keeper: Keeper<impl Backend>,
    room: Label,
    mut tasks: UnboundedReceiver<Task>,
    kind: StoreKind,
    news: UnboundedSender<News>,
) -> Label {
    while (keeper.is_open() || !tasks.is_empty())
        && let Some(task) = tasks.recv().await
    {
        // This future has some 12 KiB, which a room that is waiting should not hold.
        let work = Box::pin(async {
            match task {
                Task::Job(job) => keeper.run(*job, unix_time()).await,
                Task::Tidy(chore, reply) => _ = reply.send(keeper.tidy(chore, unix_time()).await),
            }
        });
        work.await;
        for event in keeper.take_events() {
            // Nobody listens once the relay is stopping.
            let _ = news.send(News::Store(kind, room.clone(), event));
        }
    }
    room
}
