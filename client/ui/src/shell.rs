//! What a game keeps of the shell around it.

use crate::Key;

/// Which keys the shell takes, and which of its parts show. See [`View::SHELL`](crate::View::SHELL).
///
/// ```
/// use tickwire_ui::{Action, Key, Part, Shell};
///
/// const SHELL: Shell = Shell::STANDARD
///     .key(Action::Quit, None)
///     .key(Action::Mute, Some(Key::Function(9)))
///     .without(Part::TopBar);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Shell {
    keys: [Option<Key>; ACTIONS.len()],
    /// A bit for each [`Part`] that is turned off.
    hidden: u32,
}

/// Something that the shell does on a key, or when a view [asks](crate::Controls::act).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Takes a seat: Space. With no key for it there is no banner that invites to join.
    Join,
    /// Opens the menu: Escape. While it has any key, a gamepad's Start does so too.
    Menu,
    /// Asks whether to quit: Q.
    Quit,
    /// Shows or hides the figures of the network and the frame: F3.
    Figures,
    /// Asks the room for a sync: O.
    Sync,
    /// Pauses or resumes, in a game whose rooms have an owner: P.
    Pause,
    /// Locks or unlocks the seats, likewise: L.
    Lock,
    /// Saves the game to a file: F2.
    Save,
    /// Turns the sound off or on: M.
    Mute,
    /// Turns fullscreen on or off: F11. While it has any key, Alt+Enter does so too.
    Fullscreen,
    /// Leaves the room for the menu, or quits if there is none. It has no key.
    Leave,
    /// Opens the field for a line of chat: F4, since a game may need Enter for itself.
    Chat,
    /// Seats bots beside a player who is alone, in a game that has a [`Bot`](tickwire_sim::Bot): F6.
    /// With no key for it, bots are not offered.
    Bots,
}

/// In the order of their declaration, which is that of a shell's keys.
const ACTIONS: [(Action, Option<Key>); 13] = [
    (Action::Join, Some(Key::Space)),
    (Action::Menu, Some(Key::Escape)),
    (Action::Quit, Some(Key::Q)),
    (Action::Figures, Some(Key::Function(3))),
    (Action::Sync, Some(Key::O)),
    (Action::Pause, Some(Key::P)),
    (Action::Lock, Some(Key::L)),
    (Action::Save, Some(Key::Function(2))),
    (Action::Mute, Some(Key::M)),
    (Action::Fullscreen, Some(Key::Function(11))),
    (Action::Leave, None),
    (Action::Chat, Some(Key::Function(4))),
    (Action::Bots, Some(Key::Function(6))),
];

/// A part of the shell that a game can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The bar with the room's name, the status and a touch screen's buttons.
    TopBar,
    /// The bar with the goal and the keys.
    Hints,
    /// The shell's own keys in that bar.
    ShellHints,
    /// The cards such as "connection lost". Those that the view cannot stand in for still show.
    Banners,
    /// The messages that show for some seconds.
    Notices,
    /// The keys and the shared sticks that gamepads stand for. Without them a view gets only
    /// `PadDown`, `PadUp` and `PadLean`, and so can tell the pads from the keyboard.
    PadKeys,
    /// The menu as a whole. Its key then asks whether to quit.
    Menu,
    /// The menu's field for the player's name.
    MenuName,
    /// Its match against bots.
    MenuBots,
    /// Its games on the local network.
    MenuNearby,
    /// Its hosting for friends.
    MenuHost,
    /// Its joining by an address, and its list of rooms.
    MenuRooms,
    /// The lines of chat, and the field for one.
    Chat,
}

impl Shell {
    /// Every part, and the usual keys.
    pub const STANDARD: Self = {
        let (mut keys, mut index) = ([None; ACTIONS.len()], 0);
        while index < ACTIONS.len() {
            (keys[index], index) = (ACTIONS[index].1, index + 1);
        }
        Self { keys, hidden: 0 }
    };

    /// No part and no key, for a game that draws and decides everything itself.
    pub const BARE: Self = Self { keys: [None; ACTIONS.len()], hidden: u32::MAX };

    /// The same with another key for `action`, or with none.
    pub const fn key(mut self, action: Action, key: Option<Key>) -> Self {
        self.keys[action as usize] = key;
        self
    }

    /// The same with `part`.
    pub const fn with(self, part: Part) -> Self {
        Self { hidden: self.hidden & !(1 << part as u32), ..self }
    }

    /// The same without `part`.
    pub const fn without(self, part: Part) -> Self {
        Self { hidden: self.hidden | 1 << part as u32, ..self }
    }

    /// Whether it has `part`.
    pub const fn has(self, part: Part) -> bool {
        self.hidden & 1 << part as u32 == 0
    }

    /// The key for `action`.
    pub const fn key_for(self, action: Action) -> Option<Key> {
        self.keys[action as usize]
    }

    /// What `key` does. While text is being typed, only function keys do anything.
    pub(crate) fn action_of(self, key: Key, is_typing: bool) -> Option<Action> {
        let index = self.keys.iter().position(|own| *own == Some(key))?;
        (!is_typing || matches!(key, Key::Function(_))).then_some(ACTIONS[index].0)
    }
}

impl Default for Shell {
    fn default() -> Self {
        Self::STANDARD
    }
}
