//! One room's subject. Its payloads, joined, are the room's log; the headers hold the rest.

use std::time::Duration;

use async_nats::HeaderMap;
use async_nats::jetstream::consumer::{AckPolicy, DeliverPolicy, pull};
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::stream::LastRawMessageErrorKind;
use bytes::Bytes;
use futures_util::StreamExt;
use tickwire_protocol::Label;
use tickwire_sim::Invalid;

use super::nats::{Nats, Result, STREAM_PREFIX};
use crate::Stored;

/// The relay that wrote the message, and a number that it has used for no other.
const WRITER: &str = "Tickwire-Writer";
/// The sequence at which the latest whole part starts.
const PART: &str = "Tickwire-Part";
/// On a part's first message, its card.
const CARD: &str = "Tickwire-Card";

/// With the largest card, this is well within the 1 MiB that a server takes by default.
pub const MAX_PAYLOAD_BYTES: usize = 256 << 10;
/// A part ends at the first snapshot past its limit, so it is a few snapshots and their history.
const MAX_PART_BYTES: usize = 256 << 20;
const READ_TIME: Duration = Duration::from_secs(5);
const MESSAGES_AT_ONCE: usize = 512;

/// Where a subject ends. A sequence of 0 means that it is empty.
#[derive(Clone, Default)]
pub struct End {
    pub sequence: u64,
    pub writer: String,
    pub part: Option<u64>,
}

fn subject(room: &Label) -> String {
    format!("{STREAM_PREFIX}.{room}")
}

fn header<'a>(headers: Option<&'a HeaderMap>, name: &str) -> Option<&'a str> {
    headers?.get(name).map(|value| value.as_str())
}

impl Nats {
    pub async fn end(&self, room: &Label) -> Result<End> {
        match self.stream.get_last_raw_message_by_subject(&subject(room)).await {
            Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => {
                Ok(End::default())
            }
            last => {
                let last = last?;
                let [writer, part] = [WRITER, PART].map(|name| header(Some(&last.headers), name));
                let (writer, part) = (
                    writer.unwrap_or_default().to_owned(),
                    part.and_then(|part| part.parse().ok()),
                );
                Ok(End { sequence: last.sequence, writer, part })
            }
        }
    }

    /// Appends a message under the writer and part of `after`, and returns its sequence. `None`
    /// means that the subject does not end where `after` says, so nothing was stored.
    pub async fn append(
        &self,
        room: &Label,
        after: &End,
        card: Option<&str>,
        payload: Bytes,
    ) -> Result<Option<u64>> {
        let mut message =
            PublishMessage::build().payload(payload).expected_last_subject_sequence(after.sequence);
        let part = after.part.map(|part| part.to_string());
        for (name, value) in
            [(WRITER, Some(after.writer.as_str())), (PART, part.as_deref()), (CARD, card)]
        {
            message = value.into_iter().fold(message, |message, value| message.header(name, value));
        }
        match self.jetstream.send_publish(subject(room), message).await?.await {
            Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => Ok(None),
            stored => Ok(Some(stored?.sequence)),
        }
    }

    /// Reads the part from sequence `first` up to `last`. The inner error is in what was stored.
    pub async fn read_part(
        &self,
        room: &Label,
        first: u64,
        last: u64,
    ) -> Result<std::result::Result<Stored, Invalid>> {
        let reader = pull::Config {
            deliver_policy: DeliverPolicy::ByStartSequence { start_sequence: first },
            filter_subject: subject(room),
            ack_policy: AckPolicy::None,
            inactive_threshold: READ_TIME,
            memory_storage: true,
            ..Default::default()
        };
        let consumer = self.stream.create_consumer(reader).await?;
        let mut messages =
            consumer.stream().max_messages_per_batch(MESSAGES_AT_ONCE).messages().await?;
        let (mut card, mut text) = (None, Vec::new());
        loop {
            let message = tokio::time::timeout(READ_TIME, messages.next())
                .await?
                .ok_or("the stream has ended")??;
            let sequence = message.info()?.stream_sequence;
            match (header(message.headers.as_ref(), CARD), sequence == first) {
                (Some(own), true) => card = Some(serde_json::from_str(own)),
                // Its writer died before that part was whole.
                (Some(_), false) => break,
                (None, _) => {}
            }
            text.extend_from_slice(&message.payload);
            if sequence >= last || card.is_none() || text.len() > MAX_PART_BYTES {
                break;
            }
        }
        // Parsing would hold up the beats.
        let read = move || {
            let card =
                card.ok_or_else(|| Invalid::new("NATS no longer has the start of its last part"))?;
            Stored::read(card.map_err(Invalid::new)?, str::from_utf8(&text).map_err(Invalid::new)?)
        };
        Ok(tokio::task::spawn_blocking(read).await?)
    }
}
