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
    Quick,
    Show,
    Search,
    Room,
    Password,
    NewRoom,
    RoomName,
    Setting,
    Value,
    Unlisted,
    Start,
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
        Self::Game,
        Self::Quick,
        Self::Show,
        Self::Search,
        Self::Room,
        Self::Password,
        Self::NewRoom,
        Self::Sound,
        Self::Fullscreen,
        Self::Quit,
    ];
    pub const NEW_ROOM_PAGE: &[Self] = &[
        Self::Back,
        Self::Game,
        Self::RoomName,
        Self::Password,
        Self::Setting,
        Self::Value,
        Self::Unlisted,
        Self::Start,
        Self::Sound,
        Self::Fullscreen,
        Self::Quit,
    ];

    pub fn is_field(self) -> bool {
        matches!(
            self,
            Self::Name | Self::Join | Self::Search | Self::Password | Self::RoomName | Self::Value
        )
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
            Self::Quick => "Quick play",
            Self::Show => "Show",
            Self::Search => "Search",
            Self::NewRoom => "New room",
            Self::RoomName => "Room name",
            Self::Setting => "Setting",
            Self::Value => "Value",
            Self::Unlisted => "Unlisted",
            Self::Start => "Start",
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
            Self::Back => "Goes back a page.",
            Self::Room => "Joins the room shown. Left and right go through the others.",
            Self::Quick => "Seats you with strangers in a room of the chosen game, or opens one.",
            Self::Show => "Which rooms to list.",
            Self::Search => "Lists only the rooms whose names contain this.",
            Self::NewRoom => "Starts a room of your own, with your settings.",
            Self::RoomName => "Friends find the room by this name.",
            Self::Setting => "Left and right go through the game's settings.",
            Self::Value => "The value of the setting above.",
            Self::Unlisted => "An unlisted room is found only by its name or its link.",
            Self::Start => "Starts the room, and seats you in it.",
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
