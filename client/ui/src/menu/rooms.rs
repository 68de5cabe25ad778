//! The menu's second page: the rooms of one relay, of which it shows one at a time.

use tickwire_protocol::{Label, Password};

use super::{neighbour, title_case};
use crate::lobby::{Listed, Lobby};

pub struct Rooms {
    /// The relay, as it was typed.
    pub address: String,
    /// `None` until the relay has answered.
    pub lobby: Option<Lobby>,
    /// The room that the player turned to. It stays shown while the list changes.
    picked: Option<Label>,
    pub new_name: String,
    pub password: String,
}

impl Rooms {
    pub fn at(address: &str) -> Self {
        let (lobby, picked, new_name, password) = Default::default();
        Self { address: address.into(), lobby, picked, new_name, password }
    }

    pub fn listed(&self) -> &[Listed] {
        self.lobby.as_ref().map_or(&[], Lobby::rooms)
    }

    fn place(&self) -> usize {
        self.listed().iter().position(|it| Some(&it.room) == self.picked.as_ref()).unwrap_or(0)
    }

    pub fn shown(&self) -> Option<&Listed> {
        self.listed().get(self.place())
    }

    pub fn turn(&mut self, forwards: bool) {
        let next = neighbour(self.place(), self.listed().len().max(1), forwards);
        self.picked = self.listed().get(next).map(|it| it.room.clone());
    }

    /// `None` if the field is empty. Typing keeps it within what a password can be.
    pub fn password(&self) -> Option<Password> {
        self.password.parse().ok()
    }

    pub fn words(&self) -> String {
        let Some(Listed { room, game, seats, players, has_password, .. }) = self.shown() else {
            return if self.lobby.is_some() { "No rooms" } else { "Asking…" }.into();
        };
        let place = if room == game { String::new() } else { format!(" in {room}") };
        let guard = if *has_password { ", password" } else { "" };
        format!("{}{place}, {} of {seats}{guard}", title_case(game.as_str()), players.len())
    }
}
