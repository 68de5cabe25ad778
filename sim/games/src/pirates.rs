//! Sloops that fight among islands, for 64 players. The rules are in [`ships`](crate::ships).

use serde::{Deserialize, Serialize};
use tickwire_sim::{Bot, Game, Invalid, Rng, Step, Think};

use crate::ships::{Battle, Class, Command, Effect, Pilot, ShipGame, World};

/// Twenty seconds' sail: a few ships soon meet, and a full room still has water to turn in.
const SIDE: i32 = 3_600;

/// The state of a match of Pirates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Pirates {
    #[serde(serialize_with = "Battle::pack", deserialize_with = "Battle::unpack")]
    battle: Battle,
}

impl Game for Pirates {
    const NAME: &str = "pirates";
    const RULES: u32 = 1;
    const RATE: u16 = 30;
    const SEATS: u8 = 64;

    type Settings = ();
    type Command = Command;
    type Assets = World;
    type Effect = Effect;

    fn new(_: &(), seed: u64) -> Result<(Self, World), Invalid> {
        let mut rng = Rng::new(seed);
        let world = World::open(SIDE, &[Class::Sloop], &mut rng).with_islands(&mut rng);
        Ok((Self { battle: Battle::new(rng) }, world))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        self.battle.step(step);
    }

    fn validate(&self, world: &World) -> Result<(), Invalid> {
        self.battle.validate(world, Self::SEATS)
    }
}

impl ShipGame for Pirates {
    fn battle(&self) -> &Battle {
        &self.battle
    }
}

/// Sails round islands to the nearest rival, circles it, and leads its shots.
#[derive(Debug, Default)]
pub struct PiratesBot(Pilot);

impl Bot<Pirates> for PiratesBot {
    fn think(&mut self, game: &Pirates, think: &mut Think<Pirates>) {
        self.0.think(&game.battle, think);
    }
}
