//! The operator's bans as they are stored: one list for a folder, or for a whole cluster.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickwire_sim::{Invalid, Name};
use tokio::sync::mpsc::UnboundedSender;

use super::limits::MAX_BANS;
use super::news::News;
use super::store::{Storage, unix_time};
use crate::bans::Banned;
use crate::store::record::UnixTime;

/// How soon a ban ends, or reaches a cluster's other relays.
const READ_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Ban {
    #[serde(flatten)]
    pub who: Banned,
    /// What they were called, to remind the operator.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<UnixTime>,
}

#[derive(Clone)]
pub enum BanChange {
    Add(Vec<Ban>),
    Remove(Banned),
}

/// The bans in force, and the revision that a write has to name.
pub async fn read(storage: &impl Storage) -> Result<(Vec<Ban>, u64), Invalid> {
    let Some((revision, bytes)) = storage.read_bans().await? else { return Ok((Vec::new(), 0)) };
    let mut bans: Vec<Ban> = serde_json::from_slice(&bytes)
        .map_err(|why| Invalid::new(format_args!("the stored bans cannot be read: {why}")))?;
    bans.retain(|ban| ban.until.is_none_or(|until| unix_time() < until));
    Ok((bans, revision))
}

/// Returns the bans in force after it.
pub async fn change(storage: &impl Storage, change: BanChange) -> Result<Vec<Ban>, Invalid> {
    loop {
        let (mut bans, revision) = read(storage).await?;
        match &change {
            BanChange::Add(new) => {
                bans.retain(|ban| new.iter().all(|new| new.who != ban.who));
                bans.extend(new.iter().cloned());
            }
            BanChange::Remove(who) => {
                let place = bans.iter().position(|ban| ban.who == *who);
                bans.remove(place.ok_or_else(|| Invalid::new("there is no such ban"))?);
            }
        }
        if bans.len() > MAX_BANS {
            return Err(Invalid::new(format_args!("the relay has its limit of {MAX_BANS} bans")));
        }
        let bytes = serde_json::to_vec(&bans).expect("it has only strings for keys");
        if storage.write_bans(bytes, revision).await? {
            return Ok(bans);
        }
    }
}

/// Tells the driver of the bans whenever they have changed. While they cannot be read, it keeps the last.
pub async fn watch(storage: &impl Storage, news: UnboundedSender<News>) {
    let mut last = Ok(Vec::new());
    loop {
        let bans = read(storage).await.map(|(bans, _)| bans);
        match &bans {
            _ if bans == last => {}
            Ok(bans) => drop(news.send(News::Bans(bans.clone()))),
            Err(why) => tracing::error!("the bans stay as they were last read: {why}"),
        }
        last = bans;
        tokio::time::sleep(READ_EVERY).await;
    }
}
