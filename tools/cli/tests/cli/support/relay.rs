//! A `tickwire relay` on free ports.

use std::fmt::Display;
use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::Value;

use super::{Answer, Ended, Process, Signal, Stream, User, list, number, wait_for};

const PORTS: &str = "--inspect 127.0.0.1:0 --metrics 127.0.0.1:0 --admin 127.0.0.1:0";
const TOKEN: &str = "--admin-token swordfish";

pub struct Relay<'a> {
    user: &'a User,
    pub process: Process,
    pub listen: SocketAddr,
    pub inspect: SocketAddr,
}

/// An address that a process can give up and take again. Its port is below those that the system
/// hands out, and another run of the tests has another host.
pub fn lasting_address() -> SocketAddr {
    static NEXT_PORT: AtomicU16 = AtomicU16::new(20_000);
    let [.., high, low] = std::process::id().to_be_bytes();
    ([127, 77, high, low], NEXT_PORT.fetch_add(2, Ordering::Relaxed)).into()
}

impl<'a> Relay<'a> {
    pub fn start(user: &'a User, options: &str) -> Self {
        Self::at(user, "127.0.0.1:0", options)
    }

    pub fn at(user: &'a User, listen: impl Display, options: &str) -> Self {
        Self::of(user, user.start(&format!("relay --listen {listen} {PORTS} {TOKEN} {options}")))
    }

    pub fn of(user: &'a User, process: Process) -> Self {
        let (listen, inspect) = Self::addresses(&process);
        Self { user, process, listen, inspect }
    }

    /// The two addresses that `relay` or `play` announces.
    pub fn addresses(process: &Process) -> (SocketAddr, SocketAddr) {
        let address = |words| {
            let rest = process.says(words);
            rest.split(' ').next().unwrap().trim_end_matches([':', ',']).parse().unwrap()
        };
        (address("Clients connect to "), address("The stream is on "))
    }

    /// Its public key, from the link that it prints.
    pub fn key(&self) -> String {
        self.process.says("Browsers open ").split_once("key=").unwrap().1.into()
    }

    pub fn bots(&self, options: &str) -> Process {
        self.user.start(&format!("bots --json --connect {} {options}", self.listen))
    }

    /// Has a bot play for a moment, and returns the last tick that it saw.
    #[track_caller]
    pub fn visit(&self, options: &str) -> u64 {
        let accounts = self.bots(&format!("--seconds 0.5 {options}")).wait().success().json();
        number(&accounts["bots"][0]["last_tick"])
    }

    /// The tick from which it has first gone on with a stored room.
    #[track_caller]
    pub fn reopened_at(&self, room: &str) -> u64 {
        self.process.says(&format!("the room is reopened room={room} tick=")).parse().unwrap()
    }

    pub fn admin_address(&self) -> SocketAddr {
        self.process.says("The admin API is at ").parse().unwrap()
    }

    #[track_caller]
    pub fn admin(&self, arguments: &str) -> Ended {
        self.user.run(&format!("admin --at {} {TOKEN} {arguments}", self.admin_address()))
    }

    /// Its input stays open, as a terminal's does.
    pub fn telnet(&self) -> Process {
        let arguments = format!("{} {}", self.inspect.ip(), self.inspect.port());
        self.user.spawn(self.user.command("telnet", &arguments).stdin(Stdio::piped()))
    }

    /// The log of a room, once something has happened there.
    #[track_caller]
    pub fn log(&self, room: &str) -> Stream {
        let is_plain = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "jsonl");
        Stream::at(wait_for(&format!("a log of room {room}"), || {
            self.logs(room).pop().filter(is_plain)
        }))
    }

    /// All of them, oldest first.
    pub fn logs(&self, room: &str) -> Vec<PathBuf> {
        let files = fs::read_dir(self.user.path(&self.process.says("Logs go to ")))
            .unwrap()
            .map(Result::unwrap);
        let own = files
            .filter(|file| file.file_name().to_str().unwrap().starts_with(&format!("{room}-")));
        let mut paths = Vec::from_iter(own.map(|file| file.path()));
        paths.sort();
        paths
    }

    /// The room as `/rooms` lists it.
    pub fn room(&self, name: &str) -> Option<Value> {
        let rooms = Answer::to(self.listen, "/rooms", &[]).json();
        list(&rooms["rooms"]).iter().find(|room| room["room"] == name).cloned()
    }

    /// Waits until the room is here with this many players, none of them away, and returns it.
    #[track_caller]
    pub fn await_players(&self, name: &str, count: usize) -> Value {
        let is_here = |player: &&Value| player["delay_ms"].is_u64();
        wait_for(&format!("{count} players in room {name}"), || {
            self.room(name)
                .filter(|room| list(&room["players"]).iter().filter(is_here).count() == count)
        })
    }

    pub fn metrics(&self) -> String {
        let address = self.process.says("Metrics are at http://").replace("/metrics", "");
        Answer::to(address.parse().unwrap(), "/metrics", &[]).body
    }

    /// Whether the room runs on this relay. In a cluster, every relay lists it.
    pub fn runs(&self, room: &str) -> bool {
        // A listing fails if NATS is slow to answer.
        let listing = || Some(self.admin("--json rooms")).filter(|it| it.code == Some(0));
        let rooms = wait_for("a list of rooms", listing).json();
        list(&rooms["rooms"]).iter().any(|it| it["room"] == room && it["state"] == "open")
    }

    /// The value of a series, named without its prefix.
    #[track_caller]
    pub fn metric(&self, series: &str) -> f64 {
        let text = self.metrics();
        let value = text.lines().find_map(|line| line.strip_prefix(&format!("tickwire_{series} ")));
        value.unwrap_or_else(|| panic!("no {series} in {text}")).parse().unwrap()
    }

    pub fn turned_away(&self, cause: &str) -> usize {
        self.metric(&format!("turned_away_total{{cause=\"{cause}\"}}")) as usize
    }

    /// Has bots leave, and returns their accounts, which must show that nothing went wrong.
    #[track_caller]
    pub fn dismiss(bots: Process) -> Vec<Value> {
        let accounts = list(&bots.stop(Signal::SIGINT).success().json()["bots"]).to_vec();
        for bot in &accounts {
            assert!(bot["repairs"] == 0 && bot["sent"] == bot["applied"], "{bot}");
        }
        accounts
    }
}
