//! A dogfight in open space, for 255 players. The rules are in [`ships`](crate::ships).

use serde::{Deserialize, Serialize};
use tickwire_sim::{Bot, Game, Invalid, Rng, Step, Think};

use crate::ships::{Battle, Class, Command, Effect, Pilot, ShipGame, World};

/// In a smaller world a Lancer would reach from edge to edge.
const MIN_SIZE: i32 = 1_000;
/// Keeps the square of every distance within a `Fixed`.
const MAX_SIZE: i32 = 30_000;

const CLASSES: &[Class] = &[Class::Fighter, Class::Scout, Class::Gunship, Class::Lancer];

/// What a room of Space is created with.
///
/// The number is wide so that any mistake reaches [`Space::new`], which names the range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The side of the world, from 1,000 to 30,000.
    pub size: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { size: 4_800 }
    }
}

/// The state of a match of Space.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Space {
    #[serde(serialize_with = "Battle::pack", deserialize_with = "Battle::unpack")]
    battle: Battle,
}

impl Game for Space {
    const NAME: &str = "space";
    const RULES: u32 = 1;
    const RATE: u16 = 30;
    const SEATS: u8 = 255;

    type Settings = Settings;
    type Command = Command;
    type Assets = World;
    type Effect = Effect;

    fn new(&Settings { size }: &Settings, seed: u64) -> Result<(Self, World), Invalid> {
        let side = i32::try_from(size).ok().filter(|side| (MIN_SIZE..=MAX_SIZE).contains(side));
        let side = side.ok_or_else(|| {
            Invalid::new(format_args!("size must be from {MIN_SIZE} to {MAX_SIZE}, not {size}"))
        })?;
        let mut rng = Rng::new(seed);
        let world = World::open(side, CLASSES, &mut rng);
        Ok((Self { battle: Battle::new(rng) }, world))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        self.battle.step(step);
    }

    fn validate(&self, world: &World) -> Result<(), Invalid> {
        self.battle.validate(world, Self::SEATS)
    }
}

impl ShipGame for Space {
    fn battle(&self) -> &Battle {
        &self.battle
    }
}

/// Flies a class picked at random, hunts the nearest rival, leads its shots and dodges.
#[derive(Debug, Default)]
pub struct SpaceBot(Pilot);

impl Bot<Space> for SpaceBot {
    fn think(&mut self, game: &Space, think: &mut Think<Space>) {
        self.0.think(&game.battle, think);
    }
}
