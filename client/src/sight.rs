//! What there is to draw at one moment.

use tickwire_sim::dynamic::DynSimulation;
use tickwire_sim::{Game, Player, Roster, Seat, Simulation, Tick};

use crate::LocalSeats;

/// A moment between two ticks. Drawing `before` moved `blend` of the way to `after` makes a game
/// smooth at any frame rate.
#[non_exhaustive]
pub struct Between<'a, G> {
    /// The state one tick earlier. Straight after a jump it is the same as `after`.
    pub before: &'a G,
    /// The state at `tick`.
    pub after: &'a G,
    /// The tick of `after`.
    pub tick: Tick,
    /// From 0 at `before` to 1 at `after`.
    pub blend: f32,
}

impl<'a, G: Game> Between<'a, G> {
    /// The moment `blend` of the way from one state to the next.
    pub fn new(before: &'a Simulation<G>, after: &'a Simulation<G>, blend: f32) -> Self {
        let blend = blend.clamp(0.0, 1.0);
        Self { before: before.game(), after: after.game(), tick: after.tick(), blend }
    }
}

impl<'a> Between<'a, DynSimulation> {
    pub(crate) fn of_dyn(before: &'a DynSimulation, after: &'a DynSimulation, blend: f32) -> Self {
        Self { before, after, tick: after.tick(), blend: blend.clamp(0.0, 1.0) }
    }
}

impl<G> Clone for Between<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for Between<'_, G> {}

/// The game as one player sees it now.
#[non_exhaustive]
#[doc(alias = "Frames")]
pub struct Sight<'a, G: Game> {
    /// What every client agrees on. It is never taken back.
    pub confirmed: Between<'a, G>,
    /// A guess, some ticks ahead, that includes the player's own latest commands. Without
    /// prediction, as for a spectator or in a replay, it is the same as `confirmed`.
    pub predicted: Between<'a, G>,
    /// The game's assets.
    pub assets: &'a G::Assets,
    /// The seated players as of the confirmed tick, longest seated first.
    pub players: &'a [Player],
    /// Whether the room's owner has locked the seats.
    pub locked: bool,
    /// Whether the room's owner has paused the match.
    pub paused: bool,
    /// The player's own seat, unless they are only watching. Of several, it is the first.
    pub seat: Option<Seat>,
    /// The seat of each [local player](crate::Client::local).
    pub seats: LocalSeats,
    /// The room's ticks a second, which need not be the game's usual rate.
    pub rate: u16,
}

impl<'a, G: Game> Sight<'a, G> {
    /// A sight with no prediction, at the game's usual rate.
    pub fn new(
        before: &'a Simulation<G>,
        after: &'a Simulation<G>,
        blend: f32,
        seat: Option<Seat>,
    ) -> Self {
        let confirmed = Between::new(before, after, blend);
        let (assets, players) = (after.assets(), after.roster().players());
        let Roster { locked, paused, .. } = *after.roster();
        Self {
            confirmed,
            predicted: confirmed,
            assets,
            players,
            locked,
            paused,
            seat,
            seats: std::array::from_fn(|local| seat.filter(|_| local == 0)),
            rate: G::RATE,
        }
    }

    /// The seat of the room's owner, in a game that has one.
    pub fn owner(&self) -> Option<Seat> {
        self.players.first().filter(|_| G::HAS_OWNER).map(|player| player.seat)
    }
}

/// A [`Sight`] of any game.
#[non_exhaustive]
pub struct DynSight<'a> {
    /// See [`Sight::confirmed`].
    pub confirmed: Between<'a, DynSimulation>,
    /// See [`Sight::predicted`].
    pub predicted: Between<'a, DynSimulation>,
    /// See [`Sight::seat`].
    pub seat: Option<Seat>,
    /// See [`Sight::seats`].
    pub seats: LocalSeats,
    /// See [`Sight::rate`].
    pub rate: u16,
}

impl<'a> DynSight<'a> {
    /// A spectator's sight.
    pub fn new(before: &'a DynSimulation, after: &'a DynSimulation, blend: f32, rate: u16) -> Self {
        let confirmed = Between::of_dyn(before, after, blend);
        Self { confirmed, predicted: confirmed, seat: None, seats: LocalSeats::default(), rate }
    }

    /// The players as of the confirmed tick, and the owner's orders.
    pub fn roster(&self) -> &'a Roster {
        self.confirmed.after.roster()
    }

    /// The same with its type, if it is a sight of `G`.
    pub fn typed<G: Game>(&self) -> Option<Sight<'a, G>> {
        let Self { confirmed, predicted, seat, seats, rate } = *self;
        let sight =
            Sight::new(confirmed.before.typed()?, confirmed.after.typed()?, confirmed.blend, seat);
        let predicted =
            Between::new(predicted.before.typed()?, predicted.after.typed()?, predicted.blend);
        Some(Sight { predicted, seats, rate, ..sight })
    }
}
