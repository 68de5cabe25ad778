//! Cuts the rooms' streams into logs and batches for one store, which a tick never waits for.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use foldhash::fast::RandomState;
use tickwire_protocol::{Header, Label, Line, Time};

use super::Question;
use super::keeper::Job;
use super::posting::Posting;
use super::record::UnixTime;
use crate::limits::{BATCH_PAUSE, BATCHES_AT_ONCE, RECORDING_RETRY_TIME};
use crate::{Excerpt, MatchResult, Metadata};

/// Lines that count towards the store's backlog until they are dropped.
pub struct Unwritten<T> {
    lines: T,
    bytes: usize,
    backlog_bytes: Arc<AtomicUsize>,
}

impl<T> Deref for Unwritten<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.lines
    }
}

impl<T> Drop for Unwritten<T> {
    fn drop(&mut self) {
        self.backlog_bytes.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

/// When a log ends, and how far a store may fall behind.
#[derive(Clone, Copy)]
pub struct WriterLimits {
    /// A log that is this large ends at its next snapshot.
    pub log_bytes: u64,
    /// So does one that is this old.
    pub log_time: Duration,
    /// With this much waiting for the store, its logs get a gap.
    pub backlog_bytes: usize,
}

/// It runs beside the hub, and leaves jobs for the rooms' keepers.
pub struct LogWriter {
    limits: WriterLimits,
    jobs: Vec<(Label, Job)>,
    backlog_bytes: Arc<AtomicUsize>,
    /// A room with none has had nothing happen in it since it opened.
    logs: HashMap<Label, Log, RandomState>,
    /// Rooms that need a new log.
    due: BTreeSet<Label>,
    /// Rooms whose lines are being dropped, and when to try again.
    stopped: BTreeMap<Label, Time>,
    /// Those that have been stopped since the driver last asked.
    newly_stopped: Vec<Label>,
    /// The rooms with a batch, and when each is due. Some may have handed it over since.
    batches: VecDeque<(Time, Label)>,
    next_retry: Option<Time>,
}

struct Log {
    began: Time,
    bytes: u64,
    batch: Vec<u8>,
}

impl LogWriter {
    /// A writer with no rooms.
    pub fn new(limits: WriterLimits) -> Self {
        let (jobs, backlog_bytes, logs, due, stopped, newly_stopped, batches) = Default::default();
        let next_retry = None;
        Self { limits, jobs, backlog_bytes, logs, due, stopped, newly_stopped, batches, next_retry }
    }

    /// Passes on what the hub asks.
    pub fn ask(&mut self, room: Label, question: Question) {
        self.jobs.push((room, Job::Ask(question)));
    }

    /// Takes a room's next line. `text` is `line` as JSON.
    pub fn write(&mut self, room: &Label, line: &Line, text: &[u8], now: Time) {
        match (line, self.logs.get_mut(room)) {
            (Line::Header(_), _) => self.end_log(room),
            (_, None) => self.want_log(room),
            (_, Some(log)) => {
                if log.batch.is_empty() {
                    self.batches.push_back((now + BATCH_PAUSE, room.clone()));
                }
                log.batch.extend_from_slice(text);
                log.batch.push(b'\n');
                log.bytes += text.len() as u64 + 1;
                let WriterLimits { log_bytes, log_time, .. } = self.limits;
                let is_full = log.bytes >= log_bytes || now - log.began >= log_time;
                self.due
                    .extend((is_full && matches!(line, Line::Snapshot(_))).then(|| room.clone()));
            }
        }
    }

    /// Has another log begin for a room, unless its recording rests.
    pub fn want_log(&mut self, room: &Label) {
        self.due.extend((!self.stopped.contains_key(room)).then(|| room.clone()));
    }

    /// A room holds its name from now on. If it has no log yet, the first will say so.
    pub fn keep(&mut self, room: Label, kept: Box<(Header, Metadata)>) {
        if self.logs.contains_key(&room) {
            self.flush(&room);
            self.jobs.push((room, Job::Keep(kept)));
        } else {
            self.want_log(&room);
        }
    }

    /// Passes a result on, after the lines that lead up to it.
    pub fn keep_result(&mut self, result: MatchResult, now: UnixTime) {
        let (room, posting) = (result.header.room.clone(), Posting::of(&result, now));
        self.flush(&room);
        self.jobs.push((room, Job::Result(Box::new((result.header, result.metadata)), posting)));
    }

    /// Passes a save on, after the lines that lead up to it.
    pub fn save(&mut self, room: Label, excerpt: Box<Excerpt>, now: Time) {
        self.flush(&room);
        if self.is_behind(self.limits.backlog_bytes) {
            return self.fall_behind(room, now);
        }
        let bytes = excerpt.held_bytes();
        self.jobs.push((room, Job::Save(self.unwritten(excerpt, bytes))));
    }

    /// A room has left memory.
    pub fn close(&mut self, room: Label) {
        self.end_log(&room);
        self.due.remove(&room);
        self.stopped.remove(&room);
        self.jobs.push((room, Job::Close));
    }

    /// The store has lost some of a room's lines, and takes no more until another log begins.
    pub fn handle_gap(&mut self, room: Label, now: Time) {
        self.logs.remove(&room);
        self.due.remove(&room);
        self.newly_stopped.push(room.clone());
        self.stopped.entry(room).or_insert(now + RECORDING_RETRY_TIME);
        self.next_retry.get_or_insert(now + BATCH_PAUSE);
    }

    /// When [`tend`](Self::tend) is next due.
    pub fn poll_timeout(&self) -> Option<Time> {
        Time::sooner(self.batches.front().map(|(due, _)| *due), self.next_retry)
    }

    /// Call it when every line so far has been written, since a new log is taken from the rooms.
    pub fn tend(&mut self, excerpt_of: impl Fn(&Label) -> Option<Excerpt>, now: Time) {
        if self.batches.front().is_some_and(|(due, _)| now >= *due) {
            self.send_batches(now);
        }
        if self.next_retry.take_if(|due| now >= *due).is_some() {
            self.retry(now);
        }
        while let Some(room) = self.due.pop_first() {
            self.end_log(&room);
            if self.is_behind(self.limits.backlog_bytes) {
                self.fall_behind(room, now);
            } else if let Some(excerpt) = excerpt_of(&room) {
                let bytes = excerpt.held_bytes();
                self.jobs.push((room.clone(), Job::Begin(self.unwritten(excerpt.into(), bytes))));
                // The opening is not counted, or a large state would end every log at once.
                self.logs.insert(room, Log { began: now, bytes: 0, batch: Vec::new() });
            }
        }
    }

    /// Hands over all that there is, with a last try for the rooms that had stopped.
    pub fn finish(&mut self, excerpt_of: impl Fn(&Label) -> Option<Excerpt>, now: Time) {
        self.due.extend(std::mem::take(&mut self.stopped).into_keys());
        self.limits.backlog_bytes = usize::MAX;
        self.tend(excerpt_of, now);
        BTreeSet::from_iter(self.logs.keys().cloned()).iter().for_each(|room| self.end_log(room));
    }

    /// The jobs since the last call, in order.
    pub fn take_jobs(&mut self) -> Vec<(Label, Job)> {
        std::mem::take(&mut self.jobs)
    }

    /// The next room whose recording has stopped.
    pub fn poll_stopped(&mut self) -> Option<Label> {
        self.newly_stopped.pop()
    }

    /// Whether the store is getting a room's lines.
    pub fn is_recording(&self, room: &Label) -> bool {
        !self.stopped.contains_key(room)
    }

    /// The bytes that wait for the store, and the rooms that are not being recorded.
    pub fn backlog(&self) -> (usize, usize) {
        (self.backlog_bytes.load(Ordering::Relaxed), self.stopped.len())
    }

    /// Some go early, so that the store's thread wakes once for many.
    fn send_batches(&mut self, now: Time) {
        for _ in 0..BATCHES_AT_ONCE {
            let Some((_, room)) = self.batches.pop_front() else { break };
            if !self.is_behind(self.limits.backlog_bytes) {
                self.flush(&room);
            } else if self.logs.contains_key(&room) {
                self.fall_behind(room, now);
            }
        }
    }

    fn flush(&mut self, room: &Label) {
        if let Some(log) = self.logs.get_mut(room).filter(|log| !log.batch.is_empty()) {
            let next = Vec::with_capacity(log.batch.len().min(2048) * 3 / 2);
            let batch = std::mem::replace(&mut log.batch, next);
            let bytes = batch.len();
            self.jobs.push((room.clone(), Job::Append(self.unwritten(batch, bytes))));
        }
    }

    fn retry(&mut self, now: Time) {
        if !self.is_behind(self.limits.backlog_bytes / 2) {
            self.due.extend(
                self.stopped.extract_if(.., |_, until| now >= *until).map(|(room, _)| room),
            );
        }
        self.next_retry = (!self.stopped.is_empty()).then_some(now + BATCH_PAUSE);
    }

    fn fall_behind(&mut self, room: Label, now: Time) {
        tracing::error!(%room, "the store cannot keep up, so the recording will have a gap");
        self.handle_gap(room, now);
    }

    fn end_log(&mut self, room: &Label) {
        self.flush(room);
        self.logs.remove(room);
    }

    fn is_behind(&self, by_bytes: usize) -> bool {
        self.backlog().0 > by_bytes
    }

    fn unwritten<T>(&self, lines: T, bytes: usize) -> Unwritten<T> {
        let bytes = bytes + size_of::<(Label, Job)>();
        self.backlog_bytes.fetch_add(bytes, Ordering::Relaxed);
        Unwritten { lines, bytes, backlog_bytes: self.backlog_bytes.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stuck_store_costs_a_gap_and_no_waiting() {
        let (log_bytes, log_time, backlog_bytes) = (u64::MAX, Duration::MAX, 64 << 20);
        let mut writer = LogWriter::new(WriterLimits { log_bytes, log_time, backlog_bytes });
        let header = r#"{"room":"slow","game":"a","rules":1,"rate":1,"seats":1,"check_every":1}"#;
        let excerpt =
            |_: &Label| Some(Excerpt::at_tick_0(serde_json::from_str(header).unwrap(), 1));
        let (room, mebibyte, mut now) = ("slow".parse().unwrap(), vec![b'x'; 1 << 20], Time::ZERO);
        for _ in 0..1000 {
            writer.write(&room, &Line::Quiet(1), &mebibyte, now);
            now += BATCH_PAUSE;
            writer.tend(excerpt, now);
        }
        assert_eq!((writer.backlog().0 >> 20, writer.backlog().1), (64, 1));

        drop(writer.take_jobs());
        writer.tend(excerpt, now + BATCH_PAUSE);
        assert!(matches!(writer.take_jobs()[..], [(_, Job::Begin(_))]));
        assert_eq!(writer.backlog(), (0, 0));
    }
}
