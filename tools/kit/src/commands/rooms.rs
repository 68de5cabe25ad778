//! `rooms`: the list that a relay shows to anybody.

use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use clap::Args;
use tickwire_client::{Address, ListedRoom, RoomFilter};
use tickwire_protocol::Label;

use crate::args::AddressParser;
use crate::console::{Outcome, print, print_table, tell};

#[derive(Args)]
pub struct Rooms {
    /// Only the rooms of this game
    game: Option<Label>,
    /// The relay, or any relay of a cluster
    #[arg(long, value_name = "HOST[:PORT]", value_parser = AddressParser)]
    connect: Address,
    /// Only those with this many free seats
    #[arg(long, value_name = "N", default_value_t = 0)]
    free: u8,
    /// Only those with no password
    #[arg(long)]
    no_password: bool,
    /// Only those whose names contain this
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// Which page, from 1
    #[arg(long, value_name = "N")]
    page: Option<NonZeroUsize>,
    /// How many rooms a page has
    #[arg(long, value_name = "N")]
    per_page: Option<NonZeroUsize>,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

impl Rooms {
    pub fn run(self) -> Result<Outcome> {
        let mut filter = RoomFilter::default();
        (filter.game, filter.free, filter.search) =
            (self.game, self.free, self.search.unwrap_or_default());
        filter.has_password = self.no_password.then_some(false);
        (filter.page, filter.per_page) = (self.page, self.per_page);
        let list = self.connect.rooms(&filter);
        let list = list.with_context(|| format!("cannot list the rooms at {}", self.connect))?;
        if self.json {
            print(serde_json::to_string(&list)?)?;
            return Ok(Outcome::Success);
        }
        print_table(["ROOM", "GAME", "SEATS", "ACCESS", "PLAYERS"], list.rooms.iter().map(row))?;
        if list.pages > 1 {
            tell(format_args!("Page {} of {}, of {} rooms", list.page, list.pages, list.total));
        }
        Ok(Outcome::Success)
    }
}

fn row(room: &ListedRoom) -> [String; 5] {
    let access = match room {
        ListedRoom { has_password: true, .. } => "password",
        ListedRoom { locked: true, .. } => "locked",
        _ => "open",
    };
    let names = room.players.iter().filter_map(|player| Some(player.name.as_ref()?.as_str()));
    let seats = format!("{} of {}", room.players.len(), room.seats);
    let (name, game) = (room.room.to_string(), room.game.to_string());
    [name, game, seats, access.into(), Vec::from_iter(names).join(", ")]
}
