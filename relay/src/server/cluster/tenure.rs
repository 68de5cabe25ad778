//! One room, for as long as this relay is finding it, holds its lease, or has lines of it to store.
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
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::Cluster;
use super::nats::{KEY_LIFE, Result, json};
use super::stream::{End, MAX_PAYLOAD_BYTES};
use crate::server::driver::News;
use crate::server::scribe::{Job, Sink};
use crate::{Card, Found};

/// Longer than a lease, and shorter than a client waits.
const CLAIM_TIME: Duration = Duration::from_secs(4);
const RETRY_PAUSE: Duration = Duration::from_millis(100);

#[derive(Serialize, Deserialize)]
struct Lease {
    relay: String,
    page: String,
}

struct Tenure {
    cluster: Arc<Cluster>,
    room: Label,
    key: String,
    /// Where this relay has left the subject, while it is the owner.
    end: Option<End>,
    /// False from a gap until the next part.
    takes_lines: bool,
}

/// Why a write did not happen.
enum Stopped {
    /// The room is another's, whose page this is.
    Taken(Option<String>),
    /// NATS has lost messages that it had taken.
    Gap,
}

/// Does a room's jobs in order, and returns its name once it has none and no lease.
pub async fn run(cluster: Arc<Cluster>, room: Label, mut jobs: UnboundedReceiver<Job>) -> Label {
    let mut doubts = cluster.pulse.doubts.subscribe();
    let mut own =
        Tenure { cluster, key: format!("room.{room}"), room, end: None, takes_lines: false };
    let mut renewed = Instant::now();
    while own.end.is_some() || !jobs.is_empty() {
        let job = tokio::select! {
            biased;
            _ = doubts.changed() => None,
            () = sleep_until(renewed + KEY_LIFE / 4) => None,
            job = jobs.recv() => match job {
                Some(job) => Some(job),
                None => break,
            },
        };
        let done = match job {
            Some(Job::Find { has_space }) => {
                let found = own.find(has_space).await;
                let unknown = |why| {
                    Found::Unknown(Invalid::new(format_args!(
                        "the cluster cannot open the room just now: {why}"
                    )))
                };
                own.cluster.tell(News::Found(own.room.clone(), found.unwrap_or_else(unknown)));
                Ok(())
            }
            Some(Job::Begin(card, text)) => own.begin(&card, &text.bytes).await,
            Some(Job::Append(text)) if own.takes_lines => {
                own.write(None, &text.bytes).await.map(drop)
            }
            Some(Job::Append(_)) => Ok(()),
            Some(Job::Close) => own.release().await,
            None => {
                renewed = Instant::now();
                own.confirm(None).await.map(drop)
            }
        };
        own.report(done);
    }
    own.room
}

impl Tenure {
    async fn find(&mut self, has_space: bool) -> Result<Found> {
        (self.end, self.takes_lines) = (None, false);
        let claimed = timeout(CLAIM_TIME, self.claim(has_space)).await;
        if let Some(page) = claimed.map_err(|_| "its owner does not answer")?? {
            return Ok(Found::Elsewhere(page));
        }
        let Some(End { sequence, part: Some(first), .. }) = self.end else {
            return Ok(Found::Nothing);
        };
        Ok(match self.cluster.nats.read_part(&self.room, first, sequence).await? {
            Ok(stored) if stored.tail.header().room == self.room => Found::Stored(Box::new(stored)),
            read => {
                let why = read.err().unwrap_or_else(|| Invalid::new("it is another room's stream"));
                tracing::error!(room = %self.room, "the room cannot be reopened, so it will start afresh: {why}");
                Found::Nothing
            }
        })
    }

    /// Becomes the owner, or else returns the page of the relay to go to.
    async fn claim(&mut self, has_space: bool) -> Result<Option<String>> {
        let cluster = self.cluster.clone();
        loop {
            if !cluster.nats.is_connected() {
                return Err("NATS is out of reach".into());
            }
            let (lease, revision) = cluster.nats.read::<Lease>(&self.key).await?;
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
                return Ok(Some(cluster.roomiest().ok_or("every relay has its limit of rooms")?));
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
    async fn take_lease(&self, revision: u64) -> Result<bool> {
        let lease =
            Lease { relay: self.cluster.id.clone(), page: self.cluster.member.page.to_string() };
        match self.cluster.nats.keys.update(&self.key, json(&lease), revision).await {
            Err(error) if error.kind() == UpdateErrorKind::WrongLastRevision => Ok(false),
            updated => Ok(updated.map(|_| true)?),
        }
    }

    async fn begin(&mut self, card: &Card, text: &[u8]) -> std::result::Result<(), Stopped> {
        let card = String::from_utf8_lossy(&json(card)).into_owned();
        let first = self.write(Some(&card), text).await?;
        // Only now is the part whole, so only from here on do messages point to it.
        self.end.iter_mut().for_each(|end| end.part = Some(first));
        self.takes_lines = true;
        self.write_one(None, Bytes::new()).await.map(drop)
    }

    /// Returns the sequence of its first message.
    async fn write(
        &mut self,
        mut card: Option<&str>,
        text: &[u8],
    ) -> std::result::Result<u64, Stopped> {
        let mut first = u64::MAX;
        for piece in text.chunks(MAX_PAYLOAD_BYTES) {
            first = first.min(self.write_one(card.take(), Bytes::copy_from_slice(piece)).await?);
        }
        Ok(first)
    }

    /// Tries for as long as NATS is away. A repeat cannot be stored twice, as it expects the same end.
    async fn write_one(
        &mut self,
        card: Option<&str>,
        payload: Bytes,
    ) -> std::result::Result<u64, Stopped> {
        let after =
            End { writer: self.next_mark(), ..self.end.clone().ok_or(Stopped::Taken(None))? };
        let mut failures = 0;
        loop {
            self.await_connection().await;
            let sequence = match self
                .cluster
                .nats
                .append(&self.room, &after, card, payload.clone())
                .await
            {
                Ok(Some(sequence)) => Some(sequence),
                Ok(None) => self.confirm(Some(&after.writer)).await?,
                Err(why) => {
                    failures += 1;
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
    async fn confirm(&mut self, sent: Option<&str>) -> std::result::Result<Option<u64>, Stopped> {
        while let Some(own) = self.end.clone() {
            self.await_connection().await;
            let nats = &self.cluster.nats;
            if let (Ok(end), Ok((lease, revision))) =
                (nats.end(&self.room).await, nats.read::<Lease>(&self.key).await)
            {
                let other = lease.filter(|lease| lease.relay != self.cluster.id);
                // Another may have run the room and given its lease up again.
                let is_overtaken =
                    end.sequence > own.sequence && !end.writer.starts_with(&self.cluster.id);
                if other.is_some() || is_overtaken {
                    return Err(Stopped::Taken(other.map(|other| other.page)));
                }
                if self.take_lease(revision).await.unwrap_or(false) {
                    if sent == Some(&end.writer) || end.sequence == own.sequence {
                        return Ok((end.sequence != own.sequence).then_some(end.sequence));
                    }
                    self.end = Some(end);
                    return Err(Stopped::Gap);
                }
            }
            sleep(RETRY_PAUSE).await;
        }
        Ok(None)
    }

    async fn release(&mut self) -> std::result::Result<(), Stopped> {
        let (nats, was_owner) = (&self.cluster.nats, self.end.take().is_some());
        self.takes_lines = false;
        // If this fails, clients are still sent here, and the room is found again.
        if was_owner
            && nats.is_connected()
            && let Ok((Some(Lease { relay, .. }), revision)) = nats.read(&self.key).await
            && relay == self.cluster.id
        {
            let _ = nats.keys.delete_expect_revision(&self.key, Some(revision)).await;
        }
        Ok(())
    }

    fn report(&mut self, done: std::result::Result<(), Stopped>) {
        let Err(stopped) = done else { return };
        let room = self.room.clone();
        self.takes_lines = false;
        self.cluster.tell(match stopped {
            Stopped::Taken(page) => {
                tracing::warn!(%room, by = page, "another relay has taken the room over");
                self.end = None;
                News::Taken(room, page)
            }
            Stopped::Gap => {
                tracing::error!(%room, "NATS has lost some of the room's stream, so another part will begin");
                News::Gap(Sink::Nats, room)
            }
        });
    }

    /// What is sent with no connection only piles up in the client.
    async fn await_connection(&self) {
        while !self.cluster.nats.is_connected() {
            sleep(RETRY_PAUSE).await;
        }
    }

    fn next_mark(&self) -> String {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        format!("{} {}", self.cluster.id, NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
