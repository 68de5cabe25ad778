//! The games of a page.

use std::cell::RefCell;

use tickwire_sim::{Game, Invalid};
use tickwire_ui::{View, Views};

use crate::browser;
use crate::player::{self, NewPlayer};

thread_local! {
    /// Carries the games from `main`, which runs as the wasm loads, to the page's host.
    pub static OFFERED: RefCell<Games> = RefCell::default();
}

/// The games that a page can play and replay.
#[derive(Default)]
#[doc(hidden)]
pub struct Games {
    entries: Vec<Entry>,
    pub(crate) views: Views,
}

struct Entry {
    name: &'static str,
    rules: u32,
    new_player: NewPlayer,
}

impl Games {
    /// No games yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `G` as `V` shows it. Rooms are opened with the highest rules of a name.
    pub fn add<G: Game, V: View<G>>(&mut self) -> &mut Self {
        let new_player = player::new_player::<G, V>;
        self.entries.push(Entry { name: G::NAME, rules: G::RULES, new_player });
        self.views.add::<G, V>();
        self
    }

    /// Hands the games to the page, which runs them once `main` has returned.
    pub fn offer(self) {
        std::panic::set_hook(Box::new(|panic| browser::show_crash(&panic.to_string())));
        OFFERED.set(self);
    }

    pub(crate) fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for entry in &self.entries {
            if !names.iter().any(|name| name == entry.name) {
                names.push(entry.name.to_owned());
            }
        }
        names
    }

    /// With no `rules`, the highest.
    pub(crate) fn find(&self, name: &str, rules: Option<u32>) -> Result<NewPlayer, Invalid> {
        let named = || self.entries.iter().filter(|entry| entry.name == name);
        let Some(newest) = named().max_by_key(|entry| entry.rules) else {
            let known = if self.entries.is_empty() {
                "no game with a view".to_owned()
            } else {
                self.names().join(", ")
            };
            return Err(Invalid::new(format_args!(
                "the room plays {name}, and this page has {known}"
            )));
        };
        let rules = rules.unwrap_or(newest.rules);
        named().rfind(|entry| entry.rules == rules).map(|entry| entry.new_player).ok_or_else(|| {
            Invalid::new(format_args!(
                "the room plays {name} by rules {rules}, and this page has rules {}",
                newest.rules
            ))
        })
    }
}
