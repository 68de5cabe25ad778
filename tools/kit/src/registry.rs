//! What the command line keeps with each of a program's [`Games`]. No command is generic.

use std::sync::Arc;

use anyhow::{Context, Result};
use tickwire_check::{Check, RandomBot};
use tickwire_protocol::unwind;
use tickwire_replay::{Entry, Games};
use tickwire_sim::dynamic::{DynGame, DynSimulation};
use tickwire_sim::{Bot, Game, Invalid, Plain, Rng, Seat};
use tickwire_ui::{BotMaker, Brain, Viewer};

/// The bots of a game that has no [`BotMaker`] of its own, which are not offered to a lone player.
struct FallbackBots(BotMaker);

pub fn add<G: Game>(games: &mut Games) {
    games.add::<G>().extend::<G>(Check::<G>::new().into_dyn());
    games.extend::<G>(FallbackBots(BotMaker::of::<G, _>(RandomBot::default)));
}

/// The bot of a game that is described at run time.
pub type DynBot = fn(&DynSimulation, Seat, &mut Rng) -> Result<Vec<Plain>, Invalid>;

pub fn add_dyn(games: &mut Games, game: Arc<dyn DynGame>, bot: DynBot) {
    let or_crash = move |state: &DynSimulation, seat, rng: &mut Rng| {
        bot(state, seat, rng).unwrap_or_else(|why| unwind::crash(why))
    };
    games.add_dyn(game.clone()).extend_last(Check::of_dyn(game, or_crash));
    games.extend_last(FallbackBots(BotMaker(Arc::new(move || {
        Box::new(move |state, seat, rng| match bot(state, seat, rng) {
            Ok(commands) => commands.into_iter().map(Ok).collect(),
            Err(why) => vec![Err(why)],
        })
    }))));
}

pub fn check_with<G: Game, B: Bot<G>>(
    games: &mut Games,
    make: impl Fn() -> B + Clone + Send + Sync + 'static,
) {
    games.extend::<G>(Check::<G>::new().bot_with(make).into_dyn());
}

/// The newest rules of the game called `name`, or of the default game.
pub fn find<'a>(games: &'a Games, name: Option<&str>) -> Result<&'a Entry> {
    let name = name.unwrap_or(games.entries()[0].name());
    let names = || games.names().join(", ");
    let in_any_case = || games.names().into_iter().find(|own| own.eq_ignore_ascii_case(name));
    games
        .newest(name)
        .or_else(|| games.newest(in_any_case()?))
        .with_context(|| format!("there is no game {name:?}: choose from {}", names()))
}

pub fn new_brain(entry: &Entry) -> Brain {
    let plain = || entry.extension::<FallbackBots>().map(|bots| &bots.0);
    entry.extension::<BotMaker>().or_else(plain).expect("every game has a bot").0()
}

pub fn check(entry: &Entry) -> Check {
    entry.extension::<Check>().expect("every game has a check").clone()
}

pub fn viewer(entry: &Entry) -> Option<Viewer> {
    entry.extension().cloned()
}
