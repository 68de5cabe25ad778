//! One room's share of NATS: its logs on one subject, and its record and saves in another stream.

use std::sync::Arc;

use bytes::Bytes;
use tickwire_protocol::{Content, Label};
use tickwire_sim::{Invalid, StateHash};

use super::heartbeat::Cluster;
use super::lease::Lease;
use super::nats::{Nats, json};
use super::stream::{MAX_PAYLOAD_BYTES, log_subject};
use super::streams::{RECORD_PREFIX, SAVE_PREFIX};
use crate::Metadata;
use crate::limits::MAX_PIECE_BYTES;
use crate::store::backend::{Backend, Contents, Fault, Piece, Result};
use crate::store::record::{Record, UnixTime};

pub struct RoomSubjects {
    cluster: Arc<Cluster>,
    room: Label,
    lease: Lease,
    /// That of the record as it was last read or written, or 0.
    record_sequence: u64,
    /// Whether the room's map could not be read, so that what is left of it must be written over.
    has_lost_map: bool,
}

fn failed(why: impl std::fmt::Display) -> Fault {
    Fault::Failed(Invalid::new(why))
}

impl RoomSubjects {
    pub(super) fn new(cluster: Arc<Cluster>, room: Label) -> Self {
        let lease = Lease::new(cluster.clone(), room.clone());
        Self { cluster, room, lease, record_sequence: 0, has_lost_map: false }
    }

    fn nats(&self) -> &Nats {
        &self.cluster.nats
    }

    fn record_subject(&self) -> String {
        format!("{RECORD_PREFIX}.{}", self.room)
    }

    /// A save is cut into chunks, which are numbered from 0.
    fn save_subject(&self, name: &str, chunk: impl std::fmt::Display) -> String {
        format!("{SAVE_PREFIX}.{}.{name}.{chunk}", self.room)
    }

    async fn read_save(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        for chunk in 0..MAX_PIECE_BYTES / MAX_PAYLOAD_BYTES as u64 {
            match self.nats().get(&self.save_subject(name, chunk)).await.map_err(failed)? {
                Some((_, payload)) => bytes.extend(payload),
                None => break,
            }
        }
        Ok(Some(bytes).filter(|bytes| !bytes.is_empty()))
    }
}

impl Backend for RoomSubjects {
    const PIECES_HOLD_MAPS: bool = false;

    async fn claim(&mut self, has_space: bool) -> Result<()> {
        self.lease.claim(has_space).await
    }

    async fn confirm(&mut self) -> Result<()> {
        self.lease.confirm(None).await.map(drop)
    }

    async fn release(&mut self) {
        self.lease.release().await;
    }

    /// A log's first message has its metadata. So a log that the record lacks is not lost: one of
    /// version 1, or one whose writer died before it wrote the record.
    async fn read_record(&mut self) -> Result<Option<Record>> {
        let subject = self.record_subject();
        let read = tokio::try_join!(self.nats().get(&subject), self.nats().end(&self.room));
        let (stored, end) = read.map_err(failed)?;
        self.record_sequence = stored.as_ref().map_or(0, |(sequence, _)| *sequence);
        let decoded = stored.map(|(_, bytes)| Record::decode(&bytes, &self.room)).transpose();
        let mut record = decoded.map_err(|why| failed(format_args!("{subject}: {why}")))?;

        let known = record.as_ref().and_then(|record| record.last_log.as_ref()?.parse().ok());
        if let Some(first) = end.log.filter(|first| Some(*first) != known)
            && let Some(metadata) = self.nats().metadata(&self.room, first).await.map_err(failed)?
            && metadata.is_held
        {
            let record = record.get_or_insert_with(|| Record::new(self.room.clone()));
            record.adopt(&metadata, first.to_string());
        }
        Ok(record)
    }

    /// Each write expects the one before, so a relay that has lost the room soon finds out.
    async fn write_record(&mut self, record: &Record) -> Result<()> {
        self.lease.await_connection().await?;
        let (cluster, subject) = (self.cluster.clone(), self.record_subject());
        let nats = &cluster.nats;
        if record.matches.is_empty() {
            // The logs go first, or their last would be taken for a room again.
            nats.history.purge().filter(log_subject(&self.room)).await.map_err(failed)?;
            self.lease.handle_purge();
            nats.rooms.purge().filter(subject).await.map_err(failed)?;
            self.record_sequence = 0;
            return Ok(());
        }
        let bytes = Bytes::from(record.encode());
        loop {
            let written = nats.put(&subject, bytes.clone(), Some(self.record_sequence)).await;
            if let Some(sequence) = written.map_err(failed)? {
                self.record_sequence = sequence;
                return Ok(());
            }
            self.lease.confirm(None).await?;
            self.record_sequence = nats.get(&subject).await.map_err(failed)?.map_or(0, |it| it.0);
        }
    }

    async fn begin_log(&mut self, metadata: &Metadata, text: &[u8], _: UnixTime) -> Result<String> {
        let metadata = String::from_utf8_lossy(&json(metadata)).into_owned();
        Ok(self.lease.begin_log(&metadata, text).await?.to_string())
    }

    async fn append(&mut self, text: &[u8]) -> Result<()> {
        self.lease.write(None, text).await.map(drop)
    }

    async fn write_save(&mut self, name: &str, text: &[u8]) -> Result<()> {
        self.lease.await_connection().await?;
        for (number, chunk) in text.chunks(MAX_PAYLOAD_BYTES).enumerate() {
            let (subject, chunk) = (self.save_subject(name, number), Bytes::copy_from_slice(chunk));
            if let Err(why) = self.nats().put(&subject, chunk, None).await {
                let _ = self.remove(&Piece::Save(name.to_owned())).await;
                return Err(failed(why));
            }
        }
        Ok(())
    }

    /// The server has checksums of its own, so a log needs none.
    async fn read(&mut self, piece: &Piece) -> Result<Option<Contents>> {
        let bytes = match piece {
            Piece::Log(name) => {
                let first =
                    name.parse().map_err(|_| failed(format_args!("{name} is no log's name")))?;
                self.nats().read_log(&self.room, first).await.map_err(failed)?
            }
            Piece::Save(name) => self.read_save(name).await?,
        };
        Ok(bytes.map(|bytes| Contents { bytes, ..Contents::default() }))
    }

    /// It looks each time, since a survey may have removed the map just as this room began to use it.
    async fn write_map(&mut self, map: &Content) -> Result<()> {
        if self.has_lost_map || !self.nats().has_map(map.hash()).await.map_err(failed)? {
            self.nats().write_map(map).await.map_err(failed)?;
            self.has_lost_map &= map.gzipped().is_none();
        }
        Ok(())
    }

    async fn read_map(&mut self, hash: StateHash) -> Result<Option<Content>> {
        let map = self.nats().read_map(hash).await.map_err(failed)?;
        self.has_lost_map = map.is_none();
        Ok(map)
    }

    async fn remove(&mut self, piece: &Piece) -> Result<()> {
        if let Piece::Save(name) = piece {
            self.nats().rooms.purge().filter(self.save_subject(name, "*")).await.map_err(failed)?;
        }
        Ok(())
    }
}
