//! A game as a check sees it: with its type erased, but for what only its types can tell.

use std::any::type_name;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use tickwire_replay::fields::Printer;
use tickwire_sim::dynamic::{self, DynGame, DynSimulation};
use tickwire_sim::{Bot, Game, Plain, Rng, Seat, Think};

use crate::random::{Generator, fits};

/// Enough to fill in the options and lists that the default settings leave empty.
const RANDOM_SETTINGS: usize = 50;

/// A bot in one seat.
pub type Brain = Box<dyn FnMut(&DynSimulation, Seat, &mut Rng) -> Vec<Command>>;
pub type NewBrain = Arc<dyn Fn() -> Brain + Send + Sync>;

#[derive(Clone)]
pub struct Subject {
    pub game: Arc<dyn DynGame>,
    /// Tells it from the program's other games.
    pub identity: String,
    pub printer: Printer,
    pub new_brain: Option<NewBrain>,
    /// False if its type of command has no values.
    pub takes_commands: bool,
    pub random_command: fn(&mut Generator, &mut Rng) -> Option<Command>,
    /// The default settings and some random ones, as MessagePack.
    pub sample_settings: fn(&mut Rng) -> Vec<Vec<u8>>,
}

// Nothing in it changes, and the game runs in other processes.
impl UnwindSafe for Subject {}
impl RefUnwindSafe for Subject {}

/// What a player wants to send.
pub struct Command {
    /// Its MessagePack.
    pub saved: Vec<u8>,
    /// What would be sent, or why nothing can be.
    pub sent: Result<Plain, String>,
}

impl Subject {
    pub fn of<G: Game>() -> Self {
        Self {
            identity: type_name::<G>().into(),
            printer: Printer::of::<G>(),
            takes_commands: size_of::<G::Command>() > 0,
            random_command: |generator, rng| generator.value(rng, fits::<G>).map(Command::of::<G>),
            sample_settings: |rng| {
                let mut generator = Generator::default();
                let random = std::iter::from_fn(|| generator.value(rng, |_| true));
                let all = [G::Settings::default()].into_iter().chain(random.take(RANDOM_SETTINGS));
                all.filter_map(|settings| rmp_serde::to_vec_named(&settings).ok()).collect()
            },
            ..Self::of_dyn(dynamic::of::<G>())
        }
    }

    /// With no types to make values from, all its commands are its bot's.
    pub fn of_dyn(game: Arc<dyn DynGame>) -> Self {
        Self {
            identity: game.describe().name.clone(),
            game,
            printer: Printer::SAVED,
            new_brain: None,
            takes_commands: true,
            random_command: |_, _| None,
            sample_settings: |_| Vec::new(),
        }
    }
}

pub fn brain<G: Game>(mut bot: impl Bot<G>) -> Brain {
    Box::new(move |simulation, seat, rng| {
        let simulation = simulation.typed().expect("a bot is given with its game");
        Think::run(&mut bot, simulation, seat, rng).into_iter().map(Command::of::<G>).collect()
    })
}

impl Command {
    fn of<G: Game>(command: G::Command) -> Self {
        let sent = || {
            let plain =
                Plain::encode(&command).map_err(|why| format!("It is no plain value: {why}"))?;
            let size = plain.as_bytes().len();
            if size > G::MAX_COMMAND_BYTES {
                return Err(format!("It has {size} bytes."));
            }
            plain
                .decode::<G::Command>()
                .map_err(|why| format!("It does not deserialize: {why}"))?;
            Ok(plain)
        };
        Self { saved: rmp_serde::to_vec_named(&command).unwrap_or_default(), sent: sent() }
    }
}

impl From<Plain> for Command {
    fn from(plain: Plain) -> Self {
        Self { saved: plain.as_bytes().to_vec(), sent: Ok(plain) }
    }
}
