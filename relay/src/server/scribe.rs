//! Cuts the rooms' streams into parts and batches for one store, which a tick never waits for.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use foldhash::fast::RandomState;
use tickwire_protocol::{Label, Line, Time};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::limits::{BATCH_PAUSE, BATCHES_AT_ONCE, MAX_UNWRITTEN_BYTES, RECORDING_RETRY_TIME};
use crate::Card;

/// Which store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sink {
    Disk,
    #[cfg_attr(not(feature = "cluster"), expect(dead_code))]
    Nats,
}

impl Sink {
    pub fn name(self) -> &'static str {
        match self {
            Self::Disk => "disk",
            Self::Nats => "nats",
        }
    }
}

/// What a store is to do for a room. Each room's jobs are done in order.
pub enum Job {
    /// Say what there is of it. Every such job is answered.
    Find {
        #[cfg_attr(not(feature = "cluster"), expect(dead_code))]
        has_space: bool,
    },
    /// Start a part, which plays on its own, with these lines.
    Begin(Card, Text),
    Append(Text),
    /// It has left memory.
    Close,
}

/// They come in bundles. On a shared core a store would otherwise be woken, and run, for each.
pub struct Jobs {
    bundles: UnboundedReceiver<Vec<(Label, Job)>>,
    bundle: std::vec::IntoIter<(Label, Job)>,
}

impl Jobs {
    /// `None` once the scribe has gone. Dropping the future loses no job.
    pub async fn recv(&mut self) -> Option<(Label, Job)> {
        while self.bundle.as_slice().is_empty() {
            self.bundle = self.bundles.recv().await?.into_iter();
        }
        self.bundle.next()
    }
}

/// Whole lines, which count as unwritten until they are dropped.
pub struct Text {
    pub bytes: Vec<u8>,
    unwritten_bytes: Arc<AtomicUsize>,
}

impl Text {
    fn weight(&self) -> usize {
        self.bytes.len() + size_of::<(Label, Job)>()
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        self.unwritten_bytes.fetch_sub(self.weight(), Ordering::Relaxed);
    }
}

pub struct Scribe {
    pub sink: Sink,
    /// A part that is as large or as old as this ends at its next snapshot.
    part_limits: (u64, Duration),
    bundles: UnboundedSender<Vec<(Label, Job)>>,
    unwritten_bytes: Arc<AtomicUsize>,
    /// A room with none has had nothing happen in it since it opened.
    parts: HashMap<Label, Part, RandomState>,
    /// Rooms that need a new part.
    due: BTreeSet<Label>,
    /// Rooms whose lines are being dropped, and when to try again.
    stopped: BTreeMap<Label, Time>,
    /// The rooms with a batch, and when each is due. Some may have handed it over since.
    batches: VecDeque<(Time, Label)>,
    next_retry: Option<Time>,
}

struct Part {
    began: Time,
    bytes: u64,
    batch: Vec<u8>,
}

impl Scribe {
    pub fn new(sink: Sink, part_bytes: u64, part_time: Duration) -> (Self, Jobs) {
        let (bundles, queue) = mpsc::unbounded_channel();
        let (unwritten_bytes, parts, due, stopped, batches) = Default::default();
        let part_limits = (part_bytes, part_time);
        (
            Self {
                sink,
                part_limits,
                bundles,
                unwritten_bytes,
                parts,
                due,
                stopped,
                batches,
                next_retry: None,
            },
            Jobs { bundles: queue, bundle: Default::default() },
        )
    }

    pub fn find(&self, room: Label, has_space: bool) {
        self.queue(room, Job::Find { has_space });
    }

    /// `text` is `line` as JSON.
    pub fn write(&mut self, room: &Label, line: &Line, text: &[u8], now: Time) {
        match (line, self.parts.get_mut(room)) {
            (Line::Header(_), _) => self.end_part(room),
            (_, None) if self.stopped.contains_key(room) => {}
            (_, None) => drop(self.due.insert(room.clone())),
            (_, Some(part)) => {
                if part.batch.is_empty() {
                    self.batches.push_back((now + BATCH_PAUSE, room.clone()));
                }
                part.batch.extend_from_slice(text);
                part.batch.push(b'\n');
                part.bytes += text.len() as u64 + 1;
                let (most_bytes, most_time) = self.part_limits;
                let is_full = part.bytes >= most_bytes || now - part.began >= most_time;
                self.due
                    .extend((is_full && matches!(line, Line::Snapshot(_))).then(|| room.clone()));
            }
        }
    }

    pub fn close(&mut self, room: Label) {
        self.end_part(&room);
        self.due.remove(&room);
        self.stopped.remove(&room);
        self.queue(room, Job::Close);
    }

    /// The store has lost some of a room's lines, and takes no more until another part begins.
    pub fn handle_gap(&mut self, room: Label, now: Time) {
        if self.parts.contains_key(&room) {
            self.rest(room, now);
        }
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        self.batches.front().map(|(due, _)| *due).into_iter().chain(self.next_retry).min()
    }

    /// Call it when every line so far has been written, since a new part is taken from the rooms.
    pub fn tend(&mut self, part_so_far: impl Fn(&Label) -> Option<(Card, Vec<Line>)>, now: Time) {
        if self.batches.front().is_some_and(|(due, _)| now >= *due) {
            self.send_batches(now);
        }
        if self.next_retry.take_if(|due| now >= *due).is_some() {
            self.retry(now);
        }
        while let Some(room) = self.due.pop_first() {
            self.end_part(&room);
            if self.is_behind(MAX_UNWRITTEN_BYTES) {
                self.stop(room, now);
            } else if let Some((card, lines)) = part_so_far(&room) {
                let text: String = lines.iter().map(|line| line.to_json() + "\n").collect();
                self.queue(room.clone(), Job::Begin(card, self.text(text.into_bytes())));
                // The opening is not counted, or a large state would end every part at once.
                self.parts.insert(room, Part { began: now, bytes: 0, batch: Vec::new() });
            }
        }
    }

    /// Hands over all that there is, with a last try for the rooms that had stopped.
    pub fn finish(mut self, part_so_far: impl Fn(&Label) -> Option<(Card, Vec<Line>)>, now: Time) {
        self.due.extend(std::mem::take(&mut self.stopped).into_keys());
        self.tend(part_so_far, now);
        Vec::from_iter(self.parts.keys().cloned()).iter().for_each(|room| self.end_part(room));
    }

    /// The bytes that wait for the store, and the rooms that are not being recorded.
    pub fn backlog(&self) -> (usize, usize) {
        (self.unwritten_bytes.load(Ordering::Relaxed), self.stopped.len())
    }

    /// Some go early, so that the store's thread wakes once for many.
    fn send_batches(&mut self, now: Time) {
        let mut bundle = Vec::with_capacity(BATCHES_AT_ONCE);
        for _ in 0..BATCHES_AT_ONCE {
            let Some((_, room)) = self.batches.pop_front() else { break };
            let Some(part) = self.parts.get_mut(&room).filter(|part| !part.batch.is_empty()) else {
                continue;
            };
            let next = Vec::with_capacity(part.batch.len().min(2048) * 3 / 2);
            let batch = std::mem::replace(&mut part.batch, next);
            if self.is_behind(MAX_UNWRITTEN_BYTES) {
                self.stop(room, now);
            } else {
                bundle.push((room, Job::Append(self.text(batch))));
            }
        }
        self.hand_over(bundle);
    }

    fn retry(&mut self, now: Time) {
        if !self.is_behind(MAX_UNWRITTEN_BYTES / 2) {
            self.due.extend(
                self.stopped.extract_if(.., |_, until| now >= *until).map(|(room, _)| room),
            );
        }
        self.next_retry = (!self.stopped.is_empty()).then_some(now + BATCH_PAUSE);
    }

    fn stop(&mut self, room: Label, now: Time) {
        tracing::error!(%room, store = self.sink.name(), "the store cannot keep up, so the recording will have a gap");
        self.rest(room, now);
    }

    fn rest(&mut self, room: Label, now: Time) {
        self.parts.remove(&room);
        self.due.remove(&room);
        self.stopped.insert(room, now + RECORDING_RETRY_TIME);
        self.next_retry.get_or_insert(now + BATCH_PAUSE);
    }

    fn end_part(&mut self, room: &Label) {
        if let Some(part) = self.parts.remove(room).filter(|part| !part.batch.is_empty()) {
            self.queue(room.clone(), Job::Append(self.text(part.batch)));
        }
    }

    fn is_behind(&self, by_bytes: usize) -> bool {
        self.backlog().0 > by_bytes
    }

    fn text(&self, bytes: Vec<u8>) -> Text {
        let text = Text { bytes, unwritten_bytes: self.unwritten_bytes.clone() };
        self.unwritten_bytes.fetch_add(text.weight(), Ordering::Relaxed);
        text
    }

    fn queue(&self, room: Label, job: Job) {
        self.hand_over(vec![(room, job)]);
    }

    fn hand_over(&self, bundle: Vec<(Label, Job)>) {
        // This fails only after the store's thread has panicked, which stops the relay.
        let _ = self.bundles.send(bundle);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stuck_store_costs_a_gap_and_no_waiting() {
        let (mut scribe, mut jobs) = Scribe::new(Sink::Disk, u64::MAX, Duration::MAX);
        let card = r#"{"lineage":{"room_id":1,"branch":{"epoch":0,"tag":0},"forks":[]},"seal":null,"kicked":[]}"#;
        let part = |_: &Label| Some((serde_json::from_str(card).unwrap(), vec![Line::Quiet(7)]));
        let (room, mebibyte, mut now) = ("slow".parse().unwrap(), vec![b'x'; 1 << 20], Time::ZERO);
        for _ in 0..1000 {
            scribe.write(&room, &Line::Quiet(1), &mebibyte, now);
            now += BATCH_PAUSE;
            scribe.tend(part, now);
        }
        assert_eq!((scribe.backlog().0 >> 20, scribe.backlog().1), (MAX_UNWRITTEN_BYTES >> 20, 1));

        while jobs.bundles.try_recv().is_ok() {}
        scribe.tend(part, now + BATCH_PAUSE);
        assert!(
            matches!(jobs.bundles.try_recv().as_deref(), Ok([(_, Job::Begin(_, text))]) if text.bytes == b"{\"quiet\":7}\n")
        );
        assert_eq!(scribe.backlog(), (0, 0));
    }
}
