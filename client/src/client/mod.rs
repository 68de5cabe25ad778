//! The client as its user sees it. `receive` takes the relay's messages and `update` runs ticks.

mod checks;
mod loading;
mod receive;
mod room;
mod update;
mod welcome;

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::wire::{Lane, Lateness, ToRelay};
use tickwire_protocol::{Desync, Header, Line, Time};
use tickwire_sim::{Game, Invalid, Name, Order, Plain, Seat, Simulation, StateHash, Tick};

use self::room::{Phase, Room};
use crate::clock::Moment;
use crate::confirmed::Confirmed;
use crate::effects::Effects;
use crate::inbox::Inbox;
use crate::outbox::{Outbox, Wish};
use crate::prediction::Prediction;
use crate::recording::Recording;
use crate::relays::Relays;
use crate::session::Session;
use crate::{Between, Failure, Notice, Options, Refusal, Sight, Stats, Status, uncollected};

/// How far past the last tick received a client predicts. Beyond it the status is `Waiting`.
const HORIZON: Duration = Duration::from_secs(1);

/// One player's or spectator's end of a room.
///
/// It owns no socket, thread or clock: a driver carries out its [`Transmit`]s, hands it what
/// arrives, and calls [`update`](Client::update) every frame. Joining late, prediction,
/// reconnecting and repair all happen inside.
///
/// A `Connection` is such a driver, so its user leaves `poll_transmit` and `handle_*` alone.
pub struct Client<G: Game> {
    options: Options,
    session: Session,
    relays: Relays,
    /// Tick 0 of the room, which holds its assets.
    origin: Simulation<G>,
    room: Option<Room>,
    download: loading::Download,
    inbox: Inbox,
    outbox: Outbox,
    confirmed: Option<Confirmed<G>>,
    prediction: Option<(Prediction<G>, Moment)>,
    recording: Option<Recording>,
    /// Set once there is nothing more to do.
    ended: Option<Status>,
    quitting: bool,
    /// Whether the room that last welcomed it was one that its game cannot play in.
    unfit: bool,
    wants_lateness: bool,
    updated: Time,
    stats: Stats,
    transmits: VecDeque<Transmit>,
    notices: VecDeque<Notice>,
    hashes: VecDeque<(Tick, StateHash)>,
    /// The latest sync that the room has settled, until its state is collected.
    settled_sync: Option<(Tick, StateHash)>,
    effects: Effects<G::Effect>,
    /// A report, and until when it waits for the room's state.
    desync: Option<(Desync, Time)>,
}

/// What a client asks of its driver.
#[derive(Debug)]
#[non_exhaustive]
pub enum Transmit {
    /// Drop any link, with whatever is under way on it, and open a new one: to the relay, or
    /// [`elsewhere`](Client::elsewhere).
    Dial,
    /// Send this once the link is open, reliably and in order within its lane.
    Message(Lane, Bytes),
    /// Drop the link for good.
    HangUp,
}

impl<G: Game> Client<G> {
    /// A client that is about to dial. It fails if the game refuses the settings.
    pub fn new(mut options: Options, now: Time) -> Result<Self, Invalid> {
        let header = &options.header;
        header.validate()?;
        if (header.game.as_str(), header.rules) != (G::NAME, G::RULES) {
            return Err(Invalid::new(format_args!("the header is not one of {}", G::NAME)));
        }
        let origin = Simulation::new(&header.settings, header.seed)?;
        if options.from.is_none() {
            options.header.assets = Some(origin.assets_hash()?);
        }
        Ok(Self {
            origin,
            recording: options.record.then(Recording::default),
            session: Session::new(options.connect_time, now),
            relays: Relays::default(),
            options,
            room: None,
            download: loading::Download::default(),
            inbox: Inbox::default(),
            outbox: Outbox::default(),
            confirmed: None,
            prediction: None,
            ended: None,
            quitting: false,
            unfit: false,
            wants_lateness: false,
            updated: now,
            stats: Stats::default(),
            transmits: VecDeque::new(),
            notices: VecDeque::new(),
            hashes: VecDeque::new(),
            settled_sync: None,
            effects: Effects::default(),
            desync: None,
        })
    }

    /// Asks for a seat as soon as the client has caught up, and again whenever the seat is lost.
    /// The answer is [`Notice::Seated`], [`Notice::RoomFull`], [`Notice::Locked`] or
    /// [`Notice::Kicked`].
    pub fn sit(&mut self, name: Name) {
        self.outbox.wish = Wish::Sit(name);
    }

    /// Gives up the seat and goes on watching.
    pub fn stand(&mut self) {
        self.outbox.wish = Wish::Stand;
    }

    /// Says goodbye, which frees the seat at once. The status is `Left` when the relay has heard.
    pub fn quit(&mut self) {
        self.stand();
        self.flush_outbox();
        if !self.session.is_up() {
            self.end(Status::Left);
        } else if !std::mem::replace(&mut self.quitting, true) {
            self.transmit(&ToRelay::Goodbye);
        }
    }

    /// Sends a command. Once accepted it runs exactly once on every client, in order, across
    /// reconnections too, unless the seat is lost first: see [`Notice::CommandsRefused`].
    pub fn send(&mut self, command: &G::Command) -> Result<(), Refusal> {
        if self.ended.is_some() {
            return Err(Refusal::NotSeated);
        }
        let command = Plain::encode(command).map_err(Refusal::NotPlain)?;
        self.outbox.push(command, self.command_tick())?;
        self.stats.commands_sent += 1;
        Ok(())
    }

    /// Locks the seats, pauses or kicks. What comes of it shows in the stream.
    pub fn order(&mut self, order: Order) -> Result<(), Refusal> {
        let owner = self.inbox.roster().players().first().map(|player| player.seat);
        let owns = owner.is_some()
            && owner == self.seat()
            && self.header().is_some_and(|header| header.has_owner);
        if !owns || !self.session.is_up() {
            return Err(Refusal::NotOwner);
        }
        self.flush_outbox();
        self.transmit(&ToRelay::Order(order));
        Ok(())
    }

    /// Asks the room for a sync: every client reloads its state from a full snapshot.
    pub fn request_sync(&mut self) {
        if self.session.is_up() {
            self.transmit(&ToRelay::Sync);
        }
    }

    /// How the client stands with its room.
    pub fn status(&self) -> Status {
        if let Some(ended) = &self.ended {
            return ended.clone();
        }
        let Some(room) = self.room.as_ref().filter(|_| self.session.is_up()) else {
            return if self.session.was_up() { Status::Reconnecting } else { Status::Connecting };
        };
        match room.phase {
            Phase::Loading(_) => Status::CatchingUp { done: 0, total: 1 },
            Phase::CatchingUp { from, to } => {
                let total = to.max(self.inbox.head()).saturating_sub(from).max(1);
                Status::CatchingUp { done: self.tick().saturating_sub(from), total }
            }
            Phase::Live if self.inbox.roster().paused => Status::Paused,
            Phase::Live => {
                let starved =
                    self.updated - room.last_tick_arrived > HORIZON + room.header.duration_of(1);
                let horizon = self.inbox.head() + room.header.ticks_in(HORIZON);
                let capped =
                    self.prediction.as_ref().is_some_and(|(_, wanted)| wanted.tick > horizon);
                if starved || capped { Status::Waiting } else { Status::Live }
            }
        }
    }

    /// The room as it really is, once the relay has answered.
    pub fn header(&self) -> Option<&Header> {
        self.room.as_ref().map(|room| &room.header)
    }

    /// The player's seat, once the confirmed state has them in it.
    pub fn seat(&self) -> Option<Seat> {
        let (seat, since) = self.outbox.held()?;
        (self.confirmed()?.tick() >= since).then_some(seat)
    }

    /// Whether a seat has been asked for and is not yet held.
    pub fn is_sitting_down(&self) -> bool {
        matches!(self.outbox.wish, Wish::Sit(_)) && self.seat().is_none()
    }

    /// How many commands have been accepted and not yet seen to run.
    pub fn pending_commands(&self) -> usize {
        self.outbox.pending().len()
    }

    /// The state that every client agrees on.
    pub fn confirmed(&self) -> Option<&Simulation<G>> {
        self.confirmed.as_ref().map(Confirmed::state)
    }

    /// The predicted state, or the confirmed one when there is no prediction.
    pub fn predicted(&self) -> Option<&Simulation<G>> {
        self.prediction.as_ref().map(|(prediction, _)| prediction.states().1).or(self.confirmed())
    }

    /// What to draw, as of the last update.
    pub fn sight(&self) -> Option<Sight<'_, G>> {
        let (confirmed, room) = (self.confirmed.as_ref()?, self.room.as_ref()?);
        let blend = |wanted: Option<Moment>, state: &Simulation<G>| match wanted {
            Some(wanted) if wanted.tick == state.tick() => wanted.fraction,
            Some(wanted) if wanted.tick < state.tick() => 0.0,
            _ => 1.0,
        };
        let (before, after) = (confirmed.before(), confirmed.state());
        let mut sight = Sight::new(before, after, blend(room.clock.playout(), after), self.seat());
        sight.rate = room.header.rate;
        if let Some((prediction, wanted)) = &self.prediction {
            let (before, after) = prediction.states();
            sight.predicted = Between::new(before, after, blend(Some(*wanted), after));
        }
        Some(sight)
    }

    /// The effects that the game has emitted since the last call.
    pub fn take_effects(&mut self) -> Vec<G::Effect> {
        self.effects.take()
    }

    /// The next thing to tell the player.
    pub fn poll_notice(&mut self) -> Option<Notice> {
        self.notices.pop_front()
    }

    /// The client's own hash at the next check tick. A tick comes again if it is run again.
    #[doc(hidden)]
    pub fn poll_hash(&mut self) -> Option<(Tick, StateHash)> {
        self.hashes.pop_front()
    }

    /// The next line of the stream. With [`Options::record`] set, lines are kept until polled.
    pub fn poll_line(&mut self) -> Option<Line> {
        self.recording.as_mut()?.poll()
    }

    /// The next thing for the driver to do.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        if self.transmits.is_empty() {
            self.flush_outbox();
        }
        self.transmits.pop_front()
    }

    /// If the latest [`Transmit::Dial`] is for another relay of a cluster, the URL of its page.
    pub fn elsewhere(&self) -> Option<&str> {
        self.relays.dialled()
    }

    /// Counts and measurements.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Starts or stops asking the relay for [`lateness`](Self::lateness).
    pub fn watch_lateness(&mut self, watch: bool) {
        self.wants_lateness = watch;
    }

    /// Each connected player's delay and backlog, while they are watched.
    pub fn lateness(&self) -> &[Lateness] {
        self.room.as_ref().map_or(&[], |room| &room.lateness)
    }

    /// Has the message about a relay that never answers say which.
    #[cfg(feature = "native")]
    pub(crate) fn name_relay(&mut self, address: impl std::fmt::Display) {
        self.session.last_error = Invalid::new(format_args!("{address}: it did not answer"));
    }

    fn tick(&self) -> Tick {
        self.confirmed().map_or(0, Simulation::tick)
    }

    fn input_delay(&self) -> Tick {
        self.options.input_delay.unwrap_or(G::INPUT_DELAY).into()
    }

    /// The tick that a command sent now asks for. 0 is as soon as possible.
    fn command_tick(&self) -> Tick {
        let delay = self.input_delay();
        match &self.prediction {
            Some((prediction, wanted)) => wanted.tick.max(prediction.tick()) + delay + 1,
            None if delay > 0 => self.tick() + delay + 1,
            None => 0,
        }
    }

    fn flush_outbox(&mut self) {
        let Some(room) = self.room.as_ref().filter(|_| self.session.is_up() && !self.quitting)
        else {
            return;
        };
        let caught_up = room.told_caught_up;
        while let Some(message) = self.outbox.poll_message(caught_up) {
            self.transmit(&message);
        }
    }

    fn transmit(&mut self, message: &ToRelay) {
        if self.session.is_up() && self.ended.is_none() {
            let lane = if matches!(message, ToRelay::Part(_)) { Lane::Bulk } else { Lane::Live };
            self.transmits.push_back(Transmit::Message(lane, message.encode()));
        }
    }

    pub(crate) fn notify(&mut self, notice: Notice) {
        uncollected::push(&mut self.notices, notice);
    }

    fn fail(&mut self, failure: Failure) {
        self.transmit(&ToRelay::Goodbye);
        self.end(Status::Failed(failure));
    }

    fn end(&mut self, status: Status) {
        if self.ended.is_none() {
            self.ended = Some(status);
            self.transmits.push_back(Transmit::HangUp);
        }
    }
}
