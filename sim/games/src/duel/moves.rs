//! The three fighters, and the frame data of their moves.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::{Angle, Bounds, Fixed, Vec2};

use super::stage::at;

/// A kind of fighter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// A fox, who is good at everything and throws fire.
    #[default]
    Cinder,
    /// A golem, who is slow and heavy and has a rising punch.
    Boulder,
    /// A bird, who is quick and light and can dash through the air.
    Gale,
}

/// One of a fighter's four moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MoveKind {
    /// Fast, and weak.
    Quick,
    /// Slow, and launches.
    Strong,
    /// The fighter's own. It can be used once in each jump.
    Special,
    /// Blocks in its active frames, the last of which lasts while the button is held.
    Shield,
}

/// A move's frame data.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    /// The frames before it strikes.
    pub startup: u8,
    /// Those in which it does.
    pub active: u8,
    /// Those after, in which the fighter can do nothing else.
    pub recovery: u8,
    /// In per cent.
    pub damage: u8,
    /// The launch in metres a second, before any damage.
    pub base: u8,
    /// What each 100% of damage adds to that.
    pub growth: u8,
    /// Of the launch, above the horizon.
    pub degrees: u8,
    /// How far it reaches from the fighter's middle, in centimetres.
    pub reach: u8,
}

const fn row(
    [startup, active, recovery]: [u8; 3],
    [damage, base, growth, degrees, reach]: [u8; 5],
) -> Move {
    Move { startup, active, recovery, damage, base, growth, degrees, reach }
}

/// By style, and then by kind.
#[rustfmt::skip]
const MOVES: [[Move; 4]; 3] = [
    //    start-up, active, recovery    damage, base, growth, degrees, reach
    [
        row([ 4,  3, 10], [ 5,  6,  6, 35, 135]),
        row([13,  4, 22], [14,  9, 18, 38, 165]),
        row([12,  1, 24], [ 7,  6,  7, 30,   0]),
        row([ 2,  4,  8], [ 0,  0,  0,  0,   0]),
    ],
    [
        row([ 6,  3, 13], [ 8,  7,  7, 35, 150]),
        row([19,  5, 27], [20, 11, 20, 40, 180]),
        row([ 8, 12, 28], [12, 11, 14, 78, 115]),
        row([ 2,  4,  9], [ 0,  0,  0,  0,   0]),
    ],
    [
        row([ 3,  2,  8], [ 4,  5,  5, 45, 125]),
        row([10,  4, 19], [11,  8, 17, 42, 155]),
        row([ 9, 11, 22], [ 8,  8, 10, 55, 105]),
        row([ 1,  4,  7], [ 0,  0,  0,  0,   0]),
    ],
];

/// How a fighter moves. Speeds are in metres a second, and gravity is what a tick adds.
pub(super) struct Build {
    pub run: i32,
    pub jump: i32,
    pub gravity: Fixed,
    /// In per cent. A launch is divided by it.
    pub weight: i32,
    /// The velocity, facing right, in the special's active frames.
    pub lunge: Vec2,
}

impl Style {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Cinder, Self::Boulder, Self::Gale];

    /// The frame data of one of its moves.
    pub const fn data(self, kind: MoveKind) -> Move {
        MOVES[self as usize][kind as usize]
    }

    pub(super) const fn build(self) -> Build {
        let (run, jump, gravity, weight, lunge) = match self {
            Self::Cinder => (8, 16, 60, 100, at(-200, -500)),
            Self::Boulder => (6, 17, 70, 120, at(350, -1300)),
            Self::Gale => (10, 15, 48, 84, at(2100, -100)),
        };
        Build { run, jump, gravity: Fixed::ratio(gravity, 100), weight, lunge }
    }
}

impl Move {
    /// Whether it strikes in this frame, counted from 0.
    pub const fn is_active(self, frame: u8) -> bool {
        frame >= self.startup && frame - self.startup < self.active
    }

    pub(super) const fn frames(self) -> u8 {
        self.startup + self.active + self.recovery
    }

    /// What it strikes, for a fighter at `from` who faces `way`. A launcher also reaches upwards.
    pub(super) fn area(self, from: Vec2, way: i32) -> Bounds {
        let top = if self.degrees > 70 { -150 } else { -75 };
        Bounds::new(from + at(-15 * way, top), from + at(i32::from(self.reach) * way, 60))
    }

    /// The velocity that it gives to a fighter of `style` who now has this damage.
    pub(super) fn launch(self, style: Style, damage: u16, way: i32) -> Vec2 {
        let speed = i32::from(self.base) * 100 + i32::from(self.growth) * i32::from(damage);
        let unit = Vec2::from_angle(Angle::degrees(self.degrees.into()));
        Vec2::new(unit.x * way, -unit.y) * Fixed::ratio(speed, style.build().weight)
    }
}
