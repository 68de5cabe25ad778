//! One room: it orders commands into ticks, and keeps its clients on one state.

mod checks;
mod clock;
mod history;
mod joining;
mod leavers;
mod member;
mod messages;
mod poll;
mod seats;
mod snapshots;
mod stored;
mod tail;
mod uploads;

use std::collections::{BTreeMap, VecDeque};

use tickwire_protocol::wire::{Lane, Lineage, Proof, Seal, TickCodec, ToClient};
use tickwire_protocol::{Checkpoint, Header, Line, Time};
use tickwire_sim::{Event, PlayerId, Roster, StateHash, Tick, TickEvents};

use crate::limits::{
    MAX_HISTORY_TIME, PAUSED_TICK_AT_MOST_EVERY, QUIET_LINE_EVERY, RESUME_TIME, SYNC_AFTER_SHARE,
    SYNC_AT_MOST_EVERY, SYNC_EVERY,
};
use crate::{Cause, Count, Limits, Output};
use clock::Clock;
use history::History;
use member::Member;
use poll::Poll;
use seats::Seats;
use snapshots::{Base, Snapshots};
pub use stored::{Card, Stored};
pub use tail::Tail;

/// A room, as a state machine that is given its input and the time, and leaves its output to take.
pub struct Room {
    header: Header,
    lineage: Lineage,
    stream: Stream,
    /// Runs while anybody is connected.
    clock: Option<Clock>,
    members: BTreeMap<PlayerId, Member>,
    arrivals: u64,
    terms: Terms,
    next_referee_call: Time,
    outputs: VecDeque<Output>,
}

/// What a room is run under, besides its header.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    pub limits: Limits,
    /// Outvotes everybody, and needs no password.
    pub referee: Option<PlayerId>,
    pub seal: Option<Seal>,
    /// Whether the driver carries out [`Output::Unzip`].
    pub defers_unzipping: bool,
}

/// Everything that belongs to one epoch.
struct Stream {
    tick: Tick,
    /// The last tick that a line has named.
    written: Tick,
    roster: Roster,
    seats: Seats,
    codec: TickCodec,
    history: History,
    snapshots: Snapshots,
    polls: VecDeque<Poll>,
    /// The recent results, to judge reports that come late.
    settled: VecDeque<(Tick, StateHash)>,
    evidence: Vec<uploads::Evidence>,
    last_sync: Option<Tick>,
    sync_wanted: bool,
    /// Lets a room that is at its history limit close one sync tick.
    one_more_tick: bool,
    next_paused_tick: Time,
}

impl Stream {
    fn new(base: Base) -> Self {
        let tick = base.tick();
        Self {
            tick,
            written: tick,
            roster: Roster::default(),
            seats: Seats::default(),
            codec: TickCodec::default(),
            history: History::starting_after(tick),
            snapshots: Snapshots::new(base),
            polls: VecDeque::new(),
            settled: VecDeque::new(),
            evidence: Vec::new(),
            last_sync: None,
            sync_wanted: false,
            one_more_tick: false,
            next_paused_tick: Time::ZERO,
        }
    }
}

impl Room {
    /// An empty room at tick 0, or at a saved state. `id` sets it apart from every other room
    /// that ever had its name.
    pub fn new(header: Header, id: u64, from: Option<Checkpoint>, terms: Terms) -> Self {
        let roster = from.as_ref().map(|checkpoint| checkpoint.roster.clone()).unwrap_or_default();
        let stream = Stream { roster, ..Stream::new(Base::new(0, from)) };
        let lineage = Lineage::new(id, header.epoch);
        Self::around(header, lineage, stream, terms)
    }

    fn around(header: Header, lineage: Lineage, stream: Stream, terms: Terms) -> Self {
        let (members, outputs, next_referee_call) = Default::default();
        Self {
            header,
            lineage,
            stream,
            clock: None,
            members,
            arrivals: 0,
            terms,
            next_referee_call,
            outputs,
        }
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn lineage(&self) -> &Lineage {
        &self.lineage
    }

    /// The last tick that it has closed.
    pub fn tick(&self) -> Tick {
        self.stream.tick
    }

    pub fn roster(&self) -> &Roster {
        &self.stream.roster
    }

    /// How many are connected with no seat, but for the referee.
    #[cfg(feature = "server")]
    pub fn spectators(&self) -> usize {
        let others =
            self.roster().players().iter().map(|player| player.id).chain(self.terms.referee);
        self.members.len().saturating_sub(others.filter(|id| self.members.contains_key(id)).count())
    }

    pub fn seal(&self) -> Option<Seal> {
        self.terms.seal
    }

    /// Whether `proof` is the room's password, or it has none.
    pub fn opens_to(&self, proof: Option<Proof>) -> bool {
        self.terms.seal.is_none_or(|seal| seal.opens_to(proof))
    }

    /// Whether `id` has a seat or a connection, or is the referee.
    pub fn knows(&self, id: PlayerId) -> bool {
        self.members.contains_key(&id)
            || self.terms.referee == Some(id)
            || self.roster().players().iter().any(|player| player.id == id)
    }

    pub fn take_outputs(&mut self) -> VecDeque<Output> {
        std::mem::take(&mut self.outputs)
    }

    /// When [`handle_timeout`](Self::handle_timeout) is next due. `None` means that it is idle.
    pub fn poll_timeout(&self) -> Option<Time> {
        match &self.clock {
            Some(clock) => Some(clock.next_beat(&self.header)),
            None => self.stream.seats.next_change(&self.header),
        }
    }

    pub fn handle_timeout(&mut self, now: Time) {
        if self.clock.is_none() && self.poll_timeout().is_some_and(|due| now >= due) {
            self.close_tick(now);
        }
        while let Some(late) = self.clock.as_mut().and_then(|clock| clock.beat(&self.header, now)) {
            let tick = self.stream.tick;
            self.answer_pings();
            self.notice_silence(now);
            self.settle_polls(now);
            self.tend_repairs(now);
            self.tend_referee(now);
            if self.history_fill() >= 2 {
                self.start_afresh("no client has supplied a snapshot", now);
            } else if self.history_fill() == 0 || self.take_one_more_tick(now) {
                self.close_tick_unless_paused(now);
            }
            self.outputs
                .extend((self.stream.tick > tick).then_some(Output::Count(Count::Tick(late))));
        }
    }

    /// The stream from the latest snapshot up to now, which plays on its own.
    pub fn lines_so_far(&self) -> Vec<Line> {
        self.stream.history.lines(&self.header, self.stream.snapshots.latest().checkpoint.as_ref())
    }

    /// At its history limit a room tries another sync when a client has just caught up, or when
    /// the last has come to nothing and somebody is there to ask.
    fn take_one_more_tick(&mut self, now: Time) -> bool {
        let stream = &mut self.stream;
        let came_to_nothing = stream.polls.is_empty() && !stream.snapshots.is_waiting();
        let is_free = |member: &Member| member.may_vote(now) && member.upload.is_none();
        std::mem::take(&mut stream.one_more_tick)
            || (came_to_nothing && self.members.values().any(is_free))
    }

    fn close_tick_unless_paused(&mut self, now: Time) {
        let stream = &mut self.stream;
        let refusals = stream.seats.turn_away(&self.header, stream.roster.locked);
        let change = stream.seats.next_change(&self.header);
        if !stream.roster.paused || stream.seats.is_resuming() {
            self.close_tick(now);
        } else if change.is_some_and(|due| now >= due.max(stream.next_paused_tick)) {
            stream.next_paused_tick = now + PAUSED_TICK_AT_MOST_EVERY;
            self.close_tick(now);
        }
        refusals.into_iter().for_each(|(id, seating)| self.send(id, &ToClient::Seating(seating)));
    }

    fn close_tick(&mut self, now: Time) {
        let tick = self.stream.tick + 1;
        let earned_bytes =
            self.terms.limits.command_bytes_per_second / usize::from(self.header.rate);
        let (events, news) = self.stream.seats.close_tick(
            &self.header,
            &self.stream.roster,
            tick,
            earned_bytes,
            now,
        );
        for event in &events {
            let applied = self.stream.roster.apply(event);
            debug_assert!(applied, "the seats and the roster disagree about {event:?}");
            self.stream.sync_wanted |= matches!(event, Event::Join { .. });
        }
        let events = TickEvents { events, sync: self.take_sync(tick) };
        self.stream.tick = tick;

        let message = ToClient::Tick(self.stream.codec.encode(&events));
        self.broadcast(&message);
        if let Some(line) = Line::for_tick(&self.header, tick, &events) {
            self.stream.written = tick;
            self.write(line);
        } else if tick - self.stream.written >= self.header.ticks_in(QUIET_LINE_EVERY) {
            self.write_quiet();
        }
        for (id, seating) in news {
            self.send(id, &ToClient::Seating(seating));
        }
        if !self.members.is_empty() && (events.sync || self.header.is_check(tick)) {
            self.open_poll(events.sync, now);
        }
        self.forget_old_history();
    }

    /// Whether `tick` is a sync tick.
    fn take_sync(&mut self, tick: Tick) -> bool {
        let stream = &mut self.stream;
        let last = stream.last_sync.unwrap_or(stream.snapshots.latest().tick());
        let allowed =
            stream.last_sync.is_none() || tick - last >= self.header.ticks_in(SYNC_AT_MOST_EVERY);
        let wanted = stream.sync_wanted
            || tick - last >= self.header.ticks_in(SYNC_EVERY)
            || stream.history.bytes_after(last)
                >= self.terms.limits.history_bytes / SYNC_AFTER_SHARE;
        let sync = (allowed && wanted) || self.history_fill() > 0;
        if sync {
            self.stream.last_sync = Some(tick);
            self.stream.sync_wanted = false;
        }
        sync
    }

    /// How many times over the history since the latest snapshot has reached its limit.
    fn history_fill(&self) -> u64 {
        let base = self.stream.snapshots.latest().tick();
        let by_bytes = self.stream.history.bytes_after(base) / self.terms.limits.history_bytes;
        let by_time = (self.stream.tick - base) / self.header.ticks_in(MAX_HISTORY_TIME);
        by_time.max(by_bytes as u64)
    }

    fn forget_old_history(&mut self) {
        let stream = &mut self.stream;
        let resumable = stream.tick.saturating_sub(self.header.ticks_in(RESUME_TIME));
        stream.history.forget_old(
            stream.snapshots.oldest().tick(),
            resumable,
            self.terms.limits.history_bytes,
        );
        while stream.settled.pop_front_if(|(tick, _)| *tick < resumable).is_some() {}
    }

    fn notice_silence(&mut self, now: Time) {
        let mut gone = Vec::new();
        for (&id, member) in self.members.iter().filter(|(_, member)| member.is_silent(now)) {
            self.stream.seats.mark_absent(id, now);
            if now - member.heard >= self.terms.limits.silence_time {
                gone.push(id);
            }
        }
        for id in gone {
            self.turn_out(id, Cause::Stalled.because("nothing was heard from this client"), now);
        }
    }

    fn send(&mut self, to: PlayerId, message: &ToClient) {
        self.outputs.extend(
            self.members.get(&to).map(|member| Output::message(member.connection, message)),
        );
    }

    /// Sends a message of the stream to everybody, now and as they catch up.
    fn broadcast(&mut self, message: &ToClient) {
        let bytes = message.encode();
        let send = |member: &Member| Output::Send(member.connection, Lane::Live, bytes.clone());
        self.outputs.extend(self.members.values().map(send));
        self.stream.history.push(self.stream.tick, matches!(message, ToClient::Tick(_)), bytes);
    }

    /// Whoever continues the room must know of its empty ticks too.
    fn write_quiet(&mut self) {
        if std::mem::replace(&mut self.stream.written, self.stream.tick) < self.stream.tick {
            self.write(Line::Quiet(self.stream.tick));
        }
    }

    fn write(&mut self, line: Line) {
        self.outputs.push_back(Output::Line(self.header.room.clone(), line));
    }
}
