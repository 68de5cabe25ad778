//! The menu's fields for text.

use std::collections::BTreeMap;

use tickwire_protocol::{Label, Password};
use tickwire_sim::{Name, Plain};

use super::{Entry, Menu, problem};

/// A link with a ticket in it.
pub const MAX_ADDRESS_CHARS: usize = 1024;
const MAX_VALUE_CHARS: usize = 256;

impl Menu {
    /// Lets a new room of `game` be given these settings, whose values are the defaults.
    pub fn offer_settings(&mut self, game: &str, settings: &Plain) {
        let settings: BTreeMap<String, Plain> = settings.decode().unwrap_or_default();
        let written = |(key, value): (String, Plain)| {
            let is_json = |text: &String| serde_json::from_str::<Plain>(text).is_ok();
            let bare = value.decode().ok().filter(|text| !is_json(text));
            Some((key, bare.or_else(|| serde_json::to_string(&value).ok())?))
        };
        self.settings.insert(game.to_owned(), settings.into_iter().filter_map(written).collect());
    }

    /// Those of the chosen game, as they have been typed.
    pub(super) fn settings(&self) -> &[(String, String)] {
        self.settings.get(self.game()).map_or(&[], Vec::as_slice)
    }

    pub(super) fn type_in(&mut self, character: char) {
        let limit = match self.focus {
            // Characters that a name forbids, such as a pasted newline, are dropped from an address too.
            _ if !Name::can_hold(character) => return,
            Entry::Join | Entry::RoomName | Entry::Search if character.is_whitespace() => return,
            Entry::Name => Name::MAX_CHARS,
            Entry::Join => MAX_ADDRESS_CHARS,
            Entry::Password => Password::MAX_CHARS,
            Entry::Value => MAX_VALUE_CHARS,
            _ => Label::MAX_CHARS,
        };
        let mut is_full = false;
        self.edit(|text| {
            is_full = text.chars().count() >= limit;
            text.extend((!is_full).then_some(character));
        });
        self.note = match self.focus {
            Entry::Join if is_full => problem("No address is as long as that. Delete clears it."),
            Entry::Name if is_full => {
                problem(&format!("A name has up to {limit} characters, to fit the ranking."))
            }
            _ => self.note.take(),
        };
    }

    pub(super) fn edit(&mut self, change: impl FnOnce(&mut String)) {
        let settings = self.settings.get_mut(&self.games[self.game]);
        match (self.focus, &mut self.rooms, settings.and_then(|it| it.get_mut(self.setting))) {
            (Entry::Name, ..) => change(&mut self.typed_name),
            (Entry::Join, ..) => change(&mut self.address),
            (Entry::RoomName, Some(rooms), _) => change(&mut rooms.new_name),
            (Entry::Password, Some(rooms), _) => change(&mut rooms.password),
            (Entry::Search, Some(rooms), _) => {
                change(&mut rooms.search);
                rooms.rewind();
            }
            (Entry::Value, _, Some((_, value))) => change(value),
            _ => return,
        }
        self.note = None;
        if let Ok(name) = self.typed_name.trim().parse() {
            self.name = name;
        }
    }
}
