//! The state of a match.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use tickwire_sim::{Rng, Seat};

use super::{Ship, Shot};

/// Every ship and shot of a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Battle {
    /// In seat order.
    pub(super) ships: Vec<Ship>,
    /// Oldest first.
    pub(super) shots: Vec<Shot>,
    /// How many players have ever joined.
    pub(super) arrivals: u32,
    pub(super) rng: Rng,
}

impl Battle {
    pub(crate) fn new(rng: Rng) -> Self {
        Self { ships: Vec::new(), shots: Vec::new(), arrivals: 0, rng }
    }

    /// Every player's ship, wrecks included, in seat order.
    pub fn ships(&self) -> &[Ship] {
        &self.ships
    }

    /// The ship of the player in `seat`.
    pub fn ship(&self, seat: Seat) -> Option<&Ship> {
        self.place_of(seat).ok().map(|place| &self.ships[place])
    }

    /// The shots in flight, oldest first.
    pub fn shots(&self) -> &[Shot] {
        &self.shots
    }

    /// Every ship, best first: by most kills, then fewest deaths, then lowest seat.
    pub fn ranking(&self) -> Vec<&Ship> {
        let mut ranking = Vec::from_iter(&self.ships);
        ranking.sort_by_key(|ship| (Reverse(ship.kills), ship.deaths, ship.seat));
        ranking
    }

    /// Where the seat's ship is in `ships`, or else where it belongs.
    pub(super) fn place_of(&self, seat: Seat) -> Result<usize, usize> {
        self.ships.binary_search_by_key(&seat, |ship| ship.seat)
    }
}
