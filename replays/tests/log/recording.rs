//! Logs as a relay writes them, with the true hash of every tick.

use std::{collections::BTreeMap, io::Write};

use flate2::{Compression, write::GzEncoder};
use tickwire_protocol::{Checkpoint, Header, Line};
use tickwire_replay::{Report, Ticks};
use tickwire_sim::{
    Event, Game, Plain, PlayerId, Roster, Seat, Simulation, StateHash, Tick, TickEvents,
};

use crate::games::{Blend, games};

pub const CLOSED: &str = "Connection closed by foreign host.\n";

/// A match with a join in its first tick, a command every third tick and a sync every 25th.
/// Checks are written 3 ticks late and snapshots 12, so that the two cross.
pub struct Recording {
    pub lines: Vec<String>,
    pub hashes: BTreeMap<Tick, StateHash>,
}

impl Recording {
    pub fn new(first: Tick, last: Tick) -> Self {
        Self::of::<Blend>(first, last, None)
    }

    /// At the sync tick `upset`, the players go on from a state that the events do not lead to.
    pub fn of<G: Game>(first: Tick, last: Tick, upset: Option<Tick>) -> Self {
        let header = Header::for_game::<G>(&Plain::default(), 7).unwrap();
        let start = |seed| Simulation::<G>::new(&header.settings, seed).unwrap();
        let mut simulation = start(header.seed);
        let mut lines = vec![Line::Header(header.clone())];
        let opening = start(header.seed + first).save().unwrap();
        if first > 0 {
            simulation.restore(first, &opening, Roster::default()).unwrap();
            lines.push(snapshot(&simulation));
        }
        let mut hashes = BTreeMap::from([(first, opening.hash())]);
        let mut due = BTreeMap::new();
        for tick in first + 1..=last {
            let events = events(tick, first);
            simulation.advance(&events).unwrap();
            if upset == Some(tick) {
                let roster = simulation.roster().clone();
                simulation.restore(tick, &start(99).save().unwrap(), roster).unwrap();
            }
            hashes.insert(tick, simulation.save().unwrap().hash());
            lines.extend(Line::for_tick(&header, tick, &events));
            if header.is_check(tick) {
                due.insert((tick + 3, tick), Line::Check(tick, hashes[&tick]));
            }
            if events.sync {
                due.insert((tick + 12, tick), snapshot(&simulation));
            }
            lines.extend(due.extract_if(..(tick + 1, 0), |_, _| true).map(|(_, line)| line));
        }
        lines.extend(due.into_values());
        Self { lines: lines.iter().map(Line::to_json).collect(), hashes }
    }

    pub fn text(&self) -> String {
        self.lines.join("\n") + "\n"
    }

    /// The index of the line that starts with `start`.
    pub fn find(&self, start: &str) -> usize {
        self.lines.iter().position(|line| line.starts_with(start)).expect(start)
    }

    pub fn without(mut self, start: &str) -> Self {
        let count = self.lines.len();
        self.lines.retain(|line| !line.starts_with(start));
        assert!(self.lines.len() < count, "no line starts with {start}");
        self
    }

    pub fn replace(mut self, start: &str, from: &str, to: &str) -> Self {
        let index = self.find(start);
        assert!(self.lines[index].contains(from), "{} lacks {from}", self.lines[index]);
        self.lines[index] = self.lines[index].replacen(from, to, 1);
        self
    }
}

fn events(tick: Tick, first: Tick) -> TickEvents {
    let seat = Seat(0);
    let mut events = Vec::new();
    if tick == first + 1 {
        events.push(Event::Join { seat, name: "ada".parse().unwrap(), id: PlayerId::of(b"") });
    }
    if tick.is_multiple_of(3) {
        events.push(Event::Do { seat, command: Plain::encode(&(tick % 100)).unwrap() });
    }
    TickEvents { events, sync: tick.is_multiple_of(25) }
}

fn snapshot<G: Game>(simulation: &Simulation<G>) -> Line {
    let state = simulation.save().unwrap();
    let (tick, roster) = (simulation.tick(), simulation.roster().clone());
    Line::Snapshot(Checkpoint { tick, hash: state.hash(), roster, snapshot: state.compress() })
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn verify(log: impl AsRef<[u8]>) -> Result<Report, String> {
    tickwire_replay::verify(&games(), log.as_ref()).map_err(|error| error.to_string())
}

pub fn state(log: impl AsRef<[u8]>, ticks: Ticks) -> Result<String, String> {
    let mut out = Vec::new();
    tickwire_replay::state(&games(), log.as_ref(), ticks, &mut out)
        .map_err(|error| error.to_string())?;
    Ok(String::from_utf8(out).unwrap())
}
