//! The client's logic, which knows no game's type. `receive` takes the relay's messages and `update` runs ticks.

mod chat;
mod checks;
mod loading;
mod opening;
mod receive;
mod results;
mod room;
mod update;
mod welcome;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::wire::limits::MAX_SAVED_DATA_BYTES;
use tickwire_protocol::wire::{Branch, Directive, Identity, Lane, Lateness, ToRelay};
use tickwire_protocol::{Checkpoint, Crash, Desync, Header, Line, RelayKey, Time};
use tickwire_sim::dynamic::{DynGame, DynSimulation};
use tickwire_sim::{Invalid, Order, StateHash, Tick};

use self::opening::Link;
use self::room::{Phase, Room};
use crate::clock::Moment;
use crate::confirmed::Confirmed;
use crate::couch::Couch;
use crate::effects::Effects;
use crate::inbox::Inbox;
use crate::outbox::{Outbox, Wish};
use crate::prediction::Prediction;
use crate::recording::Recording;
use crate::relays::Relays;
use crate::session::Session;
use crate::{
    Between, Channel, DynSight, Failure, History, LocalSeats, Notice, Options, Refusal, Stats,
    Status, uncollected,
};

/// How far past the last tick received a client predicts. Beyond it the status is `Waiting`.
const HORIZON: Duration = Duration::from_secs(1);
/// A little under a frame at 60 a second, so that each such frame has one.
const NUDGE_EVERY: Duration = Duration::from_millis(12);

/// [`Client`](crate::Client) is its public face, and describes its methods.
pub struct Core {
    game: Arc<dyn DynGame>,
    options: Options,
    pub session: Session,
    pub relays: Relays,
    /// Whether a carrier has a link that has not failed.
    pub is_dialled: bool,
    link: Link,
    identity: Identity,
    /// The only relay to accept, by the carrier's address.
    pub carriers_key: Option<RelayKey>,
    claims_former_id: bool,
    /// Tick 0 of the room, which holds its assets.
    origin: DynSimulation,
    /// What that was made from.
    origin_header: Header,
    room: Option<Room>,
    download: loading::Download,
    inbox: Inbox,
    pub couch: Couch,
    pub history: History,
    confirmed: Option<Confirmed>,
    prediction: Option<(Prediction, Moment)>,
    pub recording: Option<Recording>,
    /// Set once there is nothing more to do.
    ended: Option<Status>,
    quitting: bool,
    /// Whether the room that last welcomed it was one that its game cannot play in.
    unfit: bool,
    pub wants_lateness: bool,
    updated: Time,
    pub stats: Stats,
    transmits: VecDeque<Transmit>,
    pub notices: VecDeque<Notice>,
    pub hashes: VecDeque<(Tick, StateHash)>,
    /// The latest sync that the room has settled, until its state is collected.
    settled_sync: Option<(Tick, StateHash)>,
    results: results::Results,
    pub chat: chat::Chatter,
    pub effects: Effects,
    /// A report, and until when it waits for the room's state.
    desync: Option<(Desync, Time)>,
    pub crash: Option<Crash>,
    /// Where the game last crashed. After a reconnection it does so again, which is no news.
    last_crash: Option<(Branch, Tick)>,
}

/// What a client asks of its driver.
#[derive(Debug)]
#[non_exhaustive]
pub enum Transmit {
    /// Drop any link, with whatever is under way on it, and open a new one: to the relay, or
    /// [`elsewhere`](crate::Client::elsewhere).
    Dial,
    /// Send this once the link is open, reliably and in order within its lane.
    Message(Lane, Bytes),
    /// Drop the link for good.
    HangUp,
}

impl Core {
    pub fn new(game: Arc<dyn DynGame>, mut options: Options, now: Time) -> Result<Self, Invalid> {
        let (header, own) = (&options.header, game.describe());
        header.validate()?;
        if (header.game.as_str(), header.rules) != (own.name.as_str(), own.rules) {
            return Err(Invalid::new(format_args!("the header is not one of {}", own.name)));
        }
        let has_secrets = options.ticket.is_some() || options.password.is_some();
        if options.quick && (has_secrets || options.from.is_some()) {
            return Err(Invalid::new("quick play takes no password, ticket or saved game"));
        }
        let saved_players = options.from.iter().flat_map(|from| from.roster.players());
        let data = saved_players.filter_map(|player| player.data.as_ref());
        if data.map(|data| data.as_bytes().len()).sum::<usize>() > MAX_SAVED_DATA_BYTES {
            return Err(Invalid::new(format_args!(
                "the saved game's players have brought over {MAX_SAVED_DATA_BYTES} bytes to their joins, which is more than a client can send"
            )));
        }
        let (origin, history) = (header.start(&*game)?, History::new(own.history_ticks));
        if options.from.is_none() {
            options.header.assets = Some(origin.assets_hash()?);
        }
        Ok(Self {
            origin,
            origin_header: options.header.clone(),
            history,
            recording: options.record.then(Recording::default),
            session: Session::new(options.connect_time, now),
            relays: Relays::default(),
            is_dialled: false,
            link: Link::Dialled,
            identity: Identity::new(&options.secret),
            carriers_key: None,
            claims_former_id: false,
            game,
            options,
            room: None,
            download: loading::Download::default(),
            inbox: Inbox::default(),
            couch: Couch::default(),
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
            results: results::Results::default(),
            chat: chat::Chatter::default(),
            effects: Effects::default(),
            desync: None,
            crash: None,
            last_crash: None,
        })
    }

    /// Restarts the timers before the first update, for a driver whose clock is not the one that
    /// `new` was given.
    #[cfg(feature = "native")]
    pub fn restart_clock(&mut self, now: Time) {
        (self.session, self.updated) = (Session::new(self.options.connect_time, now), now);
    }

    pub fn stand(&mut self) {
        self.couch.outboxes.iter_mut().for_each(|outbox| outbox.wish = Wish::Stand);
    }

    /// With commands or orders still to run, it goes on reconnecting if need be.
    pub fn quit(&mut self) {
        self.stand();
        self.quitting = true;
        if !self.session.is_up() && self.couch.is_empty() {
            self.end(Status::Left);
        }
    }

    /// Stops waiting for the relay to answer a goodbye. If it is still there, it will run what it has.
    pub fn give_up_goodbye(&mut self) {
        let unsent = self.couch.pending_commands();
        if unsent > 0 && !self.session.is_lively(self.updated) {
            self.notify(Notice::CommandsRefused(unsent));
        }
        self.end(Status::Left);
    }

    /// Has `push` add a command to a local player's outbox, for the tick that it is given.
    pub fn send(
        &mut self,
        local: usize,
        push: impl FnOnce(&mut Outbox, Tick) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        if self.ended.is_some() || self.quitting {
            return Err(Refusal::NotSeated);
        }
        let tick = self.command_tick();
        push(&mut self.couch.outboxes[local], tick)?;
        self.count_commands();
        Ok(())
    }

    fn count_commands(&mut self) {
        self.stats.count(self.couch.outboxes.each_ref().map(|outbox| outbox.counts));
    }

    pub fn order(&mut self, order: Order) -> Result<(), Refusal> {
        let owner = self.inbox.roster().players().first().map(|player| player.seat);
        let local = self.seats().iter().position(|seat| seat.is_some() && *seat == owner);
        let has_owner = self.header().is_some_and(|header| header.has_owner);
        let Some(local) = local.filter(|_| has_owner && self.ended.is_none() && !self.quitting)
        else {
            return Err(Refusal::NotOwner);
        };
        let directive = match order {
            Order::Lock(locked) => Some(Directive::Lock(locked)),
            Order::Pause(paused) => Some(Directive::Pause(paused)),
            Order::Kick(seat) => {
                self.confirmed().and_then(|it| Some(Directive::Kick(it.roster().get(seat)?.id)))
            }
            _ => None,
        };
        directive.map_or(Ok(()), |directive| self.couch.outboxes[local].push_order(directive))
    }

    pub fn will_be(&self, order: Order) -> bool {
        let roster = self.inbox.roster();
        let (mut locked, mut paused) = (roster.locked, roster.paused);
        for directive in self.couch.outboxes.iter().flat_map(Outbox::directives) {
            match directive {
                Directive::Lock(wish) => locked = wish,
                Directive::Pause(wish) => paused = wish,
                Directive::Kick(_) | Directive::Unknown => {}
            }
        }
        order == Order::Lock(locked) || order == Order::Pause(paused)
    }

    pub fn request_sync(&mut self) {
        if self.session.is_up() {
            self.transmit(&ToRelay::Sync);
        }
    }

    pub fn status(&self) -> Status {
        if let Some(ended) = &self.ended {
            return ended.clone();
        }
        let Some(room) = self.room.as_ref().filter(|_| self.session.is_up()) else {
            return if self.session.was_up() { Status::Reconnecting } else { Status::Connecting };
        };
        match room.phase {
            Phase::Loading(_) if room.has_crashed => Status::Recovering,
            Phase::Loading(_) => Status::CatchingUp { done: 0, total: 1 },
            Phase::CatchingUp { from, to } => {
                let total = to.max(self.inbox.head()).saturating_sub(from).max(1);
                Status::CatchingUp { done: self.tick().saturating_sub(from), total }
            }
            Phase::Live if self.inbox.roster().paused => Status::Paused,
            Phase::Live => {
                let tick_time = room.header.duration_of(100) / room.speed_percent.into();
                let starved = self.updated - room.last_tick_arrived > HORIZON + tick_time;
                let horizon = self.inbox.head() + room.header.ticks_in(HORIZON + room.slack());
                let capped =
                    self.prediction.as_ref().is_some_and(|(_, wanted)| wanted.tick > horizon);
                if starved || capped { Status::Waiting } else { Status::Live }
            }
        }
    }

    pub fn header(&self) -> Option<&Header> {
        self.room.as_ref().map(|room| &room.header)
    }

    pub fn seats(&self) -> LocalSeats {
        let tick = self.confirmed().map(DynSimulation::tick);
        let seat = |outbox: &Outbox| outbox.held().filter(|(_, since)| tick >= Some(*since));
        self.couch.outboxes.each_ref().map(|outbox| Some(seat(outbox)?.0))
    }

    pub fn save(&self) -> Result<String, Invalid> {
        let is_sound = |room: &&Room| !room.out_of_step && !room.has_crashed;
        let Some((room, state)) = self.room.as_ref().filter(is_sound).zip(self.confirmed()) else {
            return Err(Invalid::new("this client is not in step with a room"));
        };
        let mut lines = Line::opening(&room.header);
        lines.push(Line::Snapshot(Checkpoint::of(state)?));
        Ok(lines.iter().map(|line| line.to_json() + "\n").collect())
    }

    pub fn confirmed(&self) -> Option<&DynSimulation> {
        self.confirmed.as_ref().map(Confirmed::state)
    }

    pub fn predicted(&self) -> Option<&DynSimulation> {
        let confirmed = self.confirmed.as_ref()?;
        Some(self.prediction.as_ref().map_or(confirmed.state(), |(it, _)| it.states(confirmed).1))
    }

    pub fn sight(&self) -> Option<DynSight<'_>> {
        let (confirmed, room) = (self.confirmed.as_ref()?, self.room.as_ref()?);
        let blend = |wanted: Option<Moment>, state: &DynSimulation| match wanted {
            Some(wanted) if wanted.tick == state.tick() => wanted.fraction,
            Some(wanted) if wanted.tick < state.tick() => 0.0,
            _ => 1.0,
        };
        let (before, after) = (confirmed.before(), confirmed.state());
        let mut sight =
            DynSight::new(before, after, blend(room.clock.playout(), after), room.header.rate);
        sight.seats = self.seats();
        sight.seat = sight.seats.into_iter().flatten().next();
        if let Some((prediction, wanted)) = &self.prediction {
            let (before, after) = prediction.states(confirmed);
            sight.predicted = Between::of_dyn(before, after, blend(Some(*wanted), after));
        }
        Some(sight)
    }

    pub fn poll_transmit(&mut self, channel: Channel) -> Option<Transmit> {
        if self.transmits.is_empty() {
            self.begin_link(channel);
            self.flush_outbox();
        }
        Some(match self.transmits.pop_front()? {
            Transmit::Message(lane, message) => {
                Transmit::Message(lane, self.link.seal(lane, message))
            }
            other => other,
        })
    }

    pub fn speed_percent(&self) -> u8 {
        self.room.as_ref().map_or(100, |room| room.speed_percent)
    }

    pub fn lateness(&self) -> &[Lateness] {
        self.room.as_ref().map_or(&[], |room| &room.lateness)
    }

    fn tick(&self) -> Tick {
        self.confirmed().map_or(0, DynSimulation::tick)
    }

    fn input_delay(&self) -> Tick {
        self.options.input_delay.unwrap_or(self.game.describe().input_delay).into()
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
        let Some(room) = self.room.as_mut().filter(|_| self.session.is_up()) else { return };
        let now = self.updated;
        // What a delayed client could catch up with is not the present anyway.
        let may_sit = room.told_caught_up || room.sits_early || room.header.spectator_delay_ms > 0;
        let mut messages = self.couch.take_messages(may_sit, self.quitting, now);
        // A lost command has to be repeated within the slack, which is too short to learn of the loss.
        if messages.iter().any(|message| matches!(message, ToRelay::Command { .. })) {
            room.nudges = Some((now + NUDGE_EVERY, now + room.slack() + NUDGE_EVERY));
        } else if let Some((next, _)) =
            room.nudges.as_mut().filter(|(next, last)| (*next..*last).contains(&now))
        {
            *next = now + NUDGE_EVERY;
            messages.push(ToRelay::Nudge);
        }
        messages.iter().for_each(|message| self.transmit(message));
    }

    fn transmit(&mut self, message: &ToRelay) {
        if self.session.is_up() && self.ended.is_none() {
            let lane = if matches!(message, ToRelay::Part(_)) { Lane::Bulk } else { Lane::Live };
            self.transmits.push_back(Transmit::Message(lane, message.encode()));
        }
    }

    pub fn notify(&mut self, notice: Notice) {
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
