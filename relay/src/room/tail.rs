//! The end of a room's stream as a reader keeps it, and a room that goes on from there.

use std::collections::VecDeque;

use bytes::Bytes;
use tickwire_protocol::wire::{Lineage, Position, TickCodec, ToClient};
use tickwire_protocol::{Checkpoint, Content, Header, Line, Time};
use tickwire_sim::{Invalid, Plain, Roster, Tick};

use super::leavers::Leavers;
use super::{Base, History, Ledger, Room, Seats, Stream, Terms};
use crate::limits::{MAX_HISTORY_BYTES, RESUME_TIME};

/// A state, and every message of the stream since. It is all that continuing a room takes.
#[derive(Clone)]
pub struct Tail {
    header: Header,
    lineage: Lineage,
    /// `None` is tick 0.
    base: Option<Checkpoint>,
    history: History,
    codec: TickCodec,
    tick: Tick,
    roster: Roster,
    pub(super) leavers: Leavers,
    pub(super) ledger: Ledger,
    /// The sync ticks after the base.
    syncs: VecDeque<Tick>,
    settled: Tick,
    /// The tick of the latest result in `history`, or else that of the first base.
    result: Tick,
}

impl Tail {
    /// A stream that starts at tick 0, or at a snapshot.
    pub fn new(header: Header, lineage: Lineage, base: Option<Checkpoint>) -> Self {
        let tick = base.as_ref().map_or(0, |base| base.tick);
        let roster = base.as_ref().map(|base| base.roster.clone()).unwrap_or_default();
        let (history, (codec, leavers, syncs)) =
            (History::starting_after(tick), Default::default());
        let (ledger, settled, result) = (Ledger::default(), tick, tick);
        Self {
            header,
            lineage,
            base,
            history,
            codec,
            tick,
            roster,
            leavers,
            ledger,
            syncs,
            settled,
            result,
        }
    }

    /// The header of the stream's room.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Takes the options that change no state from `options`.
    pub(crate) fn set_options(&mut self, options: &Header) {
        let Header { rate, check_every, grace_ms, slack_ms, .. } = *options;
        // The ticks since the snapshot must come out as they did, so the game keeps its rate.
        self.header.change_rate(rate);
        self.header.command_bytes = options.command_bytes;
        (self.header.unlisted, self.header.spectator_delay_ms) =
            (options.unlisted, options.spectator_delay_ms);
        self.fill_map(options.content.as_ref());
        (self.header.slack_ms, self.header.check_every, self.header.grace_ms) =
            (slack_ms, check_every, grace_ms);
    }

    /// See [`Header::fill_map`].
    pub fn fill_map(&mut self, map: Option<&Content>) {
        self.header.fill_map(map);
    }

    pub(super) fn lineage(&self) -> &Lineage {
        &self.lineage
    }

    pub(super) fn base(&self) -> Option<&Checkpoint> {
        self.base.as_ref()
    }

    pub(super) fn history(&self) -> &History {
        &self.history
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.history.held_bytes() + self.base().map_or(0, |base| base.snapshot.as_bytes().len())
    }

    pub(super) fn lines(&self) -> Vec<Line> {
        self.history.lines(&self.header, self.base.as_ref())
    }

    /// The players where it ends.
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    /// Where it ends.
    pub fn position(&self) -> Position {
        self.lineage.at(self.tick)
    }

    /// The messages that follow are from a room that has resumed this stream.
    pub fn follow(&mut self, mut header: Header, lineage: Lineage) {
        header.fill_map(self.header.content.as_ref());
        (self.header, self.lineage) = (header, lineage);
    }

    /// Takes the next message from the room, and keeps it if it is part of the stream.
    pub fn push(&mut self, message: &ToClient, bytes: &Bytes) -> Result<(), Invalid> {
        self.push_unbounded(message, bytes)?;
        if self.history.bytes_after(self.base_tick()) > 2 * MAX_HISTORY_BYTES {
            return Err(Invalid::new("the stream has gone on for too long without a snapshot"));
        }
        Ok(())
    }

    pub(super) fn push_unbounded(
        &mut self,
        message: &ToClient,
        bytes: &Bytes,
    ) -> Result<(), Invalid> {
        let is_news = |tick: &Tick| (self.settled + 1..=self.tick).contains(tick);
        match message {
            ToClient::Tick(bytes) => self.push_tick(bytes)?,
            ToClient::Settled(tick, _) if is_news(tick) => self.settled = *tick,
            ToClient::Dispute(tick, _) if is_news(tick) => {}
            ToClient::Result(tick, outcome) if (self.result + 1..=self.tick).contains(tick) => {
                self.ledger.settle(*tick, Plain::from_bytes(outcome)?);
                self.result = *tick;
            }
            _ => return Ok(()),
        }
        self.history.push(self.tick, bytes);
        Ok(())
    }

    fn push_tick(&mut self, bytes: &[u8]) -> Result<(), Invalid> {
        let events = self.codec.decode(bytes)?;
        self.ledger.follow(self.tick + 1, &events.events, &self.roster);
        self.leavers.follow(&mut self.roster, &events)?;
        self.tick += 1;
        self.syncs.extend(events.sync.then_some(self.tick));
        Ok(())
    }

    /// Takes a later state to start from, if the room has settled on it.
    pub fn rebase(&mut self, checkpoint: &Checkpoint) {
        let Checkpoint { tick, hash, .. } = *checkpoint;
        let settled = ToClient::Settled(tick, hash).encode();
        if !self.syncs.contains(&tick) || !self.history.after(tick).any(|kept| kept == settled) {
            return;
        }
        self.base = Some(checkpoint.clone());
        self.syncs.retain(|sync| *sync > tick);
        let resumable = self.tick.saturating_sub(self.header.ticks_in(RESUME_TIME));
        self.history.forget_old(tick, resumable, MAX_HISTORY_BYTES);
    }

    pub(super) fn into_stream(self) -> Stream {
        Stream {
            tick: self.tick,
            written: self.tick,
            roster: self.roster,
            seats: Seats::remembering(self.leavers),
            ledger: self.ledger,
            codec: self.codec,
            history: self.history,
            sync_wanted: !self.syncs.is_empty(),
            ..Stream::new(Base::new(0, self.base))
        }
    }

    pub(crate) fn base_tick(&self) -> Tick {
        self.base.as_ref().map_or(0, |base| base.tick)
    }
}

impl Room {
    /// Continues a stream under the next epoch. Its players get their seats back as they return,
    /// and those whose position is on it need no snapshot. See [`Branch`] for `tag`.
    ///
    /// [`Branch`]: tickwire_protocol::wire::Branch
    pub fn resume(tail: Tail, tag: u32, terms: Terms) -> Self {
        let (mut header, mut lineage) = (tail.header.clone(), tail.lineage.clone());
        lineage.fork(tail.tick, tag);
        header.epoch = lineage.branch.epoch;
        Self::around(header, lineage, tail, terms)
    }

    /// Goes on with `tail`, which is the room's own stream only up to `sound`. It has no clients.
    pub(super) fn branch_after_crash(&mut self, tail: Tail, sound: Tick, now: Time) {
        // Two groups of peers that are cut off from each other may both go back. The tag keeps
        // their branches distinct.
        self.lineage.fork(sound, tail.tick as u32);
        self.header.epoch = self.lineage.branch.epoch;
        self.lineage.crash_epoch = Some(self.header.epoch);
        self.delay_branch(&tail);
        let played = std::mem::take(&mut self.stream.played);
        self.stream = Stream { played, ..tail.into_stream() };
        self.wake(now);
        self.clock = None;
        self.doubt_save();
        // The stream's readers have the map already.
        let lines = self.excerpt().lines.into_iter();
        lines.filter(|line| !matches!(line, Line::Content(_))).for_each(|line| self.record(line));
    }
}
