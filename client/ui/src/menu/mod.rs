//! The menu on Esc. It only finds out what the player wants; its owner carries that out.

mod card;
mod entry;
mod fields;
mod nearby;
mod rooms;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use tickwire_protocol::Password;
use tickwire_sim::Name;

use self::entry::Entry;
use self::nearby::Nearby;
pub use self::nearby::NearbyGame;
use self::rooms::Rooms;
use crate::{
    Action, Button, Destination, Input, Key, Part, Point, Rect, Shell, Switches, pads::PadKeys,
    stand_ins::StandIns,
};

/// What the player has chosen in a [`Menu`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Choice {
    /// A new match of the menu's game, against bots.
    Bots,
    /// A new match that other machines can join.
    Host,
    /// The match at this address, which is as they typed it but for spaces at its ends.
    Join(String),
    /// The match in this room among the peers on the local network, or a new one if there is none.
    Nearby {
        /// The game's name.
        game: String,
        /// The room's name.
        room: String,
    },
    /// Whichever room of the menu's game the relay at this address chooses.
    Quick(String),
    /// A room at this address.
    Room {
        /// As for `Join`.
        address: String,
        /// Which.
        room: Destination,
        /// Its password.
        password: Option<Password>,
        /// What to start it with, if it is to be new. Its name then has to be
        /// [free](Menu::check_name).
        setup: Option<Setup>,
    },
    /// To close the program.
    Quit,
}

/// What the player has chosen for a new room.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    /// Each setting with its value as typed, which is JSON or else a string.
    pub settings: Vec<(String, String)>,
    /// Whether it is to be in no list.
    pub is_unlisted: bool,
}

/// Chooses a game, a name and whom to play with, by keyboard, pointer, touch or gamepad.
///
/// While it is open, give it the input and draw it over the game. It stays open after a choice,
/// so that its owner can [`tell`](Self::tell) how that is going, and then close it.
pub struct Menu {
    /// Whether there is a match to go back to. Without one the player cannot close the menu.
    pub can_resume: bool,
    /// Says which entries there are.
    pub shell: Shell,
    program: String,
    is_open: bool,
    games: Vec<String>,
    game: usize,
    /// What the name's field held when it was last valid.
    name: Name,
    typed_name: String,
    address: String,
    nearby: Nearby,
    /// The pages of a relay, while one of those is showing.
    rooms: Option<Rooms>,
    /// Each game's settings, for a new room.
    settings: BTreeMap<String, Vec<(String, String)>>,
    /// Which of the chosen game's settings is shown.
    setting: usize,
    focus: Entry,
    note: Option<Note>,
    pointer: Option<Point>,
    stand_ins: StandIns,
    pad_keys: PadKeys,
    /// Where the entries were last drawn, in the scene's pixels.
    places: Vec<(Entry, Rect)>,
}

/// Stands in for the help on the entry in focus.
enum Note {
    News(String),
    Problem(String),
}

impl Menu {
    /// A closed menu with `game` chosen. It offers `games` too, if any of them is another.
    pub fn new(program: &str, game: &str, games: &[&str], name: Name) -> Self {
        let mut offered = Vec::new();
        for &other in games.iter().chain([&game]) {
            if !offered.contains(&other) {
                offered.push(other);
            }
        }
        Self {
            can_resume: true,
            shell: Shell::STANDARD,
            program: program.to_owned(),
            is_open: false,
            game: offered.iter().position(|&other| other == game).unwrap_or_default(),
            games: offered.iter().map(|&name| name.to_owned()).collect(),
            typed_name: name.to_string(),
            name,
            address: String::new(),
            nearby: Nearby::default(),
            rooms: None,
            settings: BTreeMap::new(),
            setting: 0,
            focus: Entry::Resume,
            note: None,
            pointer: None,
            stand_ins: StandIns::default(),
            pad_keys: PadKeys::default(),
            places: Vec::new(),
        }
    }

    /// Opens it at its first entry.
    pub fn open(&mut self) {
        (self.is_open, self.focus) = (true, self.entries()[0]);
        (self.stand_ins, self.pad_keys) = Default::default();
        (self.note, self.pointer, self.typed_name) = (None, None, self.name.to_string());
    }

    /// Closes it.
    pub fn close(&mut self) {
        (self.is_open, self.rooms) = (false, None);
    }

    /// Whether it is showing.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Whether a field has the keyboard.
    pub fn wants_text(&self) -> bool {
        self.is_open && self.focus.is_field()
    }

    /// The chosen game.
    pub fn game(&self) -> &str {
        &self.games[self.game]
    }

    /// The chosen name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// A window's title that names the entry in focus, which a screen reader can speak.
    pub fn title(&self) -> String {
        let entry = match self.offer_of(self.focus) {
            Some(words) if self.focus != Entry::Game => format!("{}: {words}", self.focus.label()),
            _ => self.focus.label().to_owned(),
        };
        format!("{} menu: {entry}", self.program)
    }

    /// Offers these matches on the local network, in place of those offered so far.
    pub fn list_nearby(&mut self, games: impl IntoIterator<Item = NearbyGame>) {
        self.nearby.found = games.into_iter().collect();
    }

    /// Fills in the address to join.
    pub fn suggest(&mut self, address: impl Into<String>) {
        self.address = address.into();
    }

    /// Opens it with some news, such as an address to give out.
    pub fn tell(&mut self, news: impl Into<String>) {
        self.open();
        self.note = Some(Note::News(news.into()));
    }

    /// Opens it with the reason why `choice` came to nothing, ready for another try.
    pub fn refuse(&mut self, choice: &Choice, problem: impl Into<String>) {
        self.rooms.take_if(|_| !matches!(choice, Choice::Room { .. } | Choice::Quick(_)));
        self.open();
        self.note = Some(Note::Problem(problem.into()));
        self.focus = match choice {
            Choice::Bots => Entry::Bots,
            Choice::Host => Entry::Host,
            Choice::Room { .. } | Choice::Quick(_) if self.rooms.is_none() => Entry::Join,
            Choice::Room { setup: Some(_), .. } => Entry::Start,
            Choice::Room { password: Some(_), .. } => {
                self.rooms.iter_mut().for_each(|rooms| rooms.password.clear());
                Entry::Password
            }
            Choice::Room { .. } => Entry::Room,
            Choice::Quick(_) => Entry::Quick,
            Choice::Join(_) => Entry::Join,
            Choice::Nearby { .. } => Entry::Nearby,
            Choice::Quit => Entry::Quit,
        };
    }

    /// Takes one input.
    pub fn input(&mut self, input: Input, switches: &mut Switches) -> Option<Choice> {
        let inputs = self.pad_keys.of(input).into_iter().chain([input]);
        let inputs = Vec::from_iter(inputs.flat_map(|input| self.stand_ins.of(input)));
        inputs.into_iter().find_map(|input| self.take(input, switches))
    }

    fn take(&mut self, input: Input, switches: &mut Switches) -> Option<Choice> {
        match input {
            Input::Text { character } => self.type_in(character),
            Input::PointerMove { at } => self.pointer = Some(at),
            Input::PointerDown { at, button: Button::Left } => return self.click(at, switches),
            Input::KeyDown { key, repeat } => match key {
                Key::Up => self.step(false),
                Key::Down | Key::Tab => self.step(true),
                Key::Left | Key::Right if self.focus.is_in_foot() => self.step(key == Key::Right),
                Key::Left | Key::Right => self.turn(key == Key::Right),
                Key::Backspace => self.edit(|text| _ = text.pop()),
                Key::Delete => self.edit(String::clear),
                _ if repeat => {}
                Key::Escape if self.rooms.is_some() => self.go_back(),
                Key::Escape | Key::Menu if self.can_resume => self.close(),
                _ if self.can_resume
                    && self.shell.action_of(key, self.wants_text()) == Some(Action::Menu) =>
                {
                    self.close();
                }
                // An address has no spaces, so there a gamepad's A can mean "join".
                Key::Space
                    if matches!(self.focus, Entry::Name | Entry::Password | Entry::Value) => {}
                Key::Enter | Key::Space => return self.activate(switches),
                _ => {}
            },
            _ => {}
        }
        None
    }

    fn entries(&self) -> Vec<Entry> {
        let is_offered = |entry: &Entry| match entry {
            Entry::Resume => self.can_resume,
            Entry::Game => self.games.len() > 1,
            Entry::Name => self.shell.has(Part::MenuName),
            Entry::Bots => self.shell.has(Part::MenuBots),
            Entry::Nearby => self.shell.has(Part::MenuNearby),
            Entry::Host => self.shell.has(Part::MenuHost),
            Entry::Join | Entry::Rooms => self.shell.has(Part::MenuRooms),
            Entry::Setting | Entry::Value => !self.settings().is_empty(),
            _ => true,
        };
        let page = match &self.rooms {
            Some(rooms) if rooms.is_starting => Entry::NEW_ROOM_PAGE,
            Some(_) => Entry::ROOMS_PAGE,
            None => Entry::FIRST_PAGE,
        };
        page.iter().copied().filter(is_offered).collect()
    }

    fn step(&mut self, forwards: bool) {
        let entries = self.entries();
        let place = entries.iter().position(|&entry| entry == self.focus);
        let next = place.map_or(0, |place| neighbour(place, entries.len(), forwards));
        (self.focus, self.note, self.pointer) = (entries[next], None, None);
    }

    /// What an entry with arrows shows now.
    fn offer_of(&self, entry: Entry) -> Option<String> {
        match entry {
            Entry::Game => Some(title_case(self.game())),
            Entry::Nearby => Some(self.nearby.words(self.game())),
            Entry::Show => Some(self.rooms.as_ref()?.show_words(self.game())),
            Entry::Room => Some(self.rooms.as_ref()?.words()),
            Entry::Setting => Some(self.settings().get(self.setting)?.0.clone()),
            _ => None,
        }
    }

    /// Shows the next of what the entry in focus offers.
    fn turn(&mut self, forwards: bool) {
        let settings = self.settings().len().max(1);
        match (self.focus, &mut self.rooms) {
            (Entry::Game, _) => {
                (self.game, self.setting) = (neighbour(self.game, self.games.len(), forwards), 0)
            }
            (Entry::Nearby, _) => self.nearby.turn(&self.games[self.game], forwards),
            (Entry::Show, Some(rooms)) => rooms.turn_show(forwards),
            (Entry::Room, Some(rooms)) => rooms.turn(forwards),
            (Entry::Setting, _) => self.setting = neighbour(self.setting, settings, forwards),
            _ => {}
        }
    }

    /// Whether `entry` has more to show than it does.
    fn has_others(&self, entry: Entry) -> bool {
        match entry {
            Entry::Nearby => self.nearby.has_others(self.game()),
            Entry::Room => self.rooms.as_ref().is_some_and(Rooms::has_others),
            _ => matches!(entry, Entry::Game | Entry::Show | Entry::Setting),
        }
    }

    fn click(&mut self, at: Point, switches: &mut Switches) -> Option<Choice> {
        let &(entry, rect) = self.places.iter().find(|(_, rect)| rect.contains(at))?;
        (self.focus, self.note) = (entry, None);
        match entry {
            _ if entry == Entry::Game
                || (self.has_others(entry) && card::is_on_arrow(rect, at)) =>
            {
                self.turn(at.x > card::value_of(rect).centre().x);
            }
            _ if entry.is_field()
                && (entry != Entry::Join || card::value_of(rect).contains(at)) => {}
            _ => return self.activate(switches),
        }
        None
    }

    fn activate(&mut self, switches: &mut Switches) -> Option<Choice> {
        let address = self.address.trim();
        match self.focus {
            Entry::Resume if self.can_resume => self.close(),
            Entry::Resume => {}
            Entry::Game | Entry::Show | Entry::Setting => self.turn(true),
            Entry::Name | Entry::Search | Entry::Value => self.step(true),
            Entry::Unlisted => self.rooms.as_mut()?.is_unlisted ^= true,
            Entry::NewRoom => {
                (self.rooms.as_mut()?.is_starting, self.focus) = (true, Entry::RoomName)
            }
            Entry::Sound => switches.muted ^= true,
            Entry::Fullscreen => switches.fullscreen ^= true,
            Entry::Quit => return Some(Choice::Quit),
            Entry::Back => self.go_back(),
            _ if self.typed_name.trim().is_empty() => {
                (self.focus, self.note) = (Entry::Name, problem("Type a name first."));
            }
            Entry::Join | Entry::Rooms if address.is_empty() => {
                (self.focus, self.note) =
                    (Entry::Join, problem("Type the address that the host gave you first."));
            }
            Entry::Join => return Some(Choice::Join(address.to_owned())),
            Entry::Rooms => {
                (self.rooms, self.focus) = (Some(Rooms::at(without_ticket(address))), Entry::Room)
            }
            Entry::Quick => return Some(Choice::Quick(self.rooms.as_ref()?.address.clone())),
            Entry::Room | Entry::Password | Entry::RoomName | Entry::Start => {
                return self.choose_room();
            }
            Entry::Bots => return Some(Choice::Bots),
            Entry::Host => return Some(Choice::Host),
            Entry::Nearby => return Some(self.nearby.choice(self.game())),
        }
        None
    }
}

/// Hides a ticket, since it is as secret as a password and others may see the screen.
fn without_ticket(address: &str) -> &str {
    address.split_once("ticket=").map_or(address, |(head, _)| head.trim_end_matches(['#', '&']))
}

fn problem(words: &str) -> Option<Note> {
    Some(Note::Problem(words.to_owned()))
}

fn title_case(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn neighbour(place: usize, count: usize, forwards: bool) -> usize {
    (place + if forwards { 1 } else { count - 1 }) % count
}
