//! A relay's rooms, as the window's menu and the page's both list, choose and start them.
//!
//! The hosts fetch `/rooms` and `/rooms/NAME`, and pass the answers in as they are.

use serde::{Deserialize, Serialize};
use tickwire_protocol::{Label, ListedRoom, RoomList};
use tickwire_sim::Invalid;

/// A page of a relay's rooms, with the standing one first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lobby(pub RoomList);

/// A room to enter, which is created if need be.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Destination {
    /// Its name.
    pub room: Label,
    /// Its game's.
    pub game: String,
    /// `None` for the newest that this program has.
    pub rules: Option<u32>,
}

/// What a relay says of one name.
#[derive(Deserialize)]
struct Stored {
    game: Option<Label>,
}

impl From<&ListedRoom> for Destination {
    fn from(listed: &ListedRoom) -> Self {
        Self { room: listed.room.clone(), game: listed.game.to_string(), rules: Some(listed.rules) }
    }
}

impl From<RoomList> for Lobby {
    fn from(mut list: RoomList) -> Self {
        if let Some(place) = list.rooms.iter().position(|listed| listed.standing) {
            list.rooms[..=place].rotate_right(1);
        }
        Self(list)
    }
}

impl Lobby {
    /// Reads the answer to `/rooms`.
    pub fn parse(answer: &[u8]) -> Result<Self, Invalid> {
        let list = serde_json::from_slice::<RoomList>(answer);
        list.map(Self::from).map_err(|_| Invalid::new("what answers there has no list of rooms"))
    }

    /// Where a link leads, which may name a room, a game, both or neither. `stored` is the answer
    /// to `/rooms/NAME` if the relay has such a room, and `games` are those of this program.
    pub fn follow(
        &self,
        (room, game): (Option<&str>, Option<&str>),
        stored: Option<&[u8]>,
        games: &[&str],
    ) -> Result<Destination, Invalid> {
        let known = |name: &str| games.iter().copied().find(|own| own.eq_ignore_ascii_case(name));
        let game = game.map(|game| known(game).unwrap_or(game));
        // An empty room of another game gives way to the one whose name it has.
        let gives_way = |it: &ListedRoom| {
            room == game && game != Some(it.game.as_str()) && it.players.is_empty() && !it.standing
        };
        let is_meant =
            |it: &&ListedRoom| room.is_none_or(|room| it.room.as_str() == room && !gives_way(it));
        if let Some(listed) = self.0.rooms.iter().find(is_meant) {
            return Ok(listed.into());
        }
        let stored = stored.and_then(|answer| serde_json::from_slice::<Stored>(answer).ok()?.game);
        let game = match (game.or(stored.as_ref().map(Label::as_str)), room) {
            (Some(game), _) => game,
            (None, Some(room)) => match known(room) {
                Some(game) if game != room => return self.follow((Some(game), None), None, games),
                Some(game) => game,
                None => {
                    let namesake =
                        self.0.rooms.iter().find(|it| it.room.as_str().eq_ignore_ascii_case(room));
                    let but = namesake
                        .map(|it| format!(", but there is {}", it.room))
                        .unwrap_or_default();
                    return Err(Invalid::new(format_args!(
                        "the relay has no room named {room}{but}"
                    )));
                }
            },
            (None, None) => games.first().unwrap_or(&"nothing"),
        };
        Ok(Destination { room: room.unwrap_or(game).parse()?, game: game.into(), rules: None })
    }

    /// A new room of `game`, unless its name is listed or `is_stored`.
    pub fn start(&self, name: &str, game: &str, is_stored: bool) -> Result<Destination, Invalid> {
        let room: Label = name.trim().parse()?;
        if is_stored || self.0.rooms.iter().any(|listed| listed.room == room) {
            let why = format_args!("that name is taken: there is a room named {room} already");
            return Err(Invalid::new(why));
        }
        Ok(Destination { room, game: game.into(), rules: None })
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn lobby() -> Lobby {
        let room = |room, game, standing, has_password, players: usize| {
            let players = vec![serde_json::json!({"name": null}); players];
            serde_json::json!({
                "room": room, "game": game, "rules": 2, "seats": 8, "standing": standing,
                "has_password": has_password, "locked": false, "players": players,
            })
        };
        let rooms = [
            room("den", "golf", false, true, 2),
            room("golf", "tag", false, false, 0),
            room("tag", "tag", true, false, 0),
        ];
        let list = serde_json::json!({"rooms": rooms, "total": 3, "page": 1, "pages": 1});
        Lobby::parse(list.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn a_link_leads_to_what_its_room_plays() {
        let stored = Some(&br#"{"room":"yard","game":"chess"}"#[..]);
        for (link, stored, expected) in [
            ((None, None), None, "tag tag"),
            ((Some("den"), Some("tag")), None, "den golf"),
            ((Some("golf"), None), None, "golf tag"),
            ((Some("golf"), Some("golf")), None, "golf golf"),
            ((Some("yard"), None), stored, "yard chess"),
            ((Some("chess"), None), None, "chess chess"),
            ((Some("yard"), None), None, "the relay has no room named yard"),
            ((Some("Chess"), None), None, "chess chess"),
            ((Some("Den"), None), None, "the relay has no room named Den, but there is den"),
        ] {
            let found = lobby().follow(link, stored, &["tag", "golf", "chess"]);
            let found =
                found.map_or_else(|why| why.to_string(), |it| format!("{} {}", it.room, it.game));
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn a_new_room_needs_a_name_that_is_free() {
        let is_taken = |name, is_stored| lobby().start(name, "tag", is_stored).is_err();
        assert_eq!(
            [is_taken(" yard ", false), is_taken("yard", true), is_taken("den", false)],
            [false, true, true]
        );
    }
}
