//! What a player can ask of a ship.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::Angle;

use super::Class;

/// A change of [`Intent`]. It holds until the next change, through death and a lost link too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    /// Turns towards a heading, in 256ths of a circle clockwise from the right. See [`Self::aim`].
    Aim(u8),
    /// Turns one way until told otherwise. It ends an `Aim`, as an `Aim` ends it.
    Turn(Turn),
    /// Starts or stops sailing or thrusting.
    Thrust(bool),
    /// Pulls or lets go of the trigger. The shortest pull still fires once.
    Fire(bool),
    /// Asks for another class of ship. One that the game lacks is ignored.
    Choose(Class),
}

impl Command {
    /// The `Aim` that is nearest to `angle`.
    pub const fn aim(angle: Angle) -> Self {
        Self::Aim(bearing(angle))
    }
}

/// Which way a key turns a ship.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Turn {
    /// Neither: the ship holds its heading.
    None,
    /// Anticlockwise.
    Left,
    /// Clockwise.
    Right,
}

/// The last [`Command::Turn`] or [`Command::Aim`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Steering {
    /// By keys.
    Turn(Turn),
    /// Towards a heading, in 256ths of a circle.
    Aim(u8),
}

/// What a player's commands so far add up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Intent {
    /// Where to turn.
    pub steering: Steering,
    /// Whether to sail or thrust.
    pub thrust: bool,
    /// Whether the trigger is held.
    pub fire: bool,
    /// The class that the ship has, or is waiting to change to.
    pub class: Class,
}

impl Intent {
    pub(super) fn idle(class: Class) -> Self {
        Self { steering: Steering::Turn(Turn::None), thrust: false, fire: false, class }
    }

    pub(super) fn apply(&mut self, command: Command) {
        match command {
            Command::Aim(bearing) => self.steering = Steering::Aim(bearing),
            Command::Turn(turn) => self.steering = Steering::Turn(turn),
            Command::Thrust(on) => self.thrust = on,
            Command::Fire(on) => self.fire = on,
            Command::Choose(class) => self.class = class,
        }
    }

    /// The heading wanted, unless the player steers by keys.
    pub fn aim(self) -> Option<Angle> {
        match self.steering {
            Steering::Aim(bearing) => Some(Angle::from_bits(u32::from(bearing) << 24)),
            Steering::Turn(_) => None,
        }
    }
}

const fn bearing(angle: Angle) -> u8 {
    angle.sector(256).to_le_bytes()[0]
}
