//! The things in the menu, and their words.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Resume,
    Game,
    Name,
    Bots,
    Nearby,
    Host,
    Join,
    Rooms,
    Back,
    Room,
    NewRoom,
    Password,
    Sound,
    Fullscreen,
    Quit,
}

impl Entry {
    pub const FIRST_PAGE: &[Self] = &[
        Self::Resume,
        Self::Game,
        Self::Name,
        Self::Bots,
        Self::Nearby,
        Self::Host,
        Self::Join,
        Self::Rooms,
        Self::Sound,
        Self::Fullscreen,
        Self::Quit,
    ];
    pub const ROOMS_PAGE: &[Self] = &[
        Self::Back,
        Self::Room,
        Self::Game,
        Self::NewRoom,
        Self::Password,
        Self::Sound,
        Self::Fullscreen,
        Self::Quit,
    ];

    pub fn is_field(self) -> bool {
        matches!(self, Self::Name | Self::Join | Self::NewRoom | Self::Password)
    }

    /// Whether it is one of those that share the last row.
    pub fn is_in_foot(self) -> bool {
        matches!(self, Self::Sound | Self::Fullscreen | Self::Quit)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Resume => "Resume",
            Self::Game => "Game",
            Self::Name => "Name",
            Self::Bots => "Play against bots",
            Self::Nearby => "Nearby",
            Self::Host => "Host for friends",
            Self::Join => "Join",
            Self::Rooms => "Rooms",
            Self::Back => "Back",
            Self::Room => "Room",
            Self::NewRoom => "New room",
            Self::Password => "Password",
            Self::Sound => "Sound",
            Self::Fullscreen => "Fullscreen",
            Self::Quit => "Quit",
        }
    }

    /// `key` is the label of the one that does the same in play, if the player has one.
    pub fn help(self, key: Option<String>) -> String {
        let words = match self {
            Self::Resume => "The match goes on while this menu is open.",
            Self::Game => "The game to play, host or join next.",
            Self::Name => {
                "Up to 16 characters, in any script. It is used when you next take a seat."
            }
            Self::Bots => "Starts a new match on this machine.",
            Self::Nearby => {
                "Plays with whoever is on your network. Nobody hosts, so anybody can come and go."
            }
            Self::Host => "Starts a new match that friends join by its address, in a browser too.",
            Self::Join => {
                "Type or paste the host's address and press Enter. Choose the same game as they did."
            }
            Self::Rooms => "Lists the rooms at that address, to join one or start your own.",
            Self::Back => "Goes back to the first page.",
            Self::Room => "Joins the room shown. Left and right go through the others.",
            Self::NewRoom => "Type a name and press Enter, to start a room of the chosen game.",
            Self::Password => {
                "For a room that has one. A new room keeps it, and admits nobody without."
            }
            Self::Sound => &key
                .map(|key| key + " turns the sound off and on while you play.")
                .unwrap_or_default(),
            Self::Fullscreen => {
                &key.map(|key| key + " or Alt+Enter does this at any time.").unwrap_or_default()
            }
            Self::Quit => "Leaves the match and closes the window.",
        };
        words.to_owned()
    }
}
