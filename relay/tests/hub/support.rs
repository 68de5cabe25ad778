//! A hub under a virtual clock, and all that has come out of it.

use std::collections::BTreeMap;
use std::time::Duration;

use tickwire_protocol::wire::{Binding, Codebook, Hello, Identity, Part, ToClient, ToRelay};
use tickwire_protocol::{Header, Line, Password, Time};
use tickwire_relay::{ConnectionId, Hub, Limits, Output, Setup};
use tickwire_sim::{Plain, Snapshot, StateBytes};

pub const STRANGER: &str = "192.0.2.1";
pub const FRIEND: &str = "192.0.2.2";

pub struct Relay {
    pub hub: Hub,
    pub now: Time,
    /// What each connection has been told.
    pub told: BTreeMap<ConnectionId, Vec<ToClient>>,
    /// Whether handshakes and hellos go to `other_outputs`, as if their thread were busy.
    pub holds_jobs: bool,
    pub lines: Vec<Line>,
    pub other_outputs: Vec<Output>,
}

pub fn header(room: &str) -> Header {
    let text = format!(
        r#"{{"tickwire":1,"room":"{room}","game":"g","rules":1,"rate":10,"seats":2,"check_every":1000}}"#
    );
    let Ok(Some(Line::Header(header))) = Line::parse(&text) else { panic!("{text}") };
    header
}

#[derive(Clone)]
pub struct Caller {
    pub hello: Hello,
    pub identity: Identity,
}

/// That of the player numbered `who`.
pub fn hello(room: &str, who: u8, password: Option<&str>) -> Caller {
    let header = header(room);
    let mut identity = Identity::new(&[who; 16]);
    let key = |text: &str| text.parse::<Password>().unwrap().key(&header.room, Default::default());
    identity.passwords.extend(password.map(key));
    Caller { hello: Hello::new(header), identity }
}

pub fn state(bytes: usize) -> StateBytes {
    vec![7; bytes].try_into().unwrap()
}

impl Relay {
    pub fn within(change: impl FnOnce(&mut Limits)) -> Self {
        Self::with(|setup| change(&mut setup.limits))
    }

    pub fn with(change: impl FnOnce(&mut Setup)) -> Self {
        let mut setup = Setup::default();
        change(&mut setup);
        setup.limits.validate().unwrap();
        let (now, told, holds_jobs, lines, other_outputs) = Default::default();
        Self { hub: Hub::with(setup, 1, [0; 16]), now, told, holds_jobs, lines, other_outputs }
    }

    pub fn dial(&mut self, from: &str, caller: &Caller) -> ConnectionId {
        let id = ConnectionId(self.told.len() as u64);
        self.told.insert(id, Vec::new());
        self.hub.handle_connect(id, from.parse().unwrap(), Some(Binding::LOCAL), self.now);
        let hello = caller.identity.sign(caller.hello.clone(), &Binding::LOCAL);
        self.hub.handle_message(id, &hello, self.now);
        self.collect();
        id
    }

    /// Dials, and returns `welcome` or the words of the refusal.
    pub fn knock(&mut self, from: &str, caller: &Caller) -> String {
        let id = self.dial(from, caller);
        self.fate(id)
    }

    pub fn fate(&self, id: ConnectionId) -> String {
        let words = |message: &ToClient| match message {
            ToClient::Welcome(_) => Some("welcome".into()),
            ToClient::WrongPassword => Some("wrong password".into()),
            ToClient::Refused(why) => Some(format!("refused: {why}")),
            ToClient::Closing(why) => Some(format!("later: {why}")),
            ToClient::Moved(url) => Some(format!("moved: {url}")),
            _ => None,
        };
        self.told[&id].iter().rev().find_map(words).unwrap_or_default()
    }

    pub fn say(&mut self, id: ConnectionId, message: &ToRelay) {
        self.hub.handle_message(id, &message.encode(), self.now);
        self.collect();
    }

    pub fn sit(&mut self, caller: &Caller) -> ConnectionId {
        let id = self.dial(FRIEND, caller);
        self.say(id, &ToRelay::Sit("ada".parse().unwrap(), None));
        self.run(Duration::from_millis(100));
        id
    }

    pub fn command(&mut self, id: ConnectionId, number: u64, json: &str) {
        let mut coded = Vec::new();
        Codebook::default().encode(&serde_json::from_str::<Plain>(json).unwrap(), &mut coded);
        self.say(id, &ToRelay::Command { number, tick: 0, coded: coded.into() });
    }

    /// Has the only player, who has just sat down, report `state` and upload `snapshot` for it.
    pub fn upload(&mut self, id: ConnectionId, state: &StateBytes, snapshot: &Snapshot) {
        self.say(id, &ToRelay::Report { round: 1, tick: 1, hash: state.hash() });
        self.say(id, &ToRelay::CaughtUp { round: 1 });
        self.run(Duration::from_secs(1));
        self.say(id, &ToRelay::Stand);
        self.run(Duration::from_secs(1));
        self.say(id, &ToRelay::Stand);
        self.run(Duration::from_millis(1100));
        assert!(
            self.told[&id].contains(&ToClient::Upload(1, state.hash())),
            "{:?}",
            self.told[&id]
        );
        for part in Part::cut(1, snapshot) {
            if self.fate(id) == "welcome" {
                self.say(id, &ToRelay::Part(part));
            }
        }
    }

    pub fn hang_up(&mut self, id: ConnectionId) {
        self.hub.handle_disconnect(id, self.now);
        self.collect();
    }

    pub fn run(&mut self, span: Duration) {
        let end = self.now + span;
        while let Some(due) = self.hub.poll_timeout().filter(|due| *due <= end) {
            self.now = due.max(self.now);
            self.hub.handle_timeout(self.now);
            self.collect();
        }
        self.now = end;
    }

    pub fn collect(&mut self) {
        while let Some(output) = self.hub.poll_output() {
            match output {
                Output::Send(id, _, message) => {
                    self.told.entry(id).or_default().push(ToClient::decode(&message).unwrap())
                }
                Output::Line(_, line) => self.lines.push(line),
                Output::Authenticate(job) if !self.holds_jobs => {
                    self.hub.handle_auth(job.run(), self.now)
                }
                Output::Count(_) | Output::Close(_) => {}
                other => self.other_outputs.push(other),
            }
        }
    }

    pub fn has_room(&self, room: &str) -> bool {
        self.hub.excerpt(&room.parse().unwrap()).is_some()
    }
}
