//! A `tickwire relay` on free ports.

use std::fs;
use std::net::SocketAddr;
use std::process::Stdio;

use serde_json::Value;

use super::{Process, Signal, Stream, User, list, wait_for};

pub struct Relay<'a> {
    user: &'a User,
    pub process: Process,
    pub listen: SocketAddr,
    pub inspect: SocketAddr,
}

impl<'a> Relay<'a> {
    pub fn start(user: &'a User, options: &str) -> Self {
        let process =
            user.start(&format!("relay --listen 127.0.0.1:0 --inspect 127.0.0.1:0 {options}"));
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

    pub fn bots(&self, options: &str) -> Process {
        self.user.start(&format!("bots --json --connect {} {options}", self.listen))
    }

    /// Its input stays open, as a terminal's does.
    pub fn telnet(&self) -> Process {
        let arguments = format!("{} {}", self.inspect.ip(), self.inspect.port());
        self.user.spawn(self.user.command("telnet", &arguments).stdin(Stdio::piped()))
    }

    /// The log of a room, once something has happened there.
    #[track_caller]
    pub fn log(&self, room: &str) -> Stream {
        let folder = self.process.says("Logs go to ");
        Stream::at(wait_for(&format!("a log of room {room}"), || {
            let mut paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
            paths.find(|path| path.file_name().unwrap().to_str().unwrap().starts_with(room))
        }))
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
