//! What a player can ask for.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::Angle;

use super::{PieceId, Plan};
use crate::ships::Turn;

/// What a player can do. The first four change their [`Intent`], and hold until the next change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    /// Drives or brakes.
    Drive(Throttle),
    /// Turns one way until told otherwise. It ends a `Face`.
    Turn(Turn),
    /// Turns the vehicle to a heading, and holds it there. It ends a `Turn`.
    Face(Bearing),
    /// Points the laser and keeps it on, or turns it off.
    Laser(Option<Bearing>),
    /// Throws the hook, letting go of what it held.
    Grapple(Bearing),
    /// Lets go of what the hook holds.
    Release,
    /// Materializes an item.
    Build(Plan),
    /// Removes an object, with its welds and the ropes that hold it.
    Remove(PieceId),
}

/// Which way the tracks run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Throttle {
    /// Neither: they brake.
    Stop,
    /// The way that the vehicle faces.
    Forward,
    /// The other way.
    Reverse,
}

/// A direction, in degrees clockwise from the right. It wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Bearing(pub u16);

impl Bearing {
    /// The nearest to `angle`.
    pub fn of(angle: Angle) -> Self {
        Self(u16::try_from(angle.sector(360)).unwrap_or_default())
    }

    /// As an angle.
    pub fn angle(self) -> Angle {
        Angle::degrees(self.0.into())
    }
}

/// What a player's commands so far add up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Intent {
    /// Which way to drive.
    pub throttle: Throttle,
    /// Which way to turn, unless there is a heading.
    pub turn: Turn,
    /// The heading to hold.
    pub heading: Option<Bearing>,
    /// Where the laser points, while it is on.
    pub laser: Option<Bearing>,
}

impl Intent {
    /// That of a player who touches nothing.
    pub const IDLE: Self =
        Self { throttle: Throttle::Stop, turn: Turn::None, heading: None, laser: None };

    /// Follows a command. One that is a single act changes nothing.
    pub fn apply(&mut self, command: Command) {
        match command {
            Command::Drive(throttle) => self.throttle = throttle,
            Command::Turn(turn) => (self.turn, self.heading) = (turn, None),
            Command::Face(heading) => (self.turn, self.heading) = (Turn::None, Some(heading)),
            Command::Laser(laser) => self.laser = laser,
            Command::Grapple(_) | Command::Release | Command::Build(_) | Command::Remove(_) => {}
        }
    }
}
