//! The games that a program can replay.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_protocol::Header;
use tickwire_sim::{Game, Invalid};

use crate::Error;
use crate::run::{self, Run};

type Start = fn(&Header) -> Result<Box<dyn Run>, Invalid>;

/// The games that a program can replay, by name and rules. Keeping a game's old rules beside its
/// new ones keeps old logs playing.
#[derive(Clone, Debug, Default)]
pub struct Games(BTreeMap<(&'static str, u32), Start>);

impl Games {
    /// No games yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `G`, in place of any game with the same name and rules.
    pub fn add<G: Game>(&mut self) -> &mut Self {
        self.0.insert((G::NAME, G::RULES), run::start::<G>);
        self
    }

    /// Tick 0 of the match that `header`, on line `number`, describes.
    pub(crate) fn start(&self, header: &Header, number: u64) -> Result<Box<dyn Run>, Error> {
        self.find(header, number)?(header).map_err(|cause| Error::line(number, cause))
    }

    pub(crate) fn find(&self, header: &Header, number: u64) -> Result<Start, Error> {
        let (game, rules) = (header.game.as_str(), header.rules);
        if let Some((_, start)) = self.0.iter().find(|(key, _)| **key == (game, rules)) {
            return Ok(*start);
        }
        let same_game = self.0.keys().filter(|(name, _)| *name == game);
        let known_rules: Vec<_> = same_game.map(|(_, rules)| rules.to_string()).collect();
        let cause = if known_rules.is_empty() {
            let names: BTreeSet<_> = self.0.keys().map(|(name, _)| *name).collect();
            let names = Vec::from_iter(names).join(", ");
            let names = if names.is_empty() { "no games" } else { &names };
            format!("the log is of the game {game}, and this program knows {names}")
        } else {
            let known = known_rules.join(", ");
            format!("the log needs rules {rules} of {game}, and this program has rules {known}")
        };
        Err(Error::line(number, cause))
    }
}
