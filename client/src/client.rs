//! The client as its user sees it: a face on the core, with a game's type or without.

use std::fmt::Display;
use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use bytes::Bytes;
use tickwire_protocol::wire::Lateness;
use tickwire_protocol::{Chat, Crash, Desync, Header, Line, RelayKey, Time};
use tickwire_sim::dynamic::{self, DynEffect, DynGame};
use tickwire_sim::{
    Game, Invalid, Name, Order, Plain, PlayerId, Seat, Simulation, StateHash, Tick,
};

use crate::core::Core;
use crate::outbox::Wish;
use crate::{
    Carrier, Channel, DynSight, History, LocalSeats, Notice, Options, Refusal, Sight, Stats,
    Status, Traffic, Transmit,
};

/// One player's or spectator's end of a room. Joining late, prediction, reconnecting and repair
/// all happen inside. With no `G` it plays [any game](Client::of_dyn).
///
/// It owns no socket, thread or clock. A `Connection` drives it, and its user then leaves the
/// [driver's methods](#for-a-driver) alone.
pub struct Client<G: ?Sized = dyn DynGame> {
    pub(crate) core: Core,
    /// Invariant, since a subtype of `G` could have other effects.
    game: PhantomData<fn(&G) -> &G>,
}

// SAFETY: all that the core has of an erased type is `Simulation<G>` and `G::Effect`. `new` is the
// only way to make a `Client<G>`, and nothing outside this crate can get at its core.
#[expect(unsafe_code, reason = "erasing a type also erases that it is `Send`")]
unsafe impl<G: Game<Effect: Send>> Send for Client<G> where Simulation<G>: Send {}

// SAFETY: as for `Send`.
#[expect(unsafe_code, reason = "erasing a type also erases that it is `Sync`")]
unsafe impl<G: Game<Effect: Sync>> Sync for Client<G> where Simulation<G>: Sync {}

impl<G: Game<Effect: UnwindSafe>> UnwindSafe for Client<G> where Simulation<G>: UnwindSafe {}
impl<G: Game<Effect: RefUnwindSafe>> RefUnwindSafe for Client<G> where Simulation<G>: RefUnwindSafe {}

impl<G: Game> Client<G> {
    /// A client that is about to dial. It fails if the game refuses the settings.
    pub fn new(options: Options, now: Time) -> Result<Self, Invalid> {
        Ok(Self { core: Core::new(dynamic::of::<G>(), options, now)?, game: PhantomData })
    }

    /// Sends a command. Once accepted it runs exactly once on every client, in order, across
    /// reconnections too, unless the seat is lost first: see [`Notice::CommandsRefused`].
    #[doc(alias = "add_local_input", alias = "SendCommand")]
    pub fn send(&mut self, command: &G::Command) -> Result<(), Refusal> {
        self.local(0).send(command)
    }

    /// Says what the player holds down, such as a set of [`Buttons`](tickwire_sim::Buttons). Call it
    /// after each input. It sends the command only if the game has yet to be told.
    pub fn hold(&mut self, command: &G::Command) -> Result<(), Refusal> {
        self.local(0).hold(command)
    }

    /// The state that every client agrees on.
    #[doc(alias = "verified")]
    pub fn confirmed(&self) -> Option<&Simulation<G>> {
        self.core.confirmed()?.typed()
    }

    /// The predicted state, or the confirmed one when there is no prediction.
    pub fn predicted(&self) -> Option<&Simulation<G>> {
        self.core.predicted()?.typed()
    }

    /// What to draw, as of the last update.
    pub fn sight(&self) -> Option<Sight<'_, G>> {
        self.core.sight()?.typed()
    }

    /// The effects that the game has emitted since the last call.
    pub fn take_effects(&mut self) -> Vec<G::Effect> {
        DynEffect::all(&self.take_dyn_effects())
    }

    /// The effects that were given on a wrong guess and have not happened, since the last call.
    #[doc(alias = "OnEventCanceled")]
    pub fn take_retracted(&mut self) -> Vec<G::Effect> {
        DynEffect::all(&self.take_dyn_retracted())
    }
}

impl Client {
    /// A client of `game` that is about to dial. It fails if the game refuses the settings.
    pub fn of_dyn(game: Arc<dyn DynGame>, options: Options, now: Time) -> Result<Self, Invalid> {
        Ok(Self { core: Core::new(game, options, now)?, game: PhantomData })
    }
}

/// # With any type of game
impl<G: ?Sized> Client<G> {
    /// Like `send`. Every client skips a command that the game does not have.
    pub fn send_plain(&mut self, command: Plain) -> Result<(), Refusal> {
        self.local(0).send_plain(command)
    }

    /// Like `sight`, which also has the confirmed and the predicted state.
    pub fn dyn_sight(&self) -> Option<DynSight<'_>> {
        self.core.sight()
    }

    /// Like `take_effects`.
    pub fn take_dyn_effects(&mut self) -> Vec<DynEffect> {
        self.core.effects.take()
    }

    /// Like `take_retracted`.
    pub fn take_dyn_retracted(&mut self) -> Vec<DynEffect> {
        self.core.effects.take_retracted()
    }
}

impl<G: ?Sized> Client<G> {
    /// Asks for a seat as soon as the client has caught up, and again whenever the seat is lost. If
    /// catching up would take over a second, it asks at once.
    /// The answer is [`Notice::Seated`], [`Notice::RoomFull`], [`Notice::Locked`] or
    /// [`Notice::Kicked`].
    #[doc(alias = "add_player")]
    pub fn sit(&mut self, name: Name) {
        self.local(0).sit(name);
    }

    /// Gives up every seat, once the commands and orders so far have run, and goes on watching.
    pub fn stand(&mut self) {
        self.core.stand();
    }

    /// Says goodbye, which frees the seat once the commands and orders so far have run. The status
    /// is `Left` when the relay has heard.
    pub fn quit(&mut self) {
        self.core.quit();
    }

    /// Locks the seats, pauses or kicks. It runs once, after the commands sent so far, and what comes
    /// of it shows in the stream. A kick is for whoever has the seat in the confirmed state.
    pub fn order(&mut self, order: Order) -> Result<(), Refusal> {
        self.core.order(order)
    }

    /// Whether a lock or a pause will be as `order` has it, once the orders so far have run. A key
    /// that toggles one should go by this.
    pub fn will_be(&self, order: Order) -> bool {
        self.core.will_be(order)
    }

    /// Asks the room for a sync: every client reloads its state from a full snapshot. A spectator
    /// asks in vain.
    pub fn request_sync(&mut self) {
        self.core.request_sync();
    }

    /// How the client stands with its room.
    #[doc(alias = "current_state")]
    pub fn status(&self) -> Status {
        self.core.status()
    }

    /// The room as it really is, once the relay has answered.
    pub fn header(&self) -> Option<&Header> {
        self.core.header()
    }

    /// The key that the relay has proved, to give to others in a link.
    pub fn relay_key(&self) -> Option<RelayKey> {
        self.core.relay_key()
    }

    /// The player's seat, once the confirmed state has them in it.
    pub fn seat(&self) -> Option<Seat> {
        self.seats()[0]
    }

    /// The same for each [local player](Self::local).
    pub fn seats(&self) -> LocalSeats {
        self.core.seats()
    }

    /// The latest confirmed states.
    pub fn history(&self) -> &History {
        &self.core.history
    }

    /// The confirmed state as the text of a log, which `--from` or `replay::checkpoint` resumes.
    pub fn save(&self) -> Result<String, Invalid> {
        self.core.save()
    }

    /// Whether a seat has been asked for and is not yet held.
    pub fn is_sitting_down(&self) -> bool {
        let mut players = self.core.couch.outboxes.iter().zip(self.seats());
        players.any(|(outbox, seat)| matches!(outbox.wish, Wish::Sit(..)) && seat.is_none())
    }

    /// How many commands have been accepted and not yet seen to run.
    pub fn pending_commands(&self) -> usize {
        self.core.couch.pending_commands()
    }

    /// The next thing to tell the player.
    #[doc(alias = "events")]
    pub fn poll_notice(&mut self) -> Option<Notice> {
        self.core.notices.pop_front()
    }

    /// The report of a check that this client failed, once it is complete. Save its text to a
    /// file, which the `diff` command explains. One that is not collected gives way to the next.
    pub fn poll_desync(&mut self) -> Option<Desync> {
        self.core.poll_desync()
    }

    /// The report of a tick in which the game crashed. Save its text to a file, which the `diff`
    /// command explains. One that is not collected gives way to the next.
    pub fn poll_crash(&mut self) -> Option<Crash> {
        self.core.crash.take()
    }

    /// The client's own hash at the next check tick. A tick comes again if it is run again.
    pub fn poll_hash(&mut self) -> Option<(Tick, StateHash)> {
        self.core.hashes.pop_front()
    }

    /// The next line of the stream. With [`Options::record`] set, lines are kept until polled.
    pub fn poll_line(&mut self) -> Option<Line> {
        self.core.recording.as_mut()?.poll()
    }

    /// Counts and measurements.
    #[doc(alias = "network_stats")]
    pub fn stats(&self) -> &Stats {
        &self.core.stats
    }

    /// The share of its rate at which the room runs. It is below 100 while most players cannot keep up.
    pub fn speed_percent(&self) -> u8 {
        self.core.speed_percent()
    }

    /// Starts or stops asking the relay for [`lateness`](Self::lateness).
    pub fn watch_lateness(&mut self, watch: bool) {
        self.core.wants_lateness = watch;
    }

    /// Each connected player's delay and backlog, while they are watched.
    pub fn lateness(&self) -> &[Lateness] {
        self.core.lateness()
    }
}

/// # Chat
///
/// It travels beside the stream, so it works in a pause and for spectators, and is in no log.
impl<G: ?Sized> Client<G> {
    /// Whether both the [game](Game::CHAT) and the relay have chat.
    pub fn has_chat(&self) -> bool {
        self.core.has_chat()
    }

    /// Says a line to the room, which comes back like any other. `name` counts only for a spectator.
    pub fn say(&mut self, name: &Name, text: &str) -> Result<(), Refusal> {
        self.core.say(name, text)
    }

    /// The next line that somebody has said.
    pub fn poll_chat(&mut self) -> Option<Chat> {
        self.core.chat.lines.pop_front()
    }

    /// Stops or starts hearing a player, and those who share their connection. They are not told.
    pub fn mute(&mut self, player: PlayerId, is_muted: bool) {
        self.core.chat.mute(player, is_muted);
    }

    /// Whether a player is [muted](Self::mute).
    pub fn is_muted(&self, player: PlayerId) -> bool {
        self.core.chat.is_muted(player)
    }
}

/// # For a driver
///
/// Each frame, a driver with a clock of its own calls [`receive_from`](Self::receive_from),
/// [`update`](Self::update) and [`flush_to`](Self::flush_to). One that has no [`Carrier`] carries
/// out each [`poll_transmit`](Self::poll_transmit) itself, and calls the `handle_*` methods.
impl<G: ?Sized> Client<G> {
    /// Takes what has arrived on `carrier`.
    pub fn receive_from(&mut self, carrier: &mut dyn Carrier, now: Time) {
        self.core.receive(carrier, now);
    }

    /// Does whatever is due.
    ///
    /// `clock` is read again between ticks, so that a long catch-up is spread over several calls.
    pub fn update(&mut self, mut clock: impl FnMut() -> Time) {
        self.core.update(&mut clock);
    }

    /// Has `carrier` dial, send and hang up as the client asks.
    pub fn flush_to(&mut self, carrier: &mut dyn Carrier, now: Time) {
        self.core.flush(carrier, now);
    }

    /// The next thing for the driver to do.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.core.poll_transmit(Channel::Plain)
    }

    /// If the latest [`Transmit::Dial`] is for another relay of a cluster, the URL of its page.
    pub fn elsewhere(&self) -> Option<&str> {
        self.core.relays.dialled()
    }

    /// Takes a message from the link that was dialled last.
    pub fn handle_message(&mut self, bytes: &Bytes, now: Time) {
        self.core.handle_message(bytes, now);
    }

    /// The link has failed, or could not be made. The client dials again by itself.
    pub fn handle_lost(&mut self, why: impl Display, now: Time) {
        self.core.handle_lost(why, now);
    }

    /// Adds to [`stats`](Self::stats) what only the driver can see.
    pub fn handle_traffic(&mut self, traffic: Traffic) {
        self.core.stats.add(traffic);
    }
}
