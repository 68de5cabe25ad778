//! A game's view in the registry of games.

use std::sync::Arc;

use tickwire_sim::{Game, Invalid};

use crate::View;
use crate::stage::{Stage, Staged};

/// Makes a game's [`View`], with the types erased. It is an extension of the game's registry entry.
#[derive(Clone)]
pub struct Viewer {
    make: Arc<dyn Fn() -> Result<Box<dyn Stage>, Invalid> + Send + Sync>,
    make_default: fn() -> Box<dyn Stage>,
    /// The program's name.
    pub(crate) program: Arc<str>,
    /// The game's name, if the program has several games.
    game: Option<&'static str>,
}

impl Viewer {
    /// `G` as `V` shows it, in a program of the game's name.
    pub fn of<G: Game, V: View<G>>() -> Self {
        Self::with(G::NAME, false, || Ok(V::default()))
    }

    /// `G` as the views that `make` gives show it, in `program`.
    pub fn with<G: Game, V: View<G>>(
        program: &str,
        has_other_games: bool,
        make: impl Fn() -> Result<V, Invalid> + Send + Sync + 'static,
    ) -> Self {
        Self {
            make: Arc::new(move || Ok(Box::new(Staged::new(make()?)))),
            make_default: || Box::new(Staged::<G, V>::new(V::default())),
            program: program.into(),
            game: has_other_games.then_some(G::NAME),
        }
    }

    pub(crate) fn stage(&self) -> Result<Box<dyn Stage>, Invalid> {
        (self.make)()
    }

    /// For a caller that cannot report an error. It falls back to the default view.
    pub(crate) fn another_stage(&self) -> Box<dyn Stage> {
        self.stage().unwrap_or_else(|_| (self.make_default)())
    }

    /// A window's title. `room` is given unless it has the game's name.
    pub(crate) fn title(&self, room: Option<&str>) -> String {
        let room = room.map(|room| format!(" ({room})")).unwrap_or_default();
        match self.game.filter(|game| **game != *self.program) {
            Some(game) => format!("{game}{room} - {}", self.program),
            None => format!("{}{room}", self.program),
        }
    }
}
