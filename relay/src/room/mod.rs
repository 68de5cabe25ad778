//! One room: it orders commands into ticks, and keeps its clients on one state.

mod audience;
mod ballot;
mod chat;
mod checks;
mod clock;
mod crashes;
mod delay;
mod former_ids;
mod history;
mod holder;
mod joining;
mod leavers;
mod ledger;
mod map;
mod member;
mod messages;
mod moderation;
mod outbox;
mod requests;
mod results;
mod saving;
mod seats;
mod snapshots;
mod speed;
mod stored;
mod tail;
mod ticks;
mod uploads;
mod vote;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use bytes::Bytes;
use tickwire_protocol::wire::limits::SMALL_COMMAND_BYTES;
use tickwire_protocol::wire::{Lineage, Seal, TickCodec, ToClient, Visitor};
use tickwire_protocol::{Checkpoint, Header, Line, Time};
use tickwire_sim::{PlayerId, Roster, StateHash, Tick};

use crate::allowance::Allowance;
use crate::{ConnectionId, Limits, Output};
use audience::Audience;
use ballot::Ballot;
pub use ballot::Vouched;
use clock::Clock;
use delay::{Delay, Held};
use former_ids::FormerIds;
use history::History;
use ledger::Ledger;
use member::Member;
pub use outbox::{Item, Outbox};
pub use results::MatchResult;
use saving::Played;
pub use saving::{Excerpt, Metadata};
use seats::{News, Seats, locals};
use snapshots::{Base, Snapshots};
#[cfg(feature = "store")]
pub use stored::{CONTENT_START, SNAPSHOT_START};

pub use stored::Stored;
pub use tail::Tail;
use vote::Vote;

/// A room, as a state machine that is given its input and the time, and leaves its output to take.
pub struct Room {
    header: Header,
    lineage: Lineage,
    stream: Stream,
    /// The clock runs only while a client is connected.
    clock: Option<Clock>,
    /// What its ticks are counted from, if it shares a relay with other rooms.
    origin: Option<Time>,
    members: BTreeMap<PlayerId, Member>,
    former_ids: FormerIds,
    audience: Audience,
    arrivals: u64,
    is_held: bool,
    terms: Terms,
    next_referee_call: Time,
    next_referee_offer: Time,
    next_recovery: Time,
    /// It is `None` while every client keeps up.
    next_speed_review: Option<Time>,
    /// The messages that carry its map, once somebody has asked for it.
    map_parts: Vec<Bytes>,
    spectators_syncs: Allowance,
    /// Limits how often ids of version 1 can be claimed.
    claims: Allowance,
    players_chat: Allowance,
    spectators_chat: Allowance,
    delay: Option<Delay>,
    outputs: Outbox,
}

/// A room's settings, besides those in its header.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    /// What the room allows its clients.
    pub limits: Limits,
    /// Outvotes everybody, and needs no password.
    pub referee: Option<PlayerId>,
    /// What the room keeps of its password, if it has one.
    pub seal: Option<Seal>,
    /// Whether the driver carries out [`Output::Unzip`].
    pub defers_unzipping: bool,
    /// Whether it carries out [`Output::Keep`] and [`Output::Save`].
    pub is_stored: bool,
    /// Whether it can delay spectators. A peer cannot, since any other may have to go on with the room.
    pub can_delay: bool,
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
    votes: VecDeque<Vote>,
    /// The recent results, to judge reports that come late.
    settled: VecDeque<(Tick, StateHash)>,
    ledger: Ledger,
    ballots: BTreeMap<Tick, Ballot>,
    evidence: Vec<uploads::Evidence>,
    /// There is one while a client has crashed.
    trial: Option<crashes::Trial>,
    last_resort: Option<crashes::LastResort>,
    last_sync: Option<Tick>,
    sync_wanted: bool,
    /// Lets a room that is at its history limit close one sync tick.
    one_more_tick: bool,
    next_paused_tick: Time,
    played: Played,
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
            votes: VecDeque::new(),
            settled: VecDeque::new(),
            ledger: Ledger::default(),
            ballots: BTreeMap::new(),
            evidence: Vec::new(),
            trial: None,
            last_resort: None,
            last_sync: None,
            sync_wanted: false,
            one_more_tick: false,
            next_paused_tick: Time::ZERO,
            played: Played::default(),
        }
    }
}

impl Room {
    /// An empty room at tick 0, or at a saved state. `id` sets it apart from every other room
    /// that ever had its name.
    pub fn new(header: Header, id: u64, from: Option<Checkpoint>, terms: Terms) -> Self {
        let lineage = Lineage::new(id, header.epoch);
        Self::around(header.clone(), lineage.clone(), Tail::new(header, lineage, from), terms)
    }

    fn around(header: Header, lineage: Lineage, tail: Tail, terms: Terms) -> Self {
        let (members, outputs, next_referee_call, next_recovery, spectators_syncs, claims) =
            Default::default();
        let delay = (terms.can_delay && header.spectator_delay_ms > 0).then(Delay::new);
        let mut room = Self {
            header,
            lineage,
            stream: Stream::new(Base::new(0, None)),
            clock: None,
            origin: None,
            members,
            former_ids: FormerIds::default(),
            audience: Audience::default(),
            arrivals: 0,
            is_held: false,
            terms,
            next_referee_call,
            next_referee_offer: Time::ZERO,
            next_recovery,
            next_speed_review: None,
            map_parts: Vec::new(),
            spectators_syncs,
            claims,
            players_chat: Allowance::default(),
            spectators_chat: Allowance::default(),
            delay,
            outputs,
        };
        room.delay_branch(&tail);
        room.stream = tail.into_stream();
        room
    }

    /// The room's name, game and options.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Which history the room has, so that a client can tell whether it may resume.
    pub fn lineage(&self) -> &Lineage {
        &self.lineage
    }

    /// The last tick that it has closed.
    pub fn tick(&self) -> Tick {
        self.stream.tick
    }

    /// The players as of the last tick.
    pub fn roster(&self) -> &Roster {
        &self.stream.roster
    }

    /// How many are connected with no seat, but for the referee.
    #[cfg(feature = "server")]
    pub fn spectators(&self) -> usize {
        let mut others = self.seated_connections();
        others.extend(self.terms.referee);
        others.retain(|id| self.members.contains_key(id));
        self.members.len().saturating_sub(others.len())
    }

    /// See [`Terms::seal`].
    pub fn seal(&self) -> Option<Seal> {
        self.terms.seal
    }

    /// Who `visitor` is in this room.
    pub fn id_of(&self, visitor: &Visitor) -> PlayerId {
        let account = visitor.claims().map(|claims| claims.account.player_id());
        account.unwrap_or_else(|| self.former_ids.id_of(visitor.id))
    }

    /// Whether `id` has a seat or a connection, or is the referee.
    pub fn knows(&self, id: PlayerId) -> bool {
        self.members.contains_key(&id) || self.terms.referee == Some(id) || self.is_seated(id)
    }

    /// Whether any player on the connection of `id` has a seat.
    pub fn is_seated(&self, id: PlayerId) -> bool {
        self.roster().players().iter().any(|player| id.local_number(player.id).is_some())
    }

    /// The member on whose connection `player` is, and the player's number there.
    fn member_of(&self, player: PlayerId) -> Option<(PlayerId, u8)> {
        locals(player).zip(0..).find(|(id, _)| self.members.contains_key(id))
    }

    /// Each connection that has a seat, longest seated first. It has one vote, however many it has.
    fn seated_connections(&self) -> Vec<PlayerId> {
        let mut seen = BTreeSet::new();
        let players = self.roster().players().iter().map(|player| player.id);
        let firsts = players.filter(|player| seen.insert(locals(*player).min()));
        firsts.map(|player| self.member_of(player).map_or(player, |(id, _)| id)).collect()
    }

    /// Takes all that the room has asked its driver to do.
    pub fn take_outputs(&mut self) -> impl Iterator<Item = Output> + use<> {
        std::mem::take(&mut self.outputs).into_outputs()
    }

    pub(crate) fn connections(&self) -> &[ConnectionId] {
        self.audience.connections()
    }

    /// Sets the time from which ticks are counted. It takes effect when the clock next starts.
    pub(crate) fn count_ticks_from(&mut self, origin: Time) {
        self.origin = Some(origin);
    }

    fn new_clock(&self, now: Time) -> Clock {
        Clock::start(&self.header, self.origin.unwrap_or(now), now)
    }

    /// Swaps the room's output queue with the caller's, so that all rooms can share one buffer.
    pub(crate) fn swap_outputs(&mut self, empty: &mut Outbox) {
        std::mem::swap(&mut self.outputs, empty);
    }

    /// When [`handle_timeout`](Self::handle_timeout) is next due. `None` means that it is idle.
    pub fn poll_timeout(&self) -> Option<Time> {
        match &self.clock {
            Some(clock) => Some(clock.next_beat()),
            None => {
                let ballot = self.stream.ballots.values().next().map(|ballot| ballot.deadline);
                let delay = self.delay.as_ref().and_then(Delay::next_due);
                [self.stream.seats.next_change(&self.header), ballot, delay]
                    .into_iter()
                    .flatten()
                    .min()
            }
        }
    }

    /// Whether nobody has come since it was opened, so that its players are only those of a log.
    pub(crate) fn awaits_first_visitor(&self) -> bool {
        self.arrivals == 0
    }

    /// Whether it has a state besides tick 0, which clients make for themselves.
    pub(crate) fn has_snapshot(&self) -> bool {
        self.stream.snapshots.latest().checkpoint.is_some()
    }

    /// The memory that its snapshots, its history, its map, its delay and any large commands take.
    pub(crate) fn held_bytes(&self) -> usize {
        let Stream { snapshots, history, seats, .. } = &self.stream;
        let has_large_commands = self.header.command_bytes > SMALL_COMMAND_BYTES;
        let queued_bytes = if has_large_commands { seats.held_bytes() } else { 0 };
        let others = self.map_bytes() + self.delay.as_ref().map_or(0, Delay::held_bytes);
        snapshots.held_bytes() + history.held_bytes() + queued_bytes + others
    }

    /// What has arrived of each upload.
    pub(crate) fn uploads(&self) -> impl Iterator<Item = (ConnectionId, usize)> {
        let upload = |it: &Member| Some((it.connection, it.upload.as_ref()?.held_bytes()));
        self.members.values().filter_map(upload)
    }

    fn send(&mut self, to: PlayerId, message: &ToClient) {
        self.outputs.extend(
            self.members.get(&to).map(|member| Output::message(member.connection, message)),
        );
    }

    fn tell(&mut self, player: PlayerId, news: News) {
        let Some((id, local)) = self.member_of(player) else { return };
        self.send(
            id,
            &match news {
                News::Seating(seating) => ToClient::Seating(local, seating),
                News::Ordered(number) => ToClient::Ordered(local, number),
                News::Throttled => ToClient::Throttled,
            },
        );
    }

    /// Sends a message of the stream to everybody, now and as they catch up.
    fn broadcast(&mut self, message: &ToClient) {
        let bytes = message.encode();
        self.stream.history.push(self.stream.tick, &bytes);
        self.send_to_all(bytes);
    }

    /// Delayed spectators get it when their time comes.
    fn send_to_all(&mut self, message: Bytes) {
        if self.delay.is_none() {
            return self.outputs.broadcast(self.audience.connections(), message);
        }
        self.outputs.broadcast(&self.connections_where(false), message.clone());
        self.hold_back(|| Held::Message(message));
    }

    /// Whoever continues the room must know of its empty ticks too.
    fn write_quiet(&mut self) {
        if std::mem::replace(&mut self.stream.written, self.stream.tick) < self.stream.tick {
            self.write(Line::Quiet(self.stream.tick));
        }
    }

    fn write(&mut self, line: Line) {
        self.hold_back(|| Held::Line(line.clone()));
        self.record(line);
    }

    /// The same for a line of a branch, which delayed readers get from that.
    fn record(&mut self, line: Line) {
        self.outputs.push_back(Output::Line(self.header.room.clone(), line));
    }
}
