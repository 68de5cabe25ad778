//! Printing what the admin API answers.

use anyhow::Result;
use bytesize::ByteSize;
use serde::Deserialize;
use serde_json::Value;
use tickwire_protocol::Label;
use tickwire_sim::{Invalid, Name, Tick};

use crate::console::{print, print_table};

/// Names and labels are checked as they are read, so that none can control the terminal.
#[derive(Deserialize)]
struct Room {
    room: Label,
    state: Label,
    game: Option<Label>,
    has_password: Option<bool>,
    tick: Option<Tick>,
    players: Vec<Name>,
    played_s: u64,
    stored_bytes: Option<u64>,
    #[serde(default)]
    saves: Vec<Save>,
}

#[derive(Deserialize)]
struct Save {
    save: u64,
    at: String,
    tick: Tick,
    played_s: u64,
    r#match: String,
    game: Option<Label>,
    rules: Option<u32>,
}

/// Whether it is from an admin port. The clients' port has a `/rooms` too.
pub fn is_admins(answer: &Value) -> bool {
    let has_state = |room: &Value| room["state"].is_string();
    has_state(answer)
        || answer["rooms"].as_array().is_some_and(|rooms| rooms.iter().all(has_state))
        || ["kicked", "bans", "heard_by", "draining"].iter().any(|key| answer.get(key).is_some())
}

pub fn print_answer(answer: &Value) -> Result<()> {
    if let Some(rooms) = answer.get("rooms") {
        print_rooms(&Vec::deserialize(rooms)?)
    } else if let Some(bans) = answer["bans"].as_array() {
        let row = |ban: &Value| {
            ["account", "player", "address", "name", "until"].map(|key| text(&ban[key]))
        };
        print_table(["ACCOUNT", "PLAYER", "ADDRESS", "NAME", "UNTIL"], bans.iter().map(row))
    } else if let Some(name) = answer.get("kicked") {
        Ok(print(format_args!("Kicked {}", text(name)))?)
    } else if let Some(count) = answer["heard_by"].as_u64() {
        Ok(print(format_args!("Clients told: {count}"))?)
    } else if let Some(is_draining) = answer["draining"].as_bool() {
        let state = if is_draining { "Draining" } else { "Not draining" };
        let [rooms, players] = ["open_rooms", "players"].map(|key| cell(answer[key].as_u64()));
        Ok(print(format_args!("{state}. Open rooms: {rooms}, players: {players}"))?)
    } else {
        let room = Room::deserialize(answer)?;
        print_rooms(std::slice::from_ref(&room))?;
        print_saves(&room.saves)
    }
}

/// With its control characters escaped.
fn text(value: &Value) -> String {
    cell(value.as_str().map(Invalid::new))
}

fn print_rooms(rooms: &[Room]) -> Result<()> {
    let row = |it: &Room| {
        let password = it.has_password.map(|has| if has { "yes" } else { "no" });
        let players = Vec::from_iter(it.players.iter().map(Name::as_str)).join(", ");
        let (played, size) = (duration(it.played_s), cell(it.stored_bytes.map(ByteSize)));
        let (room, state) = (it.room.to_string(), it.state.to_string());
        [room, state, cell(it.game.as_ref()), cell(password), cell(it.tick), played, size, players]
    };
    let head = ["ROOM", "STATE", "GAME", "PASSWORD", "TICK", "PLAYED", "STORED", "PLAYERS"];
    print_table(head, rooms.iter().map(row))
}

fn print_saves(saves: &[Save]) -> Result<()> {
    if saves.is_empty() {
        return Ok(());
    }
    let row = |it: &Save| {
        let [at, state] = [&it.at, &it.r#match].map(|text| Invalid::new(text).to_string());
        let (game, rules) = (cell(it.game.as_ref()), cell(it.rules));
        [it.save.to_string(), at, state, game, rules, it.tick.to_string(), duration(it.played_s)]
    };
    print("")?;
    print_table(["SAVE", "AT", "MATCH", "GAME", "RULES", "TICK", "PLAYED"], saves.iter().map(row))
}

fn cell(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".into(), |value| value.to_string())
}

fn duration(seconds: u64) -> String {
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
