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
mod tail;
mod uploads;

use std::collections::{BTreeMap, VecDeque};

use tickwire_protocol::wire::{Lane, Lineage, TickCodec, ToClient};
use tickwire_protocol::{Checkpoint, Header, Line, Time};
use tickwire_sim::{Event, PlayerId, Roster, StateHash, Tick, TickEvents};

use crate::Output;
use crate::limits::{
    MAX_HISTORY_BYTES, MAX_HISTORY_TIME, PAUSED_TICK_AT_MOST_EVERY, RESUME_TIME,
    SILENCE_UNTIL_CLOSED, SYNC_AFTER_BYTES, SYNC_AT_MOST_EVERY, SYNC_EVERY,
};
use clock::Clock;
use history::History;
use member::Member;
use poll::Poll;
use seats::Seats;
use snapshots::{Base, Snapshots};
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
    referee: Option<PlayerId>,
    next_referee_call: Time,
    outputs: VecDeque<Output>,
}

/// Everything that belongs to one epoch.
struct Stream {
    tick: Tick,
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
    pub fn new(
        header: Header,
        id: u64,
        from: Option<Checkpoint>,
        referee: Option<PlayerId>,
    ) -> Self {
        let roster = from.as_ref().map(|checkpoint| checkpoint.roster.clone()).unwrap_or_default();
        let stream = Stream { roster, ..Stream::new(Base::new(0, from)) };
        let lineage = Lineage::new(id, header.epoch);
        Self::around(header, lineage, stream, referee)
    }

    fn around(header: Header, lineage: Lineage, stream: Stream, referee: Option<PlayerId>) -> Self {
        let (members, outputs, next_referee_call) = Default::default();
        Self {
            header,
            lineage,
            stream,
            clock: None,
            members,
            arrivals: 0,
            referee,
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
        let others = self.roster().players().iter().map(|player| player.id).chain(self.referee);
        self.members.len().saturating_sub(others.filter(|id| self.members.contains_key(id)).count())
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
        while self.clock.as_mut().is_some_and(|clock| clock.beat(&self.header, now)) {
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
        let (events, news) =
            self.stream.seats.close_tick(&self.header, &self.stream.roster, tick, now);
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
            self.write(line);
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
            || stream.history.bytes_after(last) >= SYNC_AFTER_BYTES;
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
        let by_bytes = self.stream.history.bytes_after(base) / MAX_HISTORY_BYTES;
        let by_time = (self.stream.tick - base) / self.header.ticks_in(MAX_HISTORY_TIME);
        by_time.max(by_bytes as u64)
    }

    fn forget_old_history(&mut self) {
        let stream = &mut self.stream;
        let resumable = stream.tick.saturating_sub(self.header.ticks_in(RESUME_TIME));
        stream.history.forget_old(stream.snapshots.oldest().tick(), resumable);
        while stream.settled.pop_front_if(|(tick, _)| *tick < resumable).is_some() {}
    }

    fn notice_silence(&mut self, now: Time) {
        let mut gone = Vec::new();
        for (&id, member) in self.members.iter().filter(|(_, member)| member.is_silent(now)) {
            self.stream.seats.mark_absent(id, now);
            if now - member.heard >= SILENCE_UNTIL_CLOSED {
                gone.push(id);
            }
        }
        for id in gone {
            self.dismiss(id, &ToClient::Closing("nothing was heard from this client".into()), now);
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

    fn write(&mut self, line: Line) {
        self.outputs.push_back(Output::Line(self.header.room.clone(), line));
    }
}
