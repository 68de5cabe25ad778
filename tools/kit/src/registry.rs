//! What the command line keeps with each of a program's [`Games`]. No command is generic.

use std::sync::Arc;

use anyhow::{Context, Result};
use tickwire_check::{Check, RandomBot};
use tickwire_protocol::unwind;
use tickwire_replay::{Entry, Games};
use tickwire_sim::dynamic::{DynGame, DynSimulation};
use tickwire_sim::{Autopilot, Bot, Game, Invalid, Plain, Rng, Seat};
use tickwire_ui::Viewer;

/// Gives a bot's commands for a state of its own game.
pub type Brain = Box<dyn FnMut(&DynSimulation, Seat, &mut Rng) -> Vec<Result<Plain, Invalid>>>;

struct NewBrain(Box<dyn Fn() -> Brain + Send + Sync>);

pub fn add<G: Game>(games: &mut Games) {
    games.add::<G>().extend::<G>(Check::<G>::new().into_dyn());
    games.extend::<G>(NewBrain(Box::new(|| autopilot::<G>(RandomBot::default()))));
}

/// The bot of a game that is described at run time.
pub type DynBot = fn(&DynSimulation, Seat, &mut Rng) -> Result<Vec<Plain>, Invalid>;

pub fn add_dyn(games: &mut Games, game: Arc<dyn DynGame>, bot: DynBot) {
    let or_crash = move |state: &DynSimulation, seat, rng: &mut Rng| {
        bot(state, seat, rng).unwrap_or_else(|why| unwind::crash(why))
    };
    games.add_dyn(game.clone()).extend_last(Check::of_dyn(game, or_crash));
    games.extend_last(NewBrain(Box::new(move || {
        Box::new(move |state, seat, rng| match bot(state, seat, rng) {
            Ok(commands) => commands.into_iter().map(Ok).collect(),
            Err(why) => vec![Err(why)],
        })
    })));
}

pub fn set_bot<G: Game, B: Bot<G>>(
    games: &mut Games,
    make: impl Fn() -> B + Clone + Send + Sync + 'static,
) {
    games.extend::<G>(Check::<G>::new().bot_with(make.clone()).into_dyn());
    games.extend::<G>(NewBrain(Box::new(move || autopilot(make()))));
}

fn autopilot<G: Game>(bot: impl Bot<G>) -> Brain {
    let mut bot = Autopilot::new(bot);
    Box::new(move |state, seat, rng| {
        let state = state.typed::<G>().expect("a bot is registered with its game");
        bot.think(state, seat, rng).iter().map(Plain::encode).collect()
    })
}

/// The newest rules of the game called `name`, or of the default game.
pub fn find<'a>(games: &'a Games, name: Option<&str>) -> Result<&'a Entry> {
    let name = name.unwrap_or(games.entries()[0].name());
    let names = || games.names().join(", ");
    games
        .newest(name)
        .with_context(|| format!("there is no game {name:?}: choose from {}", names()))
}

pub fn new_brain(entry: &Entry) -> Brain {
    entry.extension::<NewBrain>().expect("every game has a bot").0()
}

pub fn check(entry: &Entry) -> Check {
    entry.extension::<Check>().expect("every game has a check").clone()
}

pub fn viewer(entry: &Entry) -> Option<Viewer> {
    entry.extension().cloned()
}
