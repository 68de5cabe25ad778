//! A platform fighter for two to four, at 60 ticks a second.
//!
//! Lengths are in metres from the middle of the stage's floor, and the y axis points down.

mod bot;
mod brain;
mod combat;
mod fighter;
mod lobby;
mod moves;
mod rules;
pub mod stage;

use serde::{Deserialize, Serialize};
use tickwire_physics::World;
use tickwire_sim::geometry::Vec2;
use tickwire_sim::{Buttons, Game, Inputs, Invalid, Plain, Seat, Step, Tick};

use crate::settings::within;
pub use bot::DuelBot;
pub use brain::Strength;
pub use combat::Shot;
pub use fighter::{Act, Fighter};
pub use lobby::Entrant;
pub use moves::{Move, MoveKind, Style};

/// What a player can hold down.
pub mod button {
    use tickwire_sim::Buttons;

    /// Runs left.
    pub const LEFT: Buttons = Buttons::bit(0);
    /// Runs right.
    pub const RIGHT: Buttons = Buttons::bit(1);
    /// Jumps, and once more in the air.
    pub const JUMP: Buttons = Buttons::bit(2);
    /// Falls fast, and through platforms.
    pub const DOWN: Buttons = Buttons::bit(3);
    /// The quick attack.
    pub const QUICK: Buttons = Buttons::bit(4);
    /// The strong attack.
    pub const STRONG: Buttons = Buttons::bit(5);
    /// The fighter's own attack.
    pub const SPECIAL: Buttons = Buttons::bit(6);
    /// Holds the shield up.
    pub const SHIELD: Buttons = Buttons::bit(7);
}

/// The fighters stand still for this long before a fight.
pub const INTRO_TICKS: u32 = 150;
/// After a fight, the time in which its last blow is shown again.
pub const REPLAY_TICKS: u32 = 220;
/// The result then stays for this long, unless everybody asks for a rematch.
pub const RESULT_TICKS: u32 = 480;
/// A blow that is older than this has not ended the fight.
pub const LAST_BLOW_TICKS: Tick = 150;

/// What a room of Duel is created with. The numbers are wide so that any mistake reaches
/// [`Duel::new`], which names the range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Each fighter's, from 1 to 9.
    pub lives: i64,
    /// How long a fight can last, from 10 to 3,600.
    pub seconds: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { lives: 3, seconds: 120 }
    }
}

/// The settings, once they are known to be sound.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Terms {
    /// See [`Settings::lives`].
    pub lives: u8,
    /// See [`Settings::seconds`].
    pub seconds: u32,
}

/// What a player can do. A person also brings a [`Style`] to their join, which a bot does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    /// The [buttons](button) that they hold from now on.
    Hold(Buttons),
    /// Their fighter for the next fight.
    Choose(Style),
    /// Whether they want to be in it.
    Ready(bool),
}

/// Something to be seen or heard once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A fighter has jumped from here.
    Jump(Vec2),
    /// A move has begun to strike here.
    Strike(Vec2, MoveKind),
    /// A blow has landed here, and launched its victim at this many metres a second.
    Hit(Vec2, u8),
    /// A shield has taken a blow here.
    Block(Vec2),
    /// This seat's fighter has left the stage here.
    Out(Vec2, Seat),
}

/// What a room is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// Players choose. If enough are ready, a fight starts in this many ticks.
    Lobby(Option<u32>),
    /// This many ticks into a fight, its intro included.
    Fight(u32),
    /// This many ticks after one.
    Over(u32),
}

/// How a fight has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// None in a draw.
    pub winner: Option<Seat>,
}

/// The state of a room of Duel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Duel {
    /// What it is doing.
    pub phase: Phase,
    /// Who is seated, in seat order.
    pub entrants: Vec<Entrant>,
    /// Those of the present fight, in seat order.
    pub fighters: Vec<Fighter>,
    /// The fireballs in the air.
    pub shots: Vec<Shot>,
    /// When the latest blow of the fight landed, and where.
    pub last_blow: Option<(Tick, Vec2)>,
    /// That of the last fight, until the next begins.
    pub outcome: Option<Outcome>,
    inputs: Inputs,
    world: World,
}

impl Game for Duel {
    const NAME: &str = "duel";
    const RATE: u16 = 60;
    const SEATS: u8 = 4;
    const SLACK_MS: u8 = 50;
    const HISTORY_TICKS: u16 = 420;

    type Settings = Settings;
    type Command = Command;
    type Assets = Terms;
    type Effect = Effect;

    fn new(settings: &Settings, _: u64) -> Result<(Self, Terms), Invalid> {
        let lives = within("lives", settings.lives, 1, 9)?;
        let terms = Terms { lives, seconds: within("seconds", settings.seconds, 10, 3_600)? };
        let (entrants, fighters, shots, last_blow, outcome, inputs) = Default::default();
        let (phase, world) = (Phase::Lobby(None), stage::build());
        Ok((Self { phase, entrants, fighters, shots, last_blow, outcome, inputs, world }, terms))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        self.advance(step);
    }

    fn outcome(&self) -> Option<Plain> {
        Plain::encode(&self.outcome?).ok()
    }

    fn validate(&self, terms: &Terms) -> Result<(), Invalid> {
        let fit = |seats: Vec<Seat>| {
            seats.is_sorted_by(|a, b| a < b) && seats.iter().all(|it| it.0 < Self::SEATS)
        };
        let is_sound = fit(self.entrants.iter().map(|it| it.seat).collect())
            && fit(self.fighters.iter().map(|it| it.seat).collect())
            && self.fighters.iter().all(|fighter| fighter.lives <= terms.lives)
            && self.shots.len() <= combat::MAX_SHOTS
            && self.world.config() == stage::CONFIG
            && self.world.bodies().count() == stage::BODIES + self.fighters.len()
            && self.world.ropes().count() + self.world.welds().count() == 0;
        is_sound.then_some(()).ok_or_else(|| Invalid::new("no fight could have come to this state"))
    }
}

impl Duel {
    /// The player in a seat.
    pub fn entrant(&self, seat: Seat) -> Option<&Entrant> {
        self.entrants.iter().find(|entrant| entrant.seat == seat)
    }

    /// The fighter that the player in a seat steers.
    pub fn fighter(&self, seat: Seat) -> Option<&Fighter> {
        self.fighters.iter().find(|fighter| fighter.seat == seat && !fighter.has_left())
    }

    /// Where the middle of each platform is.
    pub fn platforms(&self) -> impl Iterator<Item = Vec2> {
        self.world.bodies().filter(|body| body.is_one_way()).map(|body| body.position())
    }
}
