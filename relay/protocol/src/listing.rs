//! A relay's list of rooms, as `/rooms` takes and gives it.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};
use tickwire_sim::Name;

use crate::Label;

/// Which rooms to list. The default is the first page of all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RoomFilter {
    /// Only those of this game.
    pub game: Option<Label>,
    /// Only those with this version of the rules.
    pub rules: Option<u32>,
    /// The fewest free seats. A locked room has none.
    pub free: u8,
    /// Only those with a password, or only those without.
    pub has_password: Option<bool>,
    /// Part of the room's name, in any case.
    pub search: String,
    /// Which page, from 1.
    pub page: Option<NonZeroUsize>,
    /// How many rooms a page has, up to the relay's limit.
    pub per_page: Option<NonZeroUsize>,
}

/// One page of the rooms of a relay and its cluster, busiest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RoomList {
    /// Those on this page.
    pub rooms: Vec<ListedRoom>,
    /// How many pass the filter.
    pub total: usize,
    /// Which page this is, from 1.
    pub page: usize,
    /// How many there are.
    pub pages: usize,
}

/// A room in a [`RoomList`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ListedRoom {
    /// Its name.
    pub room: Label,
    /// Its game's.
    pub game: Label,
    /// The version of that game's rules.
    pub rules: u32,
    /// How many can play at once.
    pub seats: u8,
    /// Whether it is the one that the relay always has.
    pub standing: bool,
    /// Whether a client needs a password.
    pub has_password: bool,
    /// Whether its seats are locked.
    pub locked: bool,
    /// Those who are seated.
    pub players: Vec<ListedPlayer>,
}

/// A player in a [`ListedRoom`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ListedPlayer {
    /// A room with a password shows none.
    pub name: Option<Name>,
}
