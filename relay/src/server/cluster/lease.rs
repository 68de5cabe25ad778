//! A relay's right to write one room, and its end of the room's subject.
//!
//! The lease says who should run the room. What keeps the stream from forking is that each message
//! names the one before it, and a new owner's first message is empty.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use async_nats::jetstream::kv::UpdateErrorKind;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tickwire_protocol::Label;
use tickwire_sim::Invalid;
use tokio::time::{sleep, timeout};

use super::heartbeat::Cluster;
use super::nats::json;
use super::stream::{End, MAX_PAYLOAD_BYTES};
use super::streams;
use crate::server::news::News;
use crate::store::backend::{Fault, Result};

/// Longer than a lease, and shorter than a client waits.
const CLAIM_TIME: Duration = Duration::from_secs(4);
const RETRY_PAUSE: Duration = Duration::from_millis(100);

/// What a lease's key holds.
#[derive(Serialize, Deserialize)]
struct Owner {
    relay: String,
    page: String,
}

pub struct Lease {
    cluster: Arc<Cluster>,
    room: Label,
    key: String,
    /// Where this relay has left the subject, while it is the owner.
    end: Option<End>,
}

impl Lease {
    /// One that is not held yet.
    pub(super) fn new(cluster: Arc<Cluster>, room: Label) -> Self {
        Self { cluster, key: format!("room.{room}"), room, end: None }
    }

    pub async fn claim(&mut self, has_space: bool) -> Result<()> {
        self.end = None;
        let claimed = timeout(CLAIM_TIME, self.try_claim(has_space)).await;
        match claimed.unwrap_or_else(|_| Err("its owner or NATS does not answer".into())) {
            Ok(None) => Ok(()),
            Ok(page) => Err(Fault::Elsewhere(page)),
            Err(why) => Err(Invalid::new(why).into()),
        }
    }

    /// Becomes the owner, or else returns the page of the relay to go to.
    async fn try_claim(&mut self, has_space: bool) -> streams::Result<Option<String>> {
        let cluster = self.cluster.clone();
        loop {
            if !cluster.nats.is_connected() {
                return Err("NATS is out of reach".into());
            }
            let (lease, revision) = cluster.nats.read::<Owner>(&self.key).await?;
            if let Some(other) = lease.filter(|lease| lease.relay != cluster.id) {
                if cluster.answers(&other.relay).await {
                    return Ok(Some(other.page));
                }
                if !cluster.has_lapsed(&other.relay).await? {
                    sleep(RETRY_PAUSE).await;
                    continue;
                }
            }
            if !has_space {
                return Ok(Some(
                    cluster.least_loaded().ok_or("every relay has its limit of rooms")?,
                ));
            }
            // The end is read first. Whoever takes the lease after this moves it, so that a relay
            // which pauses here cannot write once it has been replaced.
            let end = End { writer: self.next_mark(), ..cluster.nats.end(&self.room).await? };
            if self.take_lease(revision).await?
                && let Some(sequence) =
                    cluster.nats.append(&self.room, &end, None, Bytes::new()).await?
            {
                self.end = Some(End { sequence, ..end });
                return Ok(None);
            }
        }
    }

    /// Fails if the key has been written since `revision`.
    async fn take_lease(&self, revision: u64) -> streams::Result<bool> {
        let lease =
            Owner { relay: self.cluster.id.clone(), page: self.cluster.member.page.to_string() };
        match self.cluster.nats.keys.update(&self.key, json(&lease), revision).await {
            Err(error) if error.kind() == UpdateErrorKind::WrongLastRevision => Ok(false),
            updated => Ok(updated.map(|_| true)?),
        }
    }

    /// Returns the sequence at which it starts.
    pub async fn begin_log(&mut self, metadata: &str, text: &[u8]) -> Result<u64> {
        let first = self.write(Some(metadata), text).await?;
        // Only now does the log play, so only from here on do messages point to it.
        self.end.iter_mut().for_each(|end| end.log = Some(first));
        self.write_one(None, Bytes::new()).await.map(|_| first)
    }

    /// Returns the sequence of its first message.
    pub async fn write(&mut self, mut metadata: Option<&str>, text: &[u8]) -> Result<u64> {
        let mut first = u64::MAX;
        for piece in text.chunks(MAX_PAYLOAD_BYTES) {
            first =
                first.min(self.write_one(metadata.take(), Bytes::copy_from_slice(piece)).await?);
        }
        Ok(first)
    }

    /// Tries for as long as NATS is away. A repeat cannot be stored twice, as it expects the same end.
    async fn write_one(&mut self, metadata: Option<&str>, payload: Bytes) -> Result<u64> {
        let after =
            End { writer: self.next_mark(), ..self.end.clone().ok_or(Fault::Elsewhere(None))? };
        let mut failures = 0;
        loop {
            self.await_connection().await?;
            let sequence = match self
                .cluster
                .nats
                .append(&self.room, &after, metadata, payload.clone())
                .await
            {
                Ok(Some(sequence)) => Some(sequence),
                Ok(None) => self.confirm(Some(&after.writer)).await?,
                Err(why) => {
                    failures += 1;
                    self.cluster.tell(News::NatsFailure);
                    // A few are usual while a server starts.
                    if failures == 20 {
                        tracing::error!(room = %self.room, "NATS does not take the room's lines: {why}");
                    }
                    None
                }
            };
            if let Some(sequence) = sequence {
                self.end = Some(End { sequence, ..after });
                return Ok(sequence);
            }
            sleep(RETRY_PAUSE).await;
        }
    }

    /// Makes sure that the room is still this relay's, and renews its key. If the subject ends with
    /// the message marked `sent`, whose answer was lost, returns its sequence.
    pub async fn confirm(&mut self, sent: Option<&str>) -> Result<Option<u64>> {
        while let Some(own) = self.end.clone() {
            self.await_connection().await?;
            let nats = &self.cluster.nats;
            if let (Ok(end), Ok((lease, revision))) =
                (nats.end(&self.room).await, nats.read::<Owner>(&self.key).await)
            {
                let other = lease.filter(|lease| lease.relay != self.cluster.id);
                // Another may have run the room and given its lease up again.
                let is_overtaken =
                    end.sequence > own.sequence && !end.writer.starts_with(&self.cluster.id);
                if other.is_some() || is_overtaken {
                    self.end = None;
                    return Err(Fault::Elsewhere(other.map(|other| other.page)));
                }
                if self.take_lease(revision).await.unwrap_or(false) {
                    if sent == Some(&end.writer) || end.sequence == own.sequence {
                        return Ok((end.sequence != own.sequence).then_some(end.sequence));
                    }
                    self.end = Some(end);
                    return Err(Invalid::new("NATS has lost some of the room's stream").into());
                }
            }
            sleep(RETRY_PAUSE).await;
        }
        Ok(None)
    }

    pub async fn release(&mut self) {
        let (nats, was_owner) = (&self.cluster.nats, self.end.take().is_some());
        // If this fails, clients are still sent here, and the room is found again.
        if was_owner
            && nats.is_connected()
            && let Ok((Some(Owner { relay, .. }), revision)) = nats.read(&self.key).await
            && relay == self.cluster.id
        {
            let _ = nats.keys.delete_expect_revision(&self.key, Some(revision)).await;
        }
    }

    /// This relay has emptied the subject.
    pub fn handle_purge(&mut self) {
        self.end.iter_mut().for_each(|end| *end = End::default());
    }

    /// What is sent with no connection only piles up in the client. This fails if the lease is lost.
    pub async fn await_connection(&self) -> Result<()> {
        self.end.as_ref().ok_or(Fault::Elsewhere(None))?;
        while !self.cluster.nats.is_connected() {
            sleep(RETRY_PAUSE).await;
        }
        Ok(())
    }

    fn next_mark(&self) -> String {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        format!("{} {}", self.cluster.id, NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
