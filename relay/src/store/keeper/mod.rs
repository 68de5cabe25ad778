//! One room in a store. All that touches the room goes through its keeper, one job at a time.

mod chores;
mod requests;

use std::time::Duration;

use tickwire_protocol::{Header, Label};
use tickwire_sim::Invalid;

use super::backend::{Backend, Fault, Piece, Result};
use super::posting::Posting;
use super::record::{Record, Save, UnixTime};
use super::writer::Unwritten;
use super::{Answer, Question, sums};
use crate::{Excerpt, Metadata};
pub use chores::Chore;

/// What a keeper is to do.
pub enum Job {
    /// Answer the hub.
    Ask(Question),
    /// Start another log with these lines.
    Begin(Unwritten<Box<Excerpt>>),
    /// Add whole lines to the log.
    Append(Unwritten<Vec<u8>>),
    /// Somebody has sat down for the first time, so the room holds its name from now on.
    Keep(Box<(Header, Metadata)>),
    /// Store a result, after the lines so far, until the webhook has taken it.
    Result(Box<(Header, Metadata)>, Posting),
    /// Write a save.
    Save(Unwritten<Box<Excerpt>>),
    /// Make sure that the store still has the room as it was written.
    Confirm,
    /// The room has left memory.
    Close,
}

/// What a keeper has to tell.
pub enum Event {
    /// The answer to a [`Job::Ask`].
    Answer(Answer),
    /// A log has begun, so the store has all of the room.
    Begun,
    /// A write has failed. The store takes no more lines until another log begins.
    Gap(Invalid),
    /// The log should end early, to make space.
    LogWanted,
    /// Another relay has the room, and this is its page if that is known.
    Taken(Option<String>),
    /// Something that was stored has been found damaged.
    Damaged,
    /// These results are stored, and the webhook has yet to take them.
    Unposted(Vec<Posting>),
    /// A match has been removed to make space.
    Evicted,
}

/// What all the keepers of a store go by.
#[derive(Clone)]
pub struct Policy {
    /// False if the relay only writes logs here, and reopens no room from them.
    pub keeps_rooms: bool,
    /// How long a match is kept after it last changed.
    pub keep_time: Duration,
    /// The room whose current match is kept for good.
    pub standing_room: Option<Label>,
}

/// See the module's description.
pub struct Keeper<B> {
    backend: B,
    room: Label,
    policy: Policy,
    /// As it is stored, for as long as this relay has the claim.
    record: Option<Record>,
    /// Whether the hub has the room, or is about to.
    is_open: bool,
    log: Option<OpenLog>,
    /// Whether the log has been removed to make space, so that more lines need another.
    lacks_log: bool,
    /// Logs that were found damaged. They are left exactly as they are.
    damaged_logs: Vec<String>,
    /// Logs from which nothing can be had, and which must not count as the one before the next.
    useless_logs: Vec<String>,
    /// Results that wait for the next write of the record, as the last has failed.
    unstored: Vec<Posting>,
    events: Vec<Event>,
}

struct OpenLog {
    name: String,
    match_id: u64,
    opening_bytes: usize,
    bytes: usize,
}

impl<B: Backend> Keeper<B> {
    /// A keeper that has yet to read anything.
    pub fn new(backend: B, room: Label, policy: Policy) -> Self {
        let (record, is_open, log, lacks_log, damaged_logs, useless_logs, events) =
            Default::default();
        Self {
            backend,
            room,
            policy,
            record,
            is_open,
            log,
            lacks_log,
            damaged_logs,
            useless_logs,
            unstored: Vec::new(),
            events,
        }
    }

    /// False if it knows nothing that is not stored, and can be dropped.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// What has come of its work since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Does a job.
    pub async fn run(&mut self, job: Job, now: UnixTime) {
        let done = match job {
            Job::Ask(question) => {
                let answer = self.answer(question, now).await;
                self.report_unposted();
                return self.events.push(Event::Answer(answer));
            }
            Job::Begin(excerpt) => self.begin(&excerpt, now).await,
            Job::Append(text) => self.append(&text).await,
            Job::Keep(kept) => self.keep(&kept.0, &kept.1, now).await,
            Job::Result(kept, posting) => self.keep_result(&kept.0, &kept.1, posting, now).await,
            Job::Save(excerpt) => self.save(&excerpt, now).await,
            Job::Confirm => self.confirm().await,
            Job::Close => return self.close().await,
        };
        if let Err(fault) = done {
            // Its checksums stay: a write of the record that has failed may have gone through.
            self.log.take().into_iter().for_each(|log| self.backend.finish_log(&log.name));
            self.events.push(match fault {
                Fault::Failed(why) => Event::Gap(why),
                Fault::Elsewhere(page) => Event::Taken(page),
            });
        }
    }

    /// The last log is finished only once the record names the next, so a crash leaves one whole.
    async fn begin(&mut self, excerpt: &Excerpt, now: UnixTime) -> Result<()> {
        (self.is_open, self.lacks_log) = (true, false);
        let (metadata, text) = (&excerpt.metadata, excerpt.text(B::PIECES_HOLD_MAPS));
        let name = self.backend.begin_log(metadata, &text, now).await?;
        let (match_id, bytes) = (metadata.match_id(), text.len());
        let log = OpenLog { name: name.clone(), match_id, opening_bytes: bytes, bytes };
        let earlier = self.log.replace(log).map(|log| log.name).or_else(|| self.last_log());
        let kept = self.keep(&excerpt.header, metadata, now).await;
        earlier.into_iter().for_each(|earlier| self.end_log(&earlier));
        kept?;
        tracing::info!(room = %self.room, log = %name, "a log is begun");
        self.events.push(Event::Begun);
        Ok(())
    }

    async fn keep(&mut self, header: &Header, metadata: &Metadata, now: UnixTime) -> Result<()> {
        if !(self.policy.keeps_rooms && metadata.is_held) {
            return Ok(());
        }
        let mut record = self.draft()?;
        self.write_map(header).await?;
        let has_moved = record.current.as_ref().is_none_or(|current| current.metadata != *metadata);
        record.update(Some(header), metadata, now).is_saved &= !has_moved;
        self.note_log(&mut record);
        self.unstored.iter().for_each(|posting| record.add_posting(posting.clone()));
        self.commit(record).await?;
        if !self.unstored.is_empty() {
            self.events.push(Event::Unposted(std::mem::take(&mut self.unstored)));
        }
        Ok(())
    }

    /// With no log open the store lacks the result's ticks, so it waits for the next to begin.
    async fn keep_result(
        &mut self,
        header: &Header,
        metadata: &Metadata,
        posting: Posting,
        now: UnixTime,
    ) -> Result<()> {
        let mut waiting = Record {
            unposted: std::mem::take(&mut self.unstored),
            ..Record::new(self.room.clone())
        };
        waiting.add_posting(posting);
        self.unstored = waiting.unposted;
        match self.log {
            Some(_) => self.keep(header, metadata, now).await,
            None => {
                self.events.push(Event::LogWanted);
                Ok(())
            }
        }
    }

    fn report_unposted(&mut self) {
        let unposted = self.record.iter().map(|it| it.unposted.clone()).find(|it| !it.is_empty());
        self.events.extend(unposted.map(Event::Unposted));
    }

    async fn write_map(&mut self, header: &Header) -> Result<()> {
        let Some(map) = &header.content else { return Ok(()) };
        self.backend.write_map(map).await
    }

    /// Has the record name the open log, if that is of its current match.
    fn note_log(&self, record: &mut Record) {
        if let Some(log) = &self.log
            && let Some(current) = record.current_match_mut().filter(|it| it.id == log.match_id)
        {
            current.logs.retain(|name| !self.useless_logs.contains(name));
            current.add_log(log.name.clone());
            record.last_log = Some(log.name.clone());
        }
    }

    async fn append(&mut self, text: &[u8]) -> Result<()> {
        let Some(log) = &mut self.log else {
            self.events.extend(std::mem::take(&mut self.lacks_log).then_some(Event::LogWanted));
            return Ok(());
        };
        log.bytes += text.len();
        // From here on the log is ahead of the last save, and must not be removed as a spare copy.
        let current = self.record.as_ref().and_then(Record::current_match);
        if current.is_some_and(|it| it.is_saved && it.id == log.match_id) {
            let mut record = self.draft()?;
            record.current_match_mut().into_iter().for_each(|current| current.is_saved = false);
            self.commit(record).await?;
        }
        self.backend.append(text).await
    }

    async fn save(&mut self, excerpt: &Excerpt, now: UnixTime) -> Result<()> {
        let (mut record, metadata, text) =
            (self.draft()?, &excerpt.metadata, excerpt.text(B::PIECES_HOLD_MAPS));
        let save = Save {
            number: record.last_save + 1,
            at: now,
            tick: metadata.tick,
            played_ms: metadata.played_ms,
            bytes: text.len() as u64,
            sums: sums::of(&text, 0),
        };
        self.write_map(&excerpt.header).await?;
        self.backend.write_save(&save.name(), &text).await?;
        record.last_save = save.number;
        let current = record.update(Some(&excerpt.header), metadata, now);
        // A second save of one tick would only be a step that undoes nothing.
        current.saves.pop_if(|last| last.tick == save.tick);
        current.add_save(save);
        self.note_log(&mut record);
        self.commit(record).await
    }

    async fn confirm(&mut self) -> Result<()> {
        let has_match = self.record.as_ref().is_some_and(|record| record.current.is_some());
        match self.backend.confirm().await {
            Err(Fault::Failed(_)) if !has_match && self.log.is_none() => Ok(()),
            confirmed => confirmed,
        }
    }

    async fn close(&mut self) {
        if !self.unstored.is_empty() {
            tracing::error!(room = %self.room, "results could not be stored, and are posted from memory");
            self.events.push(Event::Unposted(std::mem::take(&mut self.unstored)));
        }
        self.finish_logs();
        self.release().await;
    }

    fn finish_logs(&mut self) {
        let last = self.log.take().map(|log| log.name).or_else(|| self.last_log());
        last.into_iter().for_each(|last| self.end_log(&last));
    }

    async fn release(&mut self) {
        (self.is_open, self.record) = (false, None);
        self.backend.release().await;
    }

    /// The current match's, which an earlier run of the relay may have left open.
    fn last_log(&self) -> Option<String> {
        self.record.as_ref()?.current_match()?.logs.last().cloned()
    }

    fn end_log(&mut self, name: &str) {
        if !self.damaged_logs.iter().any(|damaged| damaged == name) {
            self.backend.finish_log(name);
        }
        let piece = Piece::Log(name.to_owned());
        if self.record.as_ref().is_some_and(|record| !record.pieces().contains(&piece)) {
            self.backend.retire_log(name);
        }
    }

    /// A copy of the record to change, so that a failed write changes nothing here either.
    fn draft(&self) -> Result<Record> {
        self.record.clone().ok_or(Fault::Elsewhere(None))
    }

    /// Stores the record, and only then gives up the pieces that it no longer names.
    async fn commit(&mut self, record: Record) -> Result<()> {
        self.backend.write_record(&record).await?;
        let kept = record.pieces();
        let before = self.record.replace(record).map(|old| old.pieces()).unwrap_or_default();
        for piece in before.difference(&kept) {
            match piece {
                Piece::Log(name) => self.backend.retire_log(name),
                // One that stays behind is history, which goes when space is needed.
                Piece::Save(_) => _ = self.backend.remove(piece).await,
            }
        }
        Ok(())
    }
}
