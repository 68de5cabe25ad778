//! The games on the local network, of which the menu shows one at a time.

use super::{Choice, neighbour, title_case};

/// A match that a peer on the network is running.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NearbyGame {
    /// The game's name.
    pub game: String,
    /// The room's name.
    pub room: String,
    /// How many are seated.
    pub players: u8,
}

impl NearbyGame {
    /// Describes one.
    pub fn new(game: impl ToString, room: impl ToString, players: u8) -> Self {
        Self { game: game.to_string(), room: room.to_string(), players }
    }
}

#[derive(Default)]
pub struct Nearby {
    pub found: Vec<NearbyGame>,
    /// The game and room that the player turned to. It stays shown while the list changes.
    picked: Option<(String, String)>,
}

impl Nearby {
    /// Those found, and then a new match of `game` unless there is one.
    fn offers(&self, game: &str) -> Vec<NearbyGame> {
        let is_on = self.found.iter().any(|found| found.game == game && found.room == game);
        self.found.iter().cloned().chain((!is_on).then(|| NearbyGame::new(game, game, 0))).collect()
    }

    fn place(&self, offers: &[NearbyGame]) -> usize {
        let is_picked = |offer: &NearbyGame| {
            self.picked
                .as_ref()
                .is_some_and(|(game, room)| (game, room) == (&offer.game, &offer.room))
        };
        offers.iter().position(is_picked).unwrap_or(0)
    }

    fn shown(&self, game: &str) -> NearbyGame {
        let mut offers = self.offers(game);
        offers.swap_remove(self.place(&offers))
    }

    pub fn has_others(&self, game: &str) -> bool {
        self.offers(game).len() > 1
    }

    pub fn turn(&mut self, game: &str, forwards: bool) {
        let mut offers = self.offers(game);
        let next = offers.swap_remove(neighbour(self.place(&offers), offers.len(), forwards));
        self.picked = Some((next.game, next.room));
    }

    pub fn choice(&self, game: &str) -> Choice {
        let NearbyGame { game, room, .. } = self.shown(game);
        Choice::Nearby { game, room }
    }

    pub fn words(&self, game: &str) -> String {
        let shown = self.shown(game);
        let title = title_case(&shown.game);
        match (self.found.contains(&shown), shown.room == shown.game) {
            (false, _) => format!("Start {title}"),
            (true, true) => format!("{title}, {} playing", shown.players),
            (true, false) => format!("{title} in {}, {} playing", shown.room, shown.players),
        }
    }
}
