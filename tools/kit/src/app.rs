//! A program's games, which become a command line, or in wasm a page.

use std::marker::PhantomData;
use std::process::ExitCode;

use tickwire_replay::Games;
use tickwire_sim::{Bot, Game};
use tickwire_ui::{View, Viewer};

/// Starts a command line for `G`, which is its default game.
///
/// Built for wasm, the same program is the browser's client for each game that has a view.
pub fn app<G: Game>() -> App<G> {
    App::<G> { games: Games::new(), latest: PhantomData }.game()
}

/// A command line, being put together. `G` is the game that was added last.
#[must_use]
pub struct App<G> {
    games: Games,
    latest: PhantomData<G>,
}

impl<G: Game> App<G> {
    /// Shows `G` through `V`, in `play`, in `replay` and in a browser.
    pub fn view<V: View<G>>(mut self) -> Self {
        self.games.extend::<G>(Viewer::of::<G, V>());
        self
    }

    /// Has `B` play `G` in `bots`, `demo`, `play --bots` and `check`. Otherwise bots send random
    /// commands.
    #[cfg_attr(target_family = "wasm", expect(unused_mut, reason = "a page has no bots"))]
    pub fn bot<B: Bot<G>>(mut self) -> Self {
        #[cfg(not(target_family = "wasm"))]
        crate::registry::set_bot::<G, B>(&mut self.games);
        self
    }

    /// Adds another game, or the same game's earlier rules so that old logs go on playing. Rooms
    /// are opened with the highest rules of a name.
    #[cfg_attr(target_family = "wasm", expect(unused_mut, reason = "see below"))]
    pub fn game<H: Game>(mut self) -> App<H> {
        // A page has no use for a game until it has a view.
        #[cfg(not(target_family = "wasm"))]
        crate::registry::add::<H>(&mut self.games);
        App { games: self.games, latest: PhantomData }
    }

    /// Runs the command that the process was started with. Return the result from `main`.
    pub fn run(self) -> ExitCode {
        #[cfg(not(target_family = "wasm"))]
        return crate::commands::run(&self.games);
        #[cfg(target_family = "wasm")]
        {
            tickwire_web::offer(self.games);
            ExitCode::SUCCESS
        }
    }
}
