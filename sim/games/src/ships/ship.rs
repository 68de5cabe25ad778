//! One player's ship and score.

use serde::{Deserialize, Serialize};
use tickwire_sim::Seat;
use tickwire_sim::geometry::{Angle, Circle, Vec2};

use super::{Class, Intent, Spec, lattice};

/// One life of one player's ship. Where two states agree on it, a view can glide between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ShipId {
    /// How many players joined the match before this one.
    pub arrival: u32,
    /// How often the ship has been launched, wrapping round.
    pub life: u16,
}

/// A seated player's ship, alive or wrecked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ship {
    pub(super) seat: Seat,
    pub(super) id: ShipId,
    pub(super) class: Class,
    /// 0 for a wreck.
    pub(super) hull: u8,
    #[serde(with = "lattice::vector")]
    pub(super) position: Vec2,
    #[serde(with = "lattice::vector")]
    pub(super) velocity: Vec2,
    #[serde(with = "lattice::angle")]
    pub(super) heading: Angle,
    pub(super) intent: Intent,
    pub(super) away: bool,
    /// For how long a key has been turning it the same way.
    pub(super) spin_ticks: u8,
    pub(super) timers: Timers,
    /// The serial number of its next shot.
    pub(super) fired: u16,
    pub(super) kills: u32,
    pub(super) deaths: u32,
}

/// Ticks left. Each counts down to 0 and stays there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Timers {
    pub click: u8,
    pub reload: u8,
    pub flash: u8,
    pub shield: u8,
    pub refit: u8,
    pub wreck: u8,
}

impl Timers {
    pub fn count_down(&mut self) {
        let Self { click, reload, flash, shield, refit, wreck } = self;
        for ticks in [click, reload, flash, shield, refit, wreck] {
            *ticks = ticks.saturating_sub(1);
        }
    }
}

impl Ship {
    /// A wreck that is due for launch.
    pub(super) fn new(seat: Seat, arrival: u32, class: Class, position: Vec2) -> Self {
        Self {
            seat,
            id: ShipId { arrival, life: 0 },
            class,
            hull: 0,
            position,
            velocity: Vec2::ZERO,
            heading: Angle::ZERO,
            intent: Intent::idle(class),
            away: false,
            spin_ticks: 0,
            timers: Timers::default(),
            fired: 0,
            kills: 0,
            deaths: 0,
        }
    }

    /// Its player's seat. No two ships share one, so it also picks the colour of the flag.
    pub fn seat(&self) -> Seat {
        self.seat
    }

    /// What tells it from the ships that this seat had before. It changes at each launch.
    pub fn id(&self) -> ShipId {
        self.id
    }

    /// The class that it has now. That in its [`intent`](Self::intent) may be waiting.
    pub fn class(&self) -> Class {
        self.class
    }

    /// The numbers of its class.
    pub fn spec(&self) -> &'static Spec {
        self.class.spec()
    }

    /// Whether it is in the world. A wreck touches nothing, and keeps the place where it was lost.
    pub fn is_alive(&self) -> bool {
        self.hull > 0
    }

    /// The hull that is left, out of [`Spec::hull`].
    pub fn hull(&self) -> u8 {
        self.hull
    }

    /// Its centre.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// How it moved in the last tick.
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// Where its bow points.
    pub fn heading(&self) -> Angle {
        self.heading
    }

    /// Where its gun points.
    pub fn gun_direction(&self) -> Angle {
        self.intent.aim().filter(|_| self.spec().gun.swivels).unwrap_or(self.heading)
    }

    /// The circle that shots and land touch.
    pub fn circle(&self) -> Circle {
        Circle::new(self.position, self.spec().radius)
    }

    /// What its player wants.
    pub fn intent(&self) -> Intent {
        self.intent
    }

    /// Whether its player's link is lost. It then drifts, and can still be hit.
    pub fn is_away(&self) -> bool {
        self.away
    }

    /// Whether its sails or engines are driving it.
    pub fn is_thrusting(&self) -> bool {
        self.intent.thrust && self.is_acting()
    }

    /// Ticks until it can fire again. After a refit they can exceed its new gun's reload.
    pub fn reload_ticks(&self) -> u8 {
        self.timers.reload
    }

    /// Ticks for which it still flashes from a hit, out of [`FLASH_TICKS`](super::FLASH_TICKS).
    pub fn flash_ticks(&self) -> u8 {
        self.timers.flash
    }

    /// Ticks for which shots still do it no harm, out of [`SHIELD_TICKS`](super::SHIELD_TICKS).
    pub fn shield_ticks(&self) -> u8 {
        self.timers.shield
    }

    /// Ticks until it changes class, out of [`REFIT_TICKS`](super::REFIT_TICKS), if it is to.
    pub fn refit_ticks(&self) -> Option<u8> {
        (self.is_alive() && self.intent.class != self.class).then_some(self.timers.refit)
    }

    /// Ticks until a wreck is launched again, out of [`WRECK_TICKS`](super::WRECK_TICKS).
    pub fn wreck_ticks(&self) -> u8 {
        self.timers.wreck
    }

    /// How many ships its player has destroyed.
    pub fn kills(&self) -> u32 {
        self.kills
    }

    /// How many ships its player has lost.
    pub fn deaths(&self) -> u32 {
        self.deaths
    }

    /// Whether it follows its intent.
    pub(super) fn is_acting(&self) -> bool {
        self.is_alive() && !self.away
    }
}
