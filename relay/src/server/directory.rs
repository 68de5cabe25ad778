//! What the HTTP ports can ask about rooms, whether those are in memory or stored.

use tickwire_protocol::{Label, Time};
use tickwire_sim::Invalid;
use tokio::sync::mpsc::WeakSender;
use tokio::sync::oneshot;

use super::ban_list::{Ban, BanChange};
use super::inputs::Input;
use super::site::Row;
use super::store::StoreHandle;
use crate::hub::survey::Summary;
use crate::store::record::Record;
use crate::store::survey::{Purpose, Survey};
use crate::{Change, Declined, Hub};

/// Asks the driver and the store about rooms. A call returns `None` once the relay is stopping.
#[derive(Clone)]
pub struct Directory {
    /// Weak, so that a stopping relay waits for its clients and not for idle browsers.
    inputs: WeakSender<Input>,
    store: Option<StoreHandle>,
}

impl Directory {
    pub fn new(inputs: WeakSender<Input>, store: Option<StoreHandle>) -> Self {
        Self { inputs, store }
    }

    pub async fn send(&self, input: Input) -> Option<()> {
        self.inputs.upgrade()?.send(input).await.ok()
    }

    /// Runs `work` on the rooms' thread.
    pub async fn with_hub<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Hub, Time) -> T + Send + 'static,
    ) -> Option<T> {
        self.call(|reply| Input::Call(Box::new(|hub, now| drop(reply.send(work(hub, now)))))).await
    }

    pub async fn in_memory(&self) -> Option<Vec<Summary>> {
        self.with_hub(|hub, now| hub.summaries(now)).await
    }

    pub async fn summary(&self, room: &Label) -> Option<Option<Summary>> {
        let room = room.clone();
        self.with_hub(move |hub, now| hub.summary(&room, now)).await
    }

    pub async fn others_rooms(&self) -> Option<Vec<Row>> {
        let Some(store) = &self.store else { return Some(Vec::new()) };
        store.others_rooms().await
    }

    pub async fn bans(&self, change: Option<BanChange>) -> Result<Vec<Ban>, Invalid> {
        let store = self.store.as_ref().ok_or_else(|| Invalid::new("this relay stores nothing"))?;
        store.bans(change).await.unwrap_or_else(stopping)
    }

    pub async fn change(&self, room: &Label, change: Change) -> Option<Result<(), Declined>> {
        self.call(|reply| Input::Change(room.clone(), change, reply)).await
    }

    pub async fn record(&self, room: &Label) -> Result<Option<Record>, Invalid> {
        let Some(store) = &self.store else { return Ok(None) };
        store.describe(room.clone()).await.unwrap_or_else(stopping)
    }

    pub async fn stored(&self) -> Result<Survey, Invalid> {
        let Some(store) = &self.store else { return Ok(Survey::new(Purpose::Listing, 0, 0)) };
        store.list().await.unwrap_or_else(stopping)
    }

    async fn call<T>(&self, input: impl FnOnce(oneshot::Sender<T>) -> Input) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.send(input(reply)).await?;
        answer.await.ok()
    }
}

fn stopping<T>() -> Result<T, Invalid> {
    Err(Invalid::new("the relay is stopping"))
}
