//! The state that the relay's ticks lead to, and what is kept to vouch for it.

use std::collections::VecDeque;
use std::env::consts::{ARCH, OS};
use std::time::Duration;

use tickwire_protocol::{Account, Checkpoint, Crash, Desync, Header, Line, Panic, unwind};
use tickwire_sim::dynamic::{DynSimulation, DynStepped};
use tickwire_sim::{Invalid, Snapshot, StateHash, Tick, TickEvents};

use crate::inbox;
use crate::trail::Trail;

/// Syncs come at most once a second, and are settled within a few.
const KEPT_SYNCS: usize = 8;
/// How long after it is settled a state can still be uploaded.
const KEPT_TIME: Duration = Duration::from_secs(10);

pub struct Confirmed {
    state: DynSimulation,
    /// The state one tick earlier, if that was wanted for drawing.
    before: Option<DynSimulation>,
    /// The last sync that the room agreed with, and the ticks since, to simulate again in a tie.
    agreed: DynSimulation,
    since_agreed: VecDeque<TickEvents>,
    since_agreed_bytes: usize,
    /// The last tick of any kind that the room agreed with.
    agreed_tick: Tick,
    syncs: VecDeque<DynSimulation>,
    trail: Trail,
    /// What the ticks gave before a tie made the client run them again.
    first_trail: Option<Trail>,
}

/// How the client's hash compares with the room's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// It is the same, or the client has none for that tick.
    Sound,
    /// It differed at first, and was the same when the ticks were run again.
    Healed,
    Wrong,
}

/// What has come of a tick.
pub enum Outcome {
    /// With its hash, if that is to be reported.
    Ran(DynStepped, Option<StateHash>),
    /// The state is then an earlier one, which is only good for drawing.
    Crashed(Box<Crash>),
}

impl Confirmed {
    pub fn new(state: DynSimulation) -> Self {
        Self {
            agreed: state.clone(),
            agreed_tick: state.tick(),
            state,
            before: None,
            since_agreed: VecDeque::new(),
            since_agreed_bytes: 0,
            syncs: VecDeque::new(),
            trail: Trail::default(),
            first_trail: None,
        }
    }

    pub fn state(&self) -> &DynSimulation {
        &self.state
    }

    pub fn state_mut(&mut self) -> &mut DynSimulation {
        &mut self.state
    }

    pub fn before(&self) -> &DynSimulation {
        self.before.as_ref().unwrap_or(&self.state)
    }

    /// Runs a tick.
    pub fn advance(
        &mut self,
        header: &Header,
        events: TickEvents,
        keep_before: bool,
    ) -> Result<Outcome, Invalid> {
        self.before = keep_before.then(|| self.state.clone());
        let tick = self.state.tick() + 1;
        let mut stepped = match unwind::catch(|| self.state.advance(&events)) {
            Ok(stepped) => stepped?,
            Err(message) => {
                let earlier = self.before.take().unwrap_or_else(|| self.agreed.clone());
                unwind::discard(std::mem::replace(&mut self.state, earlier));
                let mut log = self.log_until(header, tick - 1)?;
                log.push(Line::Tick(tick, events));
                let message = message.to_string();
                let panic = Panic { tick, message, build: build(), platform: platform() };
                return Ok(Outcome::Crashed(Box::new(Crash::new(log, panic))));
            }
        };
        let reported = events.sync || header.is_check(tick);
        if events.sync {
            self.syncs.push_front(self.state.clone());
            self.syncs.truncate(KEPT_SYNCS);
        }
        self.since_agreed_bytes += inbox::weight(&events);
        self.since_agreed.push_back(events);
        if self.since_agreed_bytes > inbox::MAX_BYTES {
            self.agree_on(self.state.clone());
        }

        if !reported && !self.trail.wants_trace(tick) {
            return Ok(Outcome::Ran(stepped, None));
        }
        let bytes = stepped.synced.take().map_or_else(|| self.state.save(), Ok)?;
        let hash = self.trail.push(tick, bytes, reported);
        Ok(Outcome::Ran(stepped, reported.then_some(hash)))
    }

    pub fn verdict(&self, tick: Tick, hash: StateHash) -> Verdict {
        match (
            differs(Some(&self.trail), tick, hash),
            differs(self.first_trail.as_ref(), tick, hash),
        ) {
            (true, _) => Verdict::Wrong,
            (false, true) => Verdict::Healed,
            (false, false) => Verdict::Sound,
        }
    }

    /// Whether it had this hash, at a tick later than any that it was known to be right about.
    pub fn agrees_anew(&self, tick: Tick, hash: StateHash) -> bool {
        tick > self.agreed_tick && self.trail.state_at(tick).is_some_and(|(own, _)| own == hash)
    }

    /// Takes the room's hash of a tick, once its verdict has been dealt with.
    pub fn settle(&mut self, header: &Header, tick: Tick, hash: StateHash) {
        if self.verdict(tick, hash) != Verdict::Sound
            || self.first_trail.as_ref().is_some_and(|first| first.ends_by(tick))
        {
            self.first_trail = None;
        }
        if self.agrees_anew(tick, hash) {
            self.agreed_tick = tick;
            if let Some(state) = self.sync_at(tick).filter(|_| tick > self.agreed.tick()) {
                self.agree_on(state.clone());
            }
        }
        self.trail
            .forget_before(tick.saturating_sub(header.ticks_in(KEPT_TIME)).min(self.agreed_tick));
    }

    fn agree_on(&mut self, state: DynSimulation) {
        let passed = self.since_agreed.drain(..(state.tick() - self.agreed.tick()) as usize);
        self.since_agreed_bytes -= passed.map(|tick| inbox::weight(&tick)).sum::<usize>();
        self.agreed_tick = self.agreed_tick.max(state.tick());
        self.agreed = state;
    }

    /// Goes back to the last agreed sync, and returns the ticks to run again.
    pub fn rewind(&mut self) -> VecDeque<TickEvents> {
        self.state = self.agreed.clone();
        self.before = None;
        self.syncs.retain(|state| state.tick() <= self.agreed.tick());
        self.first_trail.get_or_insert_with(|| self.trail.clone());
        self.trail.forget_after(self.agreed.tick());
        self.since_agreed_bytes = 0;
        std::mem::take(&mut self.since_agreed)
    }

    /// The state of a recent check or sync, if it had this hash.
    pub fn snapshot(&self, tick: Tick, hash: StateHash) -> Option<Snapshot> {
        self.trail.state_at(tick).filter(|(own, _)| *own == hash).map(|(_, bytes)| bytes.compress())
    }

    /// The same with its players, for a sync.
    pub fn checkpoint(&self, tick: Tick, hash: StateHash) -> Option<Checkpoint> {
        let roster = self.sync_at(tick)?.roster().clone();
        Some(Checkpoint { tick, hash, roster, snapshot: self.snapshot(tick, hash)? })
    }

    pub fn is_sync(&self, tick: Tick) -> bool {
        self.sync_at(tick).is_some()
    }

    fn sync_at(&self, tick: Tick) -> Option<&DynSimulation> {
        self.syncs.iter().find(|state| state.tick() == tick)
    }

    /// The report of a check whose verdict is not `Sound`.
    pub fn report(&self, header: &Header, tick: Tick, room_hash: StateHash) -> Option<Desync> {
        let trails = self.first_trail.iter().chain([&self.trail]);
        let trail = trails.into_iter().find(|trail| differs(Some(trail), tick, room_hash))?;
        let (own_hash, own_state) = trail.state_at(tick)?;

        let log = self.log_until(header, tick).ok()?;
        let account = Account {
            tick,
            agreed: self.agreed_tick,
            own_hash,
            room_hash,
            trace: trail.trace(self.agreed_tick, tick),
            build: build(),
            platform: platform(),
        };
        let mut desync = Desync::new(log, account, own_state.compress());
        desync.room_state = self.snapshot(tick, room_hash);
        Some(desync)
    }

    /// The last agreed sync, and the ticks from there to `tick`.
    fn log_until(&self, header: &Header, tick: Tick) -> Result<Vec<Line>, Invalid> {
        let (from, mut log) = (self.agreed.tick(), vec![Line::Header(header.clone())]);
        if from > 0 {
            log.push(Line::Snapshot(Checkpoint::of(&self.agreed)?));
        }
        let ticks = (from + 1..=tick).zip(&self.since_agreed);
        log.extend(ticks.filter_map(|(tick, events)| Line::for_tick(header, tick, events)));
        Ok(log)
    }
}

fn build() -> String {
    let profile = if cfg!(debug_assertions) { "debug" } else { "release" };
    format!("tickwire {}, {profile}", env!("CARGO_PKG_VERSION"))
}

fn platform() -> String {
    let order = if cfg!(target_endian = "big") { "big" } else { "little" };
    format!("{OS} {ARCH}, {}-bit, {order}-endian", usize::BITS).trim_start().to_owned()
}

fn differs(trail: Option<&Trail>, tick: Tick, hash: StateHash) -> bool {
    trail.and_then(|trail| trail.state_at(tick)).is_some_and(|(own, _)| own != hash)
}
