//! The menu on Esc. It only finds out what the player wants; its owner carries that out.

mod card;
mod entry;
mod nearby;
mod rooms;
#[cfg(test)]
mod tests;

use tickwire_protocol::{Label, Password};
use tickwire_sim::{Invalid, Name};

use self::entry::Entry;
use self::nearby::Nearby;
pub use self::nearby::NearbyGame;
use self::rooms::Rooms;
use crate::{
    Action, Button, Destination, Input, Key, Lobby, Part, Point, Rect, Shell, Switches,
    pads::PadKeys, stand_ins::StandIns,
};

/// The longest host name, with a scheme and a port.
const MAX_ADDRESS_CHARS: usize = 270;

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
    /// To be [told](Menu::list_rooms) the rooms at this address, for as long as it
    /// [is browsing](Menu::is_browsing).
    Browse(String),
    /// A room at this address.
    Room {
        /// As for `Join`.
        address: String,
        /// Which.
        room: Destination,
        /// Its password.
        password: Option<Password>,
        /// Whether the player means to start it, so that its name has to be
        /// [free](Menu::check_name).
        is_new: bool,
    },
    /// To close the program.
    Quit,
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
    /// The second page, while that is showing.
    rooms: Option<Rooms>,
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
        let entry = match (self.focus, &self.rooms) {
            (Entry::Nearby, _) => format!("Nearby: {}", self.nearby.words(self.game())),
            (Entry::Room, Some(rooms)) => format!("Room: {}", rooms.words()),
            (focus, _) => focus.label().to_owned(),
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

    /// Whether it shows a relay's rooms.
    pub fn is_browsing(&self) -> bool {
        self.rooms.is_some()
    }

    /// Shows these rooms in place of those so far, or why there are none.
    pub fn list_rooms(&mut self, lobby: Result<Lobby, Invalid>) {
        match (&mut self.rooms, lobby) {
            (Some(rooms), Ok(lobby)) => rooms.lobby = Some(lobby),
            // After one list, a failure must not cost what has been typed.
            (Some(rooms), Err(why)) if rooms.lobby.is_none() => {
                let why = format!("No rooms could be listed at {}: {why}.", rooms.address);
                self.rooms = None;
                self.refuse(&Choice::Browse(String::new()), why);
            }
            _ => {}
        }
    }

    /// Whether a new room can have this name, once the relay has said if it `is_stored`. If not,
    /// the menu says why.
    pub fn check_name(&mut self, name: &str, is_stored: bool) -> Option<Destination> {
        let lobby = self.rooms.as_ref()?.lobby.clone().unwrap_or_default();
        let refuse = |why| (Entry::NewRoom, problem(&format!("Could not start it: {why}.")));
        let checked = lobby.start(name, self.game(), is_stored);
        checked.map_err(|why| (self.focus, self.note) = refuse(why)).ok()
    }

    /// Opens it with some news, such as an address to give out.
    pub fn tell(&mut self, news: impl Into<String>) {
        self.open();
        self.note = Some(Note::News(news.into()));
    }

    /// Opens it with the reason why `choice` came to nothing, ready for another try.
    pub fn refuse(&mut self, choice: &Choice, problem: impl Into<String>) {
        self.rooms.take_if(|_| !matches!(choice, Choice::Room { .. }));
        self.open();
        self.note = Some(Note::Problem(problem.into()));
        self.focus = match choice {
            Choice::Bots => Entry::Bots,
            Choice::Host => Entry::Host,
            Choice::Room { is_new: true, .. } if self.is_browsing() => Entry::NewRoom,
            Choice::Room { password: Some(_), .. } if self.is_browsing() => {
                self.rooms.iter_mut().for_each(|rooms| rooms.password.clear());
                Entry::Password
            }
            Choice::Room { .. } if self.is_browsing() => Entry::Room,
            Choice::Join(_) | Choice::Browse(_) | Choice::Room { .. } => Entry::Join,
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
                Key::Escape if self.is_browsing() => self.go_back(),
                Key::Escape | Key::Menu if self.can_resume => self.close(),
                _ if self.can_resume
                    && self.shell.action_of(key, self.wants_text()) == Some(Action::Menu) =>
                {
                    self.close();
                }
                // An address has no spaces, so there a gamepad's A can mean "join".
                Key::Space if matches!(self.focus, Entry::Name | Entry::Password) => {}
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
            _ => true,
        };
        let page = if self.is_browsing() { Entry::ROOMS_PAGE } else { Entry::FIRST_PAGE };
        page.iter().copied().filter(is_offered).collect()
    }

    fn step(&mut self, forwards: bool) {
        let entries = self.entries();
        let place = entries.iter().position(|&entry| entry == self.focus);
        let next = place.map_or(0, |place| neighbour(place, entries.len(), forwards));
        (self.focus, self.note, self.pointer) = (entries[next], None, None);
    }

    /// Shows the next of what the entry in focus offers.
    fn turn(&mut self, forwards: bool) {
        match (self.focus, &mut self.rooms) {
            (Entry::Game, _) => self.game = neighbour(self.game, self.games.len(), forwards),
            (Entry::Nearby, _) => self.nearby.turn(&self.games[self.game], forwards),
            (Entry::Room, Some(rooms)) => rooms.turn(forwards),
            _ => {}
        }
    }

    /// Whether `entry` has more to show than it does.
    fn has_others(&self, entry: Entry) -> bool {
        match entry {
            Entry::Nearby => self.nearby.has_others(self.game()),
            Entry::Room => self.rooms.as_ref().is_some_and(|rooms| rooms.listed().len() > 1),
            _ => entry == Entry::Game,
        }
    }

    fn go_back(&mut self) {
        (self.rooms, self.focus, self.note) = (None, Entry::Rooms, None);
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
            Entry::Name | Entry::Password => {}
            _ if entry.is_field() && card::value_of(rect).contains(at) => {}
            _ => return self.activate(switches),
        }
        None
    }

    fn activate(&mut self, switches: &mut Switches) -> Option<Choice> {
        let address = self.address.trim();
        match self.focus {
            Entry::Resume if self.can_resume => self.close(),
            Entry::Resume => {}
            Entry::Game => self.turn(true),
            Entry::Name => self.step(true),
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
                (self.rooms, self.focus) = (Some(Rooms::at(address)), Entry::Room);
                return Some(Choice::Browse(address.to_owned()));
            }
            Entry::Room | Entry::NewRoom | Entry::Password => return self.choose_room(),
            Entry::Bots => return Some(Choice::Bots),
            Entry::Host => return Some(Choice::Host),
            Entry::Nearby => return Some(self.nearby.choice(self.game())),
        }
        None
    }

    fn choose_room(&mut self) -> Option<Choice> {
        let rooms = self.rooms.as_mut()?;
        let (address, password) = (rooms.address.clone(), rooms.password());
        if self.focus == Entry::NewRoom
            || (self.focus == Entry::Password && !rooms.new_name.is_empty())
        {
            let name = rooms.new_name.clone();
            return Some(Choice::Room {
                address,
                room: self.check_name(&name, false)?,
                password,
                is_new: true,
            });
        }
        let (room, has_password) = rooms.shown().map(|it| (it.destination(), it.has_password))?;
        if has_password && password.is_none() {
            let news = format!("Room {} has a password. Type it and press Enter.", room.room);
            (self.focus, self.note) = (Entry::Password, Some(Note::News(news)));
            rooms.new_name.clear();
            return None;
        }
        Some(Choice::Room {
            address,
            room,
            password: password.filter(|_| has_password),
            is_new: false,
        })
    }

    fn type_in(&mut self, character: char) {
        let is_full = |text: &str, limit| text.chars().count() >= limit;
        match self.focus {
            // What no name may hold, such as the end of a pasted line, is no use in an address.
            _ if format!("a{character}").parse::<Name>().is_err() => {}
            Entry::Join | Entry::NewRoom if character.is_whitespace() => {}
            Entry::NewRoom | Entry::Password => {
                let limit = if self.focus == Entry::NewRoom {
                    Label::MAX_CHARS
                } else {
                    Password::MAX_CHARS
                };
                self.edit(|text| text.extend((!is_full(text, limit)).then_some(character)));
            }
            Entry::Join if is_full(&self.address, MAX_ADDRESS_CHARS) => {
                self.note = problem("No address is as long as that. Delete clears it.");
            }
            Entry::Name if is_full(&self.typed_name, Name::MAX_CHARS) => {
                let limit = Name::MAX_CHARS;
                self.note =
                    problem(&format!("A name has up to {limit} characters, to fit the ranking."));
            }
            _ => self.edit(|text| text.push(character)),
        }
    }

    fn edit(&mut self, change: impl FnOnce(&mut String)) {
        match (self.focus, &mut self.rooms) {
            (Entry::Name, _) => change(&mut self.typed_name),
            (Entry::Join, _) => change(&mut self.address),
            (Entry::NewRoom, Some(rooms)) => change(&mut rooms.new_name),
            (Entry::Password, Some(rooms)) => change(&mut rooms.password),
            _ => return,
        }
        self.note = None;
        if let Ok(name) = self.typed_name.trim().parse() {
            self.name = name;
        }
    }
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
