//! Messages in and out of the streams. A room's subject has its logs one after another: the
//! payloads, joined, play as they are, and the headers hold the rest.

use std::time::Duration;

use async_nats::HeaderMap;
use async_nats::jetstream::consumer::{AckPolicy, DeliverPolicy, PullConsumer, pull};
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::{PublishMessage, StreamMessage};
use async_nats::jetstream::stream::{LastRawMessageError, LastRawMessageErrorKind};
use bytes::Bytes;
use futures_util::stream::FuturesUnordered;
use futures_util::{StreamExt, TryStreamExt};
use tickwire_protocol::Label;
use tokio::time::{sleep, timeout};

use super::nats::Nats;
use super::streams::{LOG_PREFIX, RECORD_PREFIX, Result};
use crate::Metadata;
use crate::limits::MAX_PIECE_BYTES;

/// The relay that wrote the message, and a number that it has used for no other.
const WRITER: &str = "Tickwire-Writer";
/// The sequence at which the latest whole log starts.
const LOG: &str = "Tickwire-Part";
/// On a log's first message, its metadata.
const METADATA: &str = "Tickwire-Card";

/// With the largest metadata, this is well within the 1 MiB that a server takes by default.
pub const MAX_PAYLOAD_BYTES: usize = 256 << 10;
const READ_TIME: Duration = Duration::from_secs(5);
const MESSAGES_AT_ONCE: usize = 512;
/// A cluster may place a reader on a node that has just died, and then says nothing. So another is
/// asked for this soon, up to this many times, and the first that answers is used.
const READER_PAUSE: Duration = Duration::from_millis(100);
const READER_ATTEMPTS: u32 = 16;

/// Where a subject ends. A sequence of 0 means that it is empty.
#[derive(Clone, Default)]
pub struct End {
    pub sequence: u64,
    pub writer: String,
    pub log: Option<u64>,
}

pub fn log_subject(room: &Label) -> String {
    format!("{LOG_PREFIX}.{room}")
}

fn if_found(
    message: std::result::Result<StreamMessage, LastRawMessageError>,
) -> Result<Option<StreamMessage>> {
    match message {
        Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(None),
        message => Ok(Some(message?)),
    }
}

fn header<'a>(headers: Option<&'a HeaderMap>, name: &str) -> Option<&'a str> {
    headers?.get(name).map(|value| value.as_str())
}

impl Nats {
    /// The rooms that have a record or a log. One that has both comes twice.
    pub async fn stored_rooms(&self) -> Result<Vec<Label>> {
        let mut rooms = Vec::new();
        for (stream, prefix) in [(&self.rooms, RECORD_PREFIX), (&self.history, LOG_PREFIX)] {
            let mut subjects = stream.info_with_subjects(format!("{prefix}.*")).await?;
            while let Some((subject, _)) = subjects.try_next().await? {
                rooms.extend(subject.rsplit('.').next().and_then(|name| name.parse().ok()));
            }
        }
        Ok(rooms)
    }

    /// The sequence and the payload of a record, or of a chunk of a save.
    pub async fn get(&self, subject: &str) -> Result<Option<(u64, Bytes)>> {
        let message = if_found(self.rooms.get_last_raw_message_by_subject(subject).await)?;
        Ok(message.map(|message| (message.sequence, message.payload)))
    }

    /// Replaces one of those. `None` means that its sequence is not the `expected` one.
    pub async fn put(
        &self,
        subject: &str,
        payload: Bytes,
        expected: Option<u64>,
    ) -> Result<Option<u64>> {
        let message = PublishMessage::build().payload(payload);
        let message =
            expected.into_iter().fold(message, PublishMessage::expected_last_subject_sequence);
        self.publish(subject.to_owned(), message).await
    }

    async fn publish(&self, subject: String, message: PublishMessage) -> Result<Option<u64>> {
        match self.jetstream.send_publish(subject, message).await?.await {
            Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => Ok(None),
            stored => Ok(Some(stored?.sequence)),
        }
    }

    pub async fn end(&self, room: &Label) -> Result<End> {
        let last =
            if_found(self.history.get_last_raw_message_by_subject(&log_subject(room)).await)?;
        Ok(last.map_or_else(End::default, |last| {
            let [writer, log] = [WRITER, LOG].map(|name| header(Some(&last.headers), name));
            let (writer, log) =
                (writer.unwrap_or_default().to_owned(), log.and_then(|log| log.parse().ok()));
            End { sequence: last.sequence, writer, log }
        }))
    }

    /// Appends a message under the writer and log of `after`, and returns its sequence. `None`
    /// means that the subject does not end where `after` says, so nothing was stored.
    pub async fn append(
        &self,
        room: &Label,
        after: &End,
        metadata: Option<&str>,
        payload: Bytes,
    ) -> Result<Option<u64>> {
        let mut message =
            PublishMessage::build().payload(payload).expected_last_subject_sequence(after.sequence);
        let log = after.log.map(|log| log.to_string());
        for (name, value) in
            [(WRITER, Some(after.writer.as_str())), (LOG, log.as_deref()), (METADATA, metadata)]
        {
            message = value.into_iter().fold(message, |message, value| message.header(name, value));
        }
        self.publish(log_subject(room), message).await
    }

    /// The metadata of the log that starts at `first`, unless NATS no longer has that.
    pub async fn metadata(&self, room: &Label, first: u64) -> Result<Option<Metadata>> {
        let message = if_found(self.history.get_raw_message(first).await)?;
        let own = message.as_ref().filter(|message| *message.subject == log_subject(room));
        let metadata = own.and_then(|message| header(Some(&message.headers), METADATA));
        Ok(metadata.map(serde_json::from_str).transpose()?)
    }

    /// The text of that log.
    pub async fn read_log(&self, room: &Label, first: u64) -> Result<Option<Vec<u8>>> {
        let (metadata, End { sequence: last, .. }) =
            tokio::try_join!(self.metadata(room, first), self.end(room))?;
        if metadata.is_none() {
            return Ok(None);
        }
        let consumer = self.reader(room, first).await?;
        let mut messages =
            consumer.stream().max_messages_per_batch(MESSAGES_AT_ONCE).messages().await?;
        let mut text = Vec::new();
        loop {
            let message =
                timeout(READ_TIME, messages.next()).await?.ok_or("the stream has ended")??;
            let sequence = message.info()?.stream_sequence;
            if text.is_empty() && sequence != first {
                return Ok(None);
            } else if sequence != first && header(message.headers.as_ref(), METADATA).is_some() {
                return Ok(Some(text));
            }
            text.extend_from_slice(&message.payload);
            if sequence >= last || text.len() as u64 > MAX_PIECE_BYTES {
                return Ok(Some(text));
            }
        }
    }

    async fn reader(&self, room: &Label, first: u64) -> Result<PullConsumer> {
        let attempt = async |number: u32| {
            sleep(READER_PAUSE * number).await;
            let reader = pull::Config {
                deliver_policy: DeliverPolicy::ByStartSequence { start_sequence: first },
                filter_subject: log_subject(room),
                ack_policy: AckPolicy::None,
                inactive_threshold: READ_TIME,
                memory_storage: true,
                ..Default::default()
            };
            self.history.create_consumer(reader).await
        };
        let mut attempts = FuturesUnordered::from_iter((0..READER_ATTEMPTS).map(attempt));
        let mut outcome = Err("no reader was asked for".into());
        while outcome.is_err()
            && let Some(next) = attempts.next().await
        {
            outcome = next.map_err(Into::into);
        }
        outcome
    }
}
