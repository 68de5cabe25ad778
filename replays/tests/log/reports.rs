//! Desync reports as a client writes them, and a game to write them about.

use std::{cell::Cell, collections::BTreeMap, rc::Rc};

use serde::{Deserialize, Serialize};
use tickwire_games::snake::Snake;
use tickwire_protocol::{Account, Checkpoint, Desync, Header, Line};
use tickwire_replay::{Diff, Games};
use tickwire_sim::{
    Event, Game, Invalid, Plain, PlayerId, Seat, Simulation, StateBytes, Step, Tick, TickEvents,
};

pub const SYNC: Tick = 20;
pub const AGREED: Tick = 30;
pub const BAD: Tick = 34;
pub const FAILED: Tick = 40;

/// Builds with another `SLIP` have the same name and rules, and part at the tick [`BAD`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Farm<const SLIP: u32, Extra = ()> {
    pub grain: u32,
    pub herd: Vec<u32>,
    pub extra: Extra,
}

/// What a [`Farm`] holds besides.
pub trait Extra: Clone + Default + Serialize + for<'a> Deserialize<'a> + 'static {
    fn step(&mut self) {}
}

impl Extra for () {}
impl Extra for f32 {}
impl Extra for Rc<Cell<u32>> {
    fn step(&mut self) {
        self.set(self.get() + 1);
    }
}

impl<const SLIP: u32, E: Extra> Game for Farm<SLIP, E> {
    const NAME: &str = "farm";
    const RATE: u16 = 10;
    type Settings = ();
    type Command = u8;
    type Assets = u8;
    type Effect = ();

    fn new(_: &(), _: u64) -> Result<(Self, u8), Invalid> {
        Ok((Self { grain: 0, herd: vec![5, 6, 7], extra: E::default() }, 1))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        self.grain += 1 + if step.tick() == BAD { SLIP } else { 0 };
        self.extra.step();
    }

    fn validate(&self, _: &u8) -> Result<(), Invalid> {
        if self.grain > 1000 { Err(Invalid::new("the barn cannot hold that")) } else { Ok(()) }
    }
}

/// The header, and the state of every tick up to the failed check.
pub struct History {
    header: Header,
    opening: Checkpoint,
    pub states: BTreeMap<Tick, StateBytes>,
}

impl History {
    pub fn of<G: Game>() -> Self {
        Self::with::<G>(events)
    }

    pub fn with<G: Game>(events: impl Fn(Tick) -> TickEvents) -> Self {
        let header = Header::for_game::<G>(&Plain::default(), 7).unwrap();
        let mut simulation = Simulation::<G>::new(&header.settings, header.seed).unwrap();
        let mut states = BTreeMap::new();
        for tick in 1..=FAILED {
            simulation.advance(&events(tick)).unwrap();
            states.insert(tick, simulation.save().unwrap());
        }
        let (hash, snapshot) = (states[&SYNC].hash(), states[&SYNC].compress());
        let opening =
            Checkpoint { tick: SYNC, hash, roster: simulation.roster().clone(), snapshot };
        Self { header, opening, states }
    }

    /// Puts other bytes in place of the state at the failed check.
    pub fn ending_in(mut self, bytes: Vec<u8>) -> Self {
        self.states.insert(FAILED, bytes.try_into().unwrap());
        self
    }

    /// What a client with this history writes.
    pub fn report(&self, room: &History) -> Desync {
        let mut log = vec![Line::Header(room.header.clone()), Line::Snapshot(room.opening.clone())];
        log.extend(
            (SYNC + 1..=FAILED).filter_map(|at| Line::for_tick(&room.header, at, &events(at))),
        );
        let trace =
            self.states.range(AGREED + 1..FAILED).map(|(tick, state)| (*tick, state.hash()));
        let account = Account {
            tick: FAILED,
            agreed: AGREED,
            own_hash: self.states[&FAILED].hash(),
            room_hash: room.states[&FAILED].hash(),
            trace: trace.collect(),
            build: "tickwire 0.1.0, release".into(),
            platform: "linux arm, 32-bit, little-endian".into(),
        };
        let mut report = Desync::new(log, account, self.states[&FAILED].compress());
        report.room_state = Some(room.states[&FAILED].compress());
        report
    }
}

pub fn events(tick: Tick) -> TickEvents {
    let seat = Seat(0);
    let events = match tick {
        1 => vec![Event::Join { seat, name: "ada".parse().unwrap(), id: PlayerId::of(b"") }],
        BAD => vec![Event::Do { seat, command: serde_json::from_str(r#"{"Turn":"Up"}"#).unwrap() }],
        _ => Vec::new(),
    };
    TickEvents { events, sync: tick == SYNC }
}

/// `diff` in a program that has Snake and `G`.
pub fn diff<G: Game>(report: impl AsRef<[u8]>) -> Result<Diff, String> {
    let mut games = Games::new();
    games.add::<Snake>().add::<G>();
    tickwire_replay::diff(&games, report.as_ref()).map_err(|error| error.to_string())
}
