//! Soldiers, their kinds and their sides.

use serde::{Deserialize, Serialize};
use tickwire_sim::Seat;

use super::{CELL, Facing, Point};

/// Who a unit or a town belongs to: the number of a seat, or [`Side::NEUTRAL`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Side(pub u8);

impl Side {
    /// The side of everything that has no player.
    pub const NEUTRAL: Self = Self(16);
    /// How many sides there are, the neutral one included.
    pub const COUNT: usize = 17;

    /// Every side, the neutral one last.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..=Self::NEUTRAL.0).map(Self)
    }

    /// The seat of its player, unless it is neutral.
    pub fn seat(self) -> Option<Seat> {
        (self < Self::NEUTRAL).then_some(Seat(self.0))
    }

    /// An index below [`Side::COUNT`].
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl From<Seat> for Side {
    fn from(seat: Seat) -> Self {
        Self(seat.0)
    }
}

/// What a unit fights with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Strong against riders.
    #[default]
    Spearman,
    /// Strong against spearmen.
    Archer,
    /// Strong against archers.
    Rider,
}

/// The numbers of a [`Kind`]. Lengths are in the units of a [`Point`].
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    /// That of a new unit.
    pub health: u8,
    /// How far it moves in a tick.
    pub speed: i32,
    /// How far it strikes or shoots.
    pub range: i32,
    /// The health that one blow takes.
    pub damage: u8,
    /// The same against its [prey](Kind::prey).
    pub prey_damage: u8,
    /// The time from one blow to the next.
    pub reload_ticks: u8,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Spearman, Self::Archer, Self::Rider];

    /// Its numbers.
    pub const fn spec(self) -> &'static Spec {
        const fn spec(health: u8, speed: i32, range: i32, damage: [u8; 2], reload: u8) -> Spec {
            Spec {
                health,
                speed,
                range,
                damage: damage[0],
                prey_damage: damage[1],
                reload_ticks: reload,
            }
        }
        const SPECS: [Spec; 3] = [
            spec(120, 44, CELL * 3 / 2, [12, 32], 16),
            spec(70, 44, CELL * 7, [7, 22], 28),
            spec(150, 72, CELL * 5 / 4, [12, 36], 16),
        ];
        &SPECS[self as usize]
    }

    /// Whether it shoots, and so can hit across water and hills.
    pub const fn shoots(self) -> bool {
        matches!(self, Self::Archer)
    }

    /// The kind that it is strong against.
    pub const fn prey(self) -> Self {
        match self {
            Self::Spearman => Self::Rider,
            Self::Archer => Self::Spearman,
            Self::Rider => Self::Archer,
        }
    }
}

/// What a unit is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// It stands, though others can push it aside.
    #[default]
    Idle,
    /// It follows an order.
    March,
    /// It runs at an enemy.
    Charge,
    /// It stands and strikes or shoots. See [`Unit::ticks_since_blow`].
    Fight,
}

/// One soldier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    /// Names it in commands. A later unit has a higher id.
    pub id: u32,
    /// Where it stands.
    pub at: Point,
    /// Whose it is.
    pub side: Side,
    /// What it fights with.
    pub kind: Kind,
    /// From 1 to that of its [`Spec`].
    pub health: u8,
    /// Where it looks.
    pub facing: Facing,
    /// What it is doing.
    pub action: Action,
    /// The ticks until it can strike again.
    pub reload: u8,
    /// The way to its enemy when it last looked, in eighths of a cell. See [`Unit::target`].
    pub aim: [i8; 2],
    /// The slot of its order in its side's table, plus 1. It is 0 without an order.
    pub(super) order: u8,
    /// The leg of that order that it is on.
    pub(super) leg: u8,
    /// Rises while it marches and gets nowhere.
    pub(super) stall: u8,
}

impl Unit {
    /// The length of one step of [`Unit::aim`].
    pub(super) const AIM_STEP: i32 = CELL / 8;

    /// Where the enemy is that it charges or fights.
    pub fn target(&self) -> Option<Point> {
        matches!(self.action, Action::Charge | Action::Fight).then(|| self.at + self.aim_offset())
    }

    pub(super) fn aim_offset(&self) -> Point {
        self.aim.map(|part| i32::from(part) * Self::AIM_STEP).into()
    }

    /// In a fight, how long ago it struck or shot at its [target](Unit::target): 0 in that tick.
    pub fn ticks_since_blow(&self) -> Option<u8> {
        (self.action == Action::Fight)
            .then(|| self.kind.spec().reload_ticks.saturating_sub(self.reload))
    }
}
