//! A shared yard of rigid bodies, in which 16 players drive, build, shove and tow.
//!
//! Lengths are in metres. The y axis points down, so angles grow clockwise.

mod bot;
mod building;
mod command;
mod driver;
mod driving;
mod effect;
mod kind;
mod piece;
mod rules;
mod turret;
mod validation;
mod yard;

use serde::{Deserialize, Serialize};
use tickwire_physics::{Body, World};
use tickwire_sim::geometry::Fixed;
use tickwire_sim::{Game, Invalid, Rng, Seat, Step};

pub use bot::SandboxBot;
pub use building::{Placement, Plan, Site};
pub use command::{Bearing, Command, Intent, Throttle};
pub use driver::Driver;
pub use effect::{Effect, Refusal};
pub use kind::{Item, Joint, Kind};
pub use piece::{Piece, PieceId};
pub use yard::Yard;

/// The most loose objects to start with. Prediction through many more would not fit in a frame.
pub const MAX_LOOSE: u16 = 2_000;
/// How many more objects a yard holds than it starts with: some sixty for each seat.
pub const SPARE_OBJECTS: u16 = 1_000;
/// How far from their vehicle a player builds and removes: about as far as a window shows.
pub const REACH: Fixed = Fixed::int(22);
/// How far the laser and the hook go.
pub const RANGE: Fixed = Fixed::int(22);
/// What building, removing or throwing the hook costs, which allows five of them a second.
pub const ACTION_TICKS: u8 = 6;
/// The cost that can be owed. Clicks that the network has bunched together then all count.
pub const MAX_OWED_TICKS: u8 = 4 * ACTION_TICKS;
/// The shortest click keeps the laser on for this long, so that it shows and shoves.
pub const PULSE_TICKS: u8 = 5;

/// What a room of Sandbox is created with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// How many loose objects it starts with, up to [`MAX_LOOSE`]. The yard grows to suit. The
    /// number is wide so that any mistake reaches [`Sandbox::new`], which names the range.
    pub bodies: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { bodies: 200 }
    }
}

/// The state of a match of Sandbox.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sandbox {
    world: World,
    /// In seat order.
    drivers: Vec<Driver>,
    /// How many pieces each seat has asked for, whoever sat there.
    serials: [u32; Self::SEATS as usize],
    rng: Rng,
}

impl Game for Sandbox {
    const NAME: &str = "sandbox";
    const RULES: u32 = 1;
    const RATE: u16 = 30;
    const SEATS: u8 = 16;

    type Settings = Settings;
    type Command = Command;
    type Assets = Yard;
    type Effect = Effect;

    fn new(&Settings { bodies }: &Settings, seed: u64) -> Result<(Self, Yard), Invalid> {
        let loose = u16::try_from(bodies).ok().filter(|&it| it <= MAX_LOOSE).ok_or_else(|| {
            Invalid::new(format_args!("bodies must be from 0 to {MAX_LOOSE}, not {bodies}"))
        })?;
        let mut rng = Rng::new(seed);
        let (yard, world) = Yard::lay_out(loose, &mut rng)?;
        Ok((Self { world, drivers: Vec::new(), serials: Default::default(), rng }, yard))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        self.advance(step);
    }

    fn validate(&self, yard: &Yard) -> Result<(), Invalid> {
        self.check(yard)
    }
}

impl Sandbox {
    /// The bodies, welds and ropes. [`Piece::of`] says what a body is.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The players, in seat order.
    pub fn drivers(&self) -> &[Driver] {
        &self.drivers
    }

    /// The player in a seat.
    pub fn driver(&self, seat: Seat) -> Option<&Driver> {
        self.drivers.iter().find(|driver| driver.seat == seat)
    }

    /// The vehicle of the player in a seat.
    pub fn vehicle(&self, seat: Seat) -> Option<Body<'_>> {
        self.world.body(self.driver(seat)?.vehicle)
    }

    /// The body of a piece, unless it has been removed.
    pub fn find(&self, id: PieceId) -> Option<Body<'_>> {
        self.world.bodies().find(|&body| Piece::of(body).id == id)
    }

    /// How many crates, beams and discs there are. [`Yard::limit`] bounds it.
    pub fn objects(&self) -> usize {
        self.world.bodies().filter(|&body| Piece::of(body).kind.is_item()).count()
    }

    /// The objects that a player has built and that still stand.
    pub fn built_by(&self, seat: Seat) -> impl Iterator<Item = Body<'_>> {
        self.world.bodies().filter(move |&body| {
            let piece = Piece::of(body);
            piece.owner == Some(seat) && piece.kind.is_item()
        })
    }
}
