//! `admin`: drives a relay's admin API.

use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use bytesize::ByteSize;
use clap::{Args, Subcommand};
use serde::Deserialize;
use serde_json::{Value, json};
use tickwire_protocol::Label;
use tickwire_sim::{Invalid, Name, Tick};

use crate::args::{admin_token, socket_address};
use crate::console::{Outcome, print};

const CONNECT_TIME: Duration = Duration::from_secs(5);
/// Longer than the relay waits for its store.
const ANSWER_TIME: Duration = Duration::from_secs(70);
/// Enough for a list of a million rooms.
const MAX_ANSWER_BYTES: u64 = 512 << 20;

#[derive(Args)]
pub struct Admin {
    /// The address that the relay was given as --admin
    #[arg(long, value_name = "ADDR", env = "TICKWIRE_ADMIN", value_parser = socket_address, global = true)]
    at: Option<SocketAddr>,
    /// The relay's token
    #[arg(
        long,
        value_name = "T",
        env = "TICKWIRE_ADMIN_TOKEN",
        hide_env_values = true,
        global = true
    )]
    admin_token: Option<String>,
    /// Print the relay's answer as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List every room, open or stored, or show one with its saves
    Rooms { room: Option<Label> },
    /// Send a room's clients away and free its name; `restore` undoes it
    Close { room: Label },
    /// Start a room afresh, with its settings and password; `restore` undoes it
    Reset { room: Label },
    /// Take a room back to before its last visit, reset, closing or change of rules
    Restore {
        room: Label,
        /// Take it to this save instead, as `rooms ROOM` numbers them
        #[arg(long, value_name = "N")]
        save: Option<u64>,
    },
    /// Give a room a password, or another one, or remove it
    Password {
        room: Label,
        /// The new password
        #[arg(value_name = "P", conflicts_with = "remove")]
        new: Option<String>,
        /// The same, as an option
        #[arg(long, value_name = "P", env = "TICKWIRE_PASSWORD", hide_env_values = true)]
        password: Option<String>,
        /// Open the room, and its stream, to everybody
        #[arg(long)]
        remove: bool,
    },
}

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

impl Admin {
    pub fn run(self) -> Result<Outcome> {
        let (method, path, body) = match &self.action {
            Action::Rooms { room: None } => ("GET", "rooms".into(), None),
            Action::Rooms { room: Some(room) } => ("GET", format!("rooms/{room}"), None),
            Action::Close { room } => ("POST", format!("rooms/{room}/close"), None),
            Action::Reset { room } => ("POST", format!("rooms/{room}/reset"), None),
            Action::Restore { room, save } => {
                ("POST", format!("rooms/{room}/restore"), Some(json!({"save": save})))
            }
            Action::Password { room, remove: true, .. } => {
                ("DELETE", format!("rooms/{room}/password"), None)
            }
            Action::Password { room, new, password, .. } => {
                let new = new.as_ref().or(password.as_ref());
                let new = new.context("give the room's new password, or --remove")?;
                ("PUT", format!("rooms/{room}/password"), Some(json!({"password": new})))
            }
        };
        let mut answer =
            self.ask(method, &path, &body.map(|body| body.to_string()).unwrap_or_default())?;
        if self.json {
            print(answer)?;
        } else if let Some(rooms) = answer.get_mut("rooms") {
            print_rooms(&Vec::deserialize(rooms.take())?)?;
        } else {
            let room = Room::deserialize(answer)?;
            print_rooms(std::slice::from_ref(&room))?;
            print_saves(&room.saves)?;
        }
        Ok(Outcome::Success)
    }

    fn ask(&self, method: &str, path: &str, body: &str) -> Result<Value> {
        let at = self.at.context("say where the relay's admin port is, with --at")?;
        let token =
            self.admin_token.as_ref().context("give the relay's token, with --admin-token")?;
        admin_token(token)?;
        let request = format!(
            "{method} /{path} HTTP/1.0\r\nHost: {at}\r\nAuthorization: Bearer {token}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let exchange = || {
            let socket = TcpStream::connect_timeout(&at, CONNECT_TIME)?;
            socket.set_read_timeout(Some(ANSWER_TIME))?;
            tickwire_client::exchange(socket, &request, MAX_ANSWER_BYTES)
        };
        let (status, body) =
            exchange().with_context(|| format!("cannot reach an admin port at {at}"))?;
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        match answer["error"].as_str() {
            Some(why) => bail!(Invalid::new(why)),
            // The clients' port has a `/rooms` too.
            None if status != 200 || !(answer["state"].is_string() || is_admin_list(&answer)) => {
                bail!("{at} is no relay's admin port: that is the address given as --admin")
            }
            None => Ok(answer),
        }
    }
}

fn is_admin_list(answer: &Value) -> bool {
    answer["rooms"]
        .as_array()
        .is_some_and(|rooms| rooms.iter().all(|room| room["state"].is_string()))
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

fn print_table<const N: usize>(
    head: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<()> {
    let rows = Vec::from_iter(std::iter::once(head.map(String::from)).chain(rows));
    let widths: [_; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].len()).max().unwrap_or(0));
    for row in rows {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}"));
        print(Vec::from_iter(cells).join("  ").trim_end())?;
    }
    Ok(())
}
