//! The menu's pages for one relay: its rooms, of which it shows one at a time, and a new one.

use std::num::NonZeroUsize;

use tickwire_protocol::{Label, ListedRoom, Password, RoomFilter};
use tickwire_sim::Invalid;

use super::{Choice, Entry, Menu, Note, Setup, neighbour, problem, title_case};
use crate::{Destination, Lobby};

#[derive(Default)]
pub struct Rooms {
    /// The relay, as it was typed.
    pub address: String,
    /// `None` until the relay has answered.
    pub lobby: Option<Lobby>,
    /// An index into `SHOWS`.
    show: usize,
    pub search: String,
    /// Counted from 0.
    page: usize,
    /// The room that the player turned to. It stays shown while the list changes.
    picked: Option<Label>,
    /// Whether the player came to this page backwards, and so starts at its end.
    is_at_end: bool,
    pub password: String,
    /// Whether the page for a new room is showing.
    pub is_starting: bool,
    pub new_name: String,
    pub is_unlisted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Show {
    All,
    OfTheGame,
    Joinable,
}

const SHOWS: [Show; 3] = [Show::All, Show::OfTheGame, Show::Joinable];

impl Rooms {
    pub fn at(address: &str) -> Self {
        Self { address: address.into(), ..Self::default() }
    }

    fn listed(&self) -> &[ListedRoom] {
        self.lobby.as_ref().map_or(&[], |lobby| &lobby.0.rooms)
    }

    fn pages(&self) -> usize {
        self.lobby.as_ref().map_or(1, |lobby| lobby.0.pages.max(1))
    }

    fn place(&self) -> usize {
        let picked = self.listed().iter().position(|it| Some(&it.room) == self.picked.as_ref());
        picked.unwrap_or(if self.is_at_end { self.listed().len().saturating_sub(1) } else { 0 })
    }

    pub fn shown(&self) -> Option<&ListedRoom> {
        self.listed().get(self.place())
    }

    pub fn has_others(&self) -> bool {
        self.listed().len() > 1 || self.pages() > 1
    }

    pub fn turn(&mut self, forwards: bool) {
        let (place, count) = (self.place(), self.listed().len().max(1));
        if self.pages() > 1 && place == if forwards { count - 1 } else { 0 } {
            self.page = neighbour(self.page, self.pages(), forwards);
            (self.picked, self.is_at_end) = (None, !forwards);
            self.lobby.iter_mut().for_each(|lobby| lobby.0.rooms.clear());
        } else {
            let next = self.listed().get(neighbour(place, count, forwards));
            self.picked = next.map(|it| it.room.clone());
        }
    }

    pub fn turn_show(&mut self, forwards: bool) {
        self.show = neighbour(self.show, SHOWS.len(), forwards);
        self.rewind();
    }

    /// For when the filter has changed.
    pub fn rewind(&mut self) {
        (self.page, self.is_at_end) = (0, false);
    }

    pub fn show_words(&self, game: &str) -> String {
        match SHOWS[self.show] {
            Show::All => "All rooms".into(),
            Show::OfTheGame => format!("{} rooms", title_case(game)),
            Show::Joinable => format!("{}, open to me", title_case(game)),
        }
    }

    pub fn words(&self) -> String {
        let Some(ListedRoom { room, game, seats, players, has_password, .. }) = self.shown() else {
            let has_answer = self.lobby.as_ref().is_some_and(|it| it.0.page == self.page + 1);
            return if has_answer { "No rooms" } else { "Asking…" }.into();
        };
        let place = if room == game { String::new() } else { format!(" in {room}") };
        let guard = if *has_password { ", password" } else { "" };
        format!("{}{place}, {} of {seats}{guard}", title_case(game.as_str()), players.len())
    }

    /// Where the room that is shown stands in the list.
    pub fn position(&self) -> String {
        let (room, page) = (self.place() + 1, self.page + 1);
        match (self.listed().len(), self.pages()) {
            (0, _) => String::new(),
            (count, 1) => format!("Room {room} of {count}. "),
            (count, pages) => format!("Room {room} of {count}, on page {page} of {pages}. "),
        }
    }

    /// `None` if the field is empty. Typing keeps it within what a password can be.
    fn password(&self) -> Option<Password> {
        self.password.parse().ok()
    }
}

impl Menu {
    /// While it shows a relay's rooms, that relay and which of them it wants to be
    /// [told](Self::list_rooms).
    pub fn browsing(&self) -> Option<(&str, RoomFilter)> {
        let (rooms, mut filter) = (self.rooms.as_ref()?, RoomFilter::default());
        filter.game = self.game().parse().ok().filter(|_| SHOWS[rooms.show] != Show::All);
        if SHOWS[rooms.show] == Show::Joinable {
            (filter.free, filter.has_password) = (1, Some(false));
        }
        (filter.search, filter.page) = (rooms.search.clone(), NonZeroUsize::new(rooms.page + 1));
        Some((&rooms.address, filter))
    }

    /// Shows these rooms in place of those so far, or why there are none.
    pub fn list_rooms(&mut self, lobby: Result<Lobby, Invalid>) {
        match (&mut self.rooms, lobby) {
            (Some(rooms), Ok(lobby)) => {
                rooms.lobby = Some(lobby);
                rooms.page = rooms.page.min(rooms.pages() - 1);
            }
            // Once a list has arrived, a failure keeps the page open, so typed text is not lost.
            (Some(rooms), Err(why)) if rooms.lobby.is_none() => {
                let why = format!("No rooms could be listed at {}: {why}.", rooms.address);
                self.refuse(&Choice::Join(String::new()), why);
            }
            _ => {}
        }
    }

    /// Whether a new room can have this name, once the relay has said if it `is_stored`. If not,
    /// the menu says why.
    pub fn check_name(&mut self, name: &str, is_stored: bool) -> Option<Destination> {
        let lobby = self.rooms.as_ref()?.lobby.clone().unwrap_or_default();
        let refuse = |why| (Entry::RoomName, problem(&format!("Could not start it: {why}.")));
        let checked = lobby.start(name, self.game(), is_stored);
        checked.map_err(|why| (self.focus, self.note) = refuse(why)).ok()
    }

    pub(super) fn choose_room(&mut self) -> Option<Choice> {
        let rooms = self.rooms.as_ref()?;
        let (address, password) = (rooms.address.clone(), rooms.password());
        if rooms.is_starting {
            let (name, is_unlisted) = (rooms.new_name.clone(), rooms.is_unlisted);
            let setup = Some(Setup { settings: self.settings().to_vec(), is_unlisted });
            let room = self.check_name(&name, false)?;
            return Some(Choice::Room { address, room, password, setup });
        }
        let listed = rooms.shown()?;
        if listed.has_password && password.is_none() {
            let news = format!("Room {} has a password. Type it and press Enter.", listed.room);
            (self.focus, self.note) = (Entry::Password, Some(Note::News(news)));
            return None;
        }
        let password = password.filter(|_| listed.has_password);
        Some(Choice::Room { address, room: listed.into(), password, setup: None })
    }

    pub(super) fn go_back(&mut self) {
        self.note = None;
        match &mut self.rooms {
            Some(rooms) if rooms.is_starting => {
                (rooms.is_starting, self.focus) = (false, Entry::NewRoom)
            }
            _ => (self.rooms, self.focus) = (None, Entry::Rooms),
        }
    }
}
