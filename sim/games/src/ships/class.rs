//! The kinds of ship, and the numbers that tell them apart.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::{Angle, Fixed};

/// A kind of ship.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Class {
    /// The one ship of Pirates. It turns slowly, but its gun swivels.
    Sloop,
    /// Good at everything in Space, and best at nothing.
    Fighter,
    /// Small, quick and frail, with a rapid gun of short range.
    Scout,
    /// Large, slow and tough, with a fan of three shots.
    Gunship,
    /// Drifts far, and fires seldom but hard, fast and from afar.
    Lancer,
}

/// How a [`Class`] handles and fights.
#[derive(Debug)]
#[non_exhaustive]
pub struct Spec {
    /// The radius of the circle that shots and land touch.
    pub radius: Fixed,
    /// The damage that destroys it.
    pub hull: u8,
    /// The most that it moves in a tick, whatever pushes it.
    pub top_speed: Fixed,
    /// The speed that a tick of thrust adds.
    pub thrust: Fixed,
    /// The share of its speed along its heading that it keeps each tick.
    pub glide: Fixed,
    /// The share of its speed across its heading that it keeps each tick. A keel makes it small.
    pub slip: Fixed,
    /// The most that it turns in a tick.
    pub turn: Angle,
    /// What it fires.
    pub gun: Gun,
}

/// The weapon of a [`Class`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Gun {
    /// Whether it points where the player aims at once, without waiting for the ship to turn.
    pub swivels: bool,
    /// A volley has one shot at each of these angles from the gun's direction.
    pub barrels: &'static [Angle],
    /// The time from one volley to the next.
    pub reload_ticks: u8,
    /// How far a shot moves in a tick. The ship's own speed adds nothing.
    pub speed: Fixed,
    /// How long a shot flies.
    pub flight_ticks: u8,
    /// The hull that one shot costs.
    pub damage: u8,
}

impl Class {
    /// Its numbers.
    pub const fn spec(self) -> &'static Spec {
        match self {
            Self::Sloop => &SLOOP,
            Self::Fighter => &FIGHTER,
            Self::Scout => &SCOUT,
            Self::Gunship => &GUNSHIP,
            Self::Lancer => &LANCER,
        }
    }
}

impl Gun {
    /// How far a shot flies.
    pub fn range(&self) -> Fixed {
        self.speed * i32::from(self.flight_ticks)
    }
}

const SINGLE: &[Angle] = &[Angle::ZERO];
const FAN: &[Angle] = &[Angle::degrees(-6), Angle::ZERO, Angle::degrees(6)];

/// A rate of turn in 512ths of a circle, which keeps headings on the lattice.
const fn turn(steps: i32) -> Angle {
    Angle::ratio(steps, 512)
}

const SLOOP: Spec = Spec {
    radius: Fixed::int(26),
    hull: 100,
    top_speed: Fixed::int(6),
    thrust: Fixed::ratio(1, 4),
    glide: Fixed::ratio(965, 1000),
    slip: Fixed::ratio(3, 4),
    turn: turn(5),
    gun: Gun {
        swivels: true,
        barrels: SINGLE,
        reload_ticks: 24,
        speed: Fixed::int(17),
        flight_ticks: 32,
        damage: 25,
    },
};

const FIGHTER: Spec = Spec {
    radius: Fixed::int(20),
    hull: 100,
    top_speed: Fixed::int(11),
    thrust: Fixed::ratio(1, 2),
    glide: Fixed::ratio(988, 1000),
    slip: Fixed::ratio(988, 1000),
    turn: turn(13),
    gun: Gun {
        swivels: false,
        barrels: SINGLE,
        reload_ticks: 8,
        speed: Fixed::int(26),
        flight_ticks: 24,
        damage: 16,
    },
};

const SCOUT: Spec = Spec {
    radius: Fixed::int(15),
    hull: 60,
    top_speed: Fixed::int(15),
    thrust: Fixed::ratio(9, 10),
    glide: Fixed::ratio(975, 1000),
    slip: Fixed::ratio(940, 1000),
    turn: turn(19),
    gun: Gun {
        swivels: false,
        barrels: SINGLE,
        reload_ticks: 4,
        speed: Fixed::int(30),
        flight_ticks: 14,
        damage: 10,
    },
};

const GUNSHIP: Spec = Spec {
    radius: Fixed::int(28),
    hull: 170,
    top_speed: Fixed::int(7),
    thrust: Fixed::ratio(3, 10),
    glide: Fixed::ratio(980, 1000),
    slip: Fixed::ratio(980, 1000),
    turn: turn(8),
    gun: Gun {
        swivels: false,
        barrels: FAN,
        reload_ticks: 22,
        speed: Fixed::int(20),
        flight_ticks: 25,
        damage: 15,
    },
};

const LANCER: Spec = Spec {
    radius: Fixed::int(19),
    hull: 80,
    top_speed: Fixed::int(9),
    thrust: Fixed::ratio(7, 20),
    glide: Fixed::ratio(997, 1000),
    slip: Fixed::ratio(997, 1000),
    turn: turn(10),
    gun: Gun {
        swivels: false,
        barrels: SINGLE,
        reload_ticks: 30,
        speed: Fixed::int(48),
        flight_ticks: 19,
        damage: 50,
    },
};
