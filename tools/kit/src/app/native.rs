//! The games of a binary. Commands find them by name, so no command is generic.

use std::process::ExitCode;

use anyhow::{Context, Result};
use tickwire_check::{Check, RandomBot};
use tickwire_protocol::Header;
use tickwire_replay::Games;
use tickwire_sim::{Bot, Game, Invalid, Plain};
use tickwire_ui::{View, Views};

use crate::commands::check::RunCheck;
use crate::flock::{self, NewBot};
use crate::window::{self, NewPlayer};

#[derive(Default)]
pub struct Catalogue(Vec<Entry>);

/// A game with its type erased.
pub struct Entry {
    pub name: &'static str,
    pub rules: u32,
    /// A room's header, if the game accepts the settings.
    pub header: fn(&Plain, u64) -> Result<Header, Invalid>,
    pub full_settings: fn(&Plain) -> Result<Plain, Invalid>,
    pub new_bot: NewBot,
    pub check: RunCheck,
    pub view: Option<ViewEntry>,
    add_to_games: fn(&mut Games),
}

pub struct ViewEntry {
    pub new_player: NewPlayer,
    add_to_views: fn(&mut Views),
}

impl Entry {
    fn of<G: Game>() -> Self {
        Self {
            name: G::NAME,
            rules: G::RULES,
            header: Header::for_game::<G>,
            full_settings: tickwire_sim::full_settings::<G>,
            new_bot: flock::new_bot::<G, RandomBot>,
            check: |options, settings| options.apply_to(Check::<G>::new(), settings),
            view: None,
            add_to_games: |games| _ = games.add::<G>(),
        }
    }
}

impl Catalogue {
    pub(super) fn add<G: Game>(&mut self) {
        self.0.push(Entry::of::<G>());
    }

    pub(super) fn set_view<G: Game, V: View<G>>(&mut self) {
        self.latest().view = Some(ViewEntry {
            new_player: window::new_player::<G, V>,
            add_to_views: |views| _ = views.add::<G, V>(),
        });
    }

    pub(super) fn set_bot<G: Game, B: Bot<G>>(&mut self) {
        self.latest().new_bot = flock::new_bot::<G, B>;
        self.latest().check =
            |options, settings| options.apply_to(Check::<G>::new().bot::<B>(), settings);
    }

    pub(super) fn run(self) -> ExitCode {
        crate::commands::run(&self)
    }

    fn latest(&mut self) -> &mut Entry {
        self.0.last_mut().expect("an app starts with a game")
    }

    /// The newest rules of the game called `name`, or of the default game.
    pub fn find(&self, name: Option<&str>) -> Result<&Entry> {
        let name = name.unwrap_or(self.0[0].name);
        let newest =
            self.0.iter().filter(|entry| entry.name == name).max_by_key(|entry| entry.rules);
        newest.with_context(|| format!("there is no game {name:?}: choose from {}", self.names()))
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub fn names(&self) -> String {
        let mut names = Vec::new();
        for entry in &self.0 {
            if !names.contains(&entry.name) {
                names.push(entry.name);
            }
        }
        names.join(", ")
    }

    pub fn games(&self) -> Games {
        let mut games = Games::new();
        self.0.iter().for_each(|entry| (entry.add_to_games)(&mut games));
        games
    }

    pub fn views(&self) -> Views {
        let mut views = Views::new();
        let entries = self.0.iter().filter_map(|entry| entry.view.as_ref());
        entries.for_each(|view| (view.add_to_views)(&mut views));
        views
    }
}
