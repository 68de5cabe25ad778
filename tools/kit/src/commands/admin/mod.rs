//! `admin`: drives a relay's admin API.

mod answers;

use std::net::{IpAddr, SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use tickwire_protocol::Label;
use tickwire_sim::{AccountId, Invalid, PlayerId};

use crate::args::{socket_address, time, token};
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
    /// Turn somebody out of a room; they get no seat in it again
    Kick {
        room: Label,
        /// Their name or their account
        name: String,
        /// Which of the players with that name
        #[arg(long, value_name = "N")]
        seat: Option<u8>,
    },
    /// Keep somebody off the relay and its cluster; with no argument, list the bans
    Ban(Ban),
    /// Say a line to everybody in a room, or with no room on the relay
    Say {
        /// [ROOM] TEXT
        #[arg(value_name = "ARG", required = true, num_args = 1..=2)]
        words: Vec<String>,
    },
    /// Open no more rooms, fail /readyz, and in a cluster hand the open ones on
    Drain {
        /// Go back into service
        #[arg(long)]
        cancel: bool,
    },
}

#[derive(Args)]
struct Ban {
    /// The room that they are in
    #[arg(requires = "name", group = "who", conflicts_with = "remove")]
    room: Option<Label>,
    /// Their name or their account
    name: Option<String>,
    /// Which of the players with that name
    #[arg(long, value_name = "N", requires = "room")]
    seat: Option<u8>,
    /// Ban their address too, since a player with no account can come back as another
    #[arg(long, requires = "room")]
    with_address: bool,
    /// An account, wherever it is
    #[arg(long, value_name = "SUB", group = "who")]
    account: Option<AccountId>,
    /// A player's id, as logs and the list of bans show it
    #[arg(long, value_name = "ID", group = "who")]
    player: Option<PlayerId>,
    /// An IPv4 address, or the /64 of an IPv6 one
    #[arg(long, value_name = "IP", group = "who")]
    address: Option<IpAddr>,
    /// How long, such as 2h or 30d [default: until it is removed]
    #[arg(long = "for", value_name = "TIME", value_parser = time, requires = "who")]
    time: Option<Duration>,
    /// Lift the ban instead
    #[arg(long, requires = "who", conflicts_with = "time")]
    remove: bool,
}

impl Ban {
    fn request(&self) -> (&'static str, String, Option<Value>) {
        let Self { room, name, seat, with_address, account, player, address, time, remove } = self;
        if room.is_none() && account.is_none() && player.is_none() && address.is_none() {
            return ("GET", "bans".into(), None);
        }
        let body = json!({
            "room": room, "name": name, "seat": seat, "with_address": with_address, "account": account,
            "player": player, "address": address, "seconds": time.map(|time| time.as_secs()),
        });
        (if *remove { "DELETE" } else { "POST" }, "bans".into(), Some(body))
    }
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
            Action::Kick { room, name, seat } => {
                ("POST", format!("rooms/{room}/kick"), Some(json!({"name": name, "seat": seat})))
            }
            Action::Ban(ban) => ban.request(),
            Action::Say { words } => {
                let path = match &words[..] {
                    [room, _] => format!("rooms/{}/say", room.parse::<Label>()?),
                    _ => "say".into(),
                };
                ("POST", path, Some(json!({"text": words.last()})))
            }
            Action::Drain { cancel } => {
                (if *cancel { "DELETE" } else { "POST" }, "drain".into(), None)
            }
        };
        let answer =
            self.ask(method, &path, &body.map(|body| body.to_string()).unwrap_or_default())?;
        if self.json {
            print(answer)?;
        } else {
            answers::print_answer(&answer)?;
        }
        Ok(Outcome::Success)
    }

    fn ask(&self, method: &str, path: &str, body: &str) -> Result<Value> {
        let at = self.at.context("say where the relay's admin port is, with --at")?;
        let given =
            self.admin_token.as_ref().context("give the relay's token, with --admin-token")?;
        let token = token("an admin token", given)?;
        let token = token.reveal();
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
            None if status != 200 || !answers::is_admins(&answer) => {
                bail!("{at} is no relay's admin port: that is the address given as --admin")
            }
            None => Ok(answer),
        }
    }
}
