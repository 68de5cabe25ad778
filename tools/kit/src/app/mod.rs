//! A program's games, which become a command line, or in wasm a page.

#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod web;

use std::marker::PhantomData;
use std::process::ExitCode;

use tickwire_sim::{Bot, Game};
use tickwire_ui::View;

#[cfg(not(target_family = "wasm"))]
pub use native::{Catalogue, Entry};
#[cfg(target_family = "wasm")]
use web::Catalogue;

/// Starts a command line for `G`, which is its default game.
///
/// Built for wasm, the same program is the browser's client for each game that has a view.
pub fn app<G: Game>() -> App<G> {
    App::<G> { catalogue: Catalogue::default(), latest: PhantomData }.game()
}

/// A command line, being put together. `G` is the game that was added last.
#[must_use]
pub struct App<G> {
    catalogue: Catalogue,
    latest: PhantomData<G>,
}

impl<G: Game> App<G> {
    /// Shows `G` through `V`, in `play`, in `replay` and in a browser.
    pub fn view<V: View<G>>(mut self) -> Self {
        self.catalogue.set_view::<G, V>();
        self
    }

    /// Has `B` play `G` in `bots`, `demo`, `play --bots` and `check`. Otherwise bots send random
    /// commands.
    pub fn bot<B: Bot<G>>(mut self) -> Self {
        self.catalogue.set_bot::<G, B>();
        self
    }

    /// Adds another game, or the same game's earlier rules so that old logs go on playing. Rooms
    /// are opened with the highest rules of a name.
    pub fn game<H: Game>(mut self) -> App<H> {
        self.catalogue.add::<H>();
        App { catalogue: self.catalogue, latest: PhantomData }
    }

    /// Runs the command that the process was started with. Return the result from `main`.
    pub fn run(self) -> ExitCode {
        self.catalogue.run()
    }
}
