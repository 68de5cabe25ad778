//! The state that the relay's ticks lead to, and what is kept to vouch for it.

use std::collections::VecDeque;
use std::env::consts::{ARCH, OS};
use std::task::Poll;
use std::time::Duration;

use tickwire_protocol::wire::limits::MAX_OUTCOME_BYTES;
use tickwire_protocol::{Account, Checkpoint, Crash, Desync, Header, Line, Panic, unwind};
use tickwire_sim::dynamic::{DynSimulation, DynStepped, Hashing};
use tickwire_sim::{Invalid, Plain, Roster, Snapshot, StateHash, Tick, TickEvents};

use crate::inbox;
use crate::trail::Trail;
use crate::zipper::Zipper;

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
    /// Latest first.
    syncs: VecDeque<Synced>,
    trail: Trail,
    /// What the ticks gave before a tie made the client run them again.
    first_trail: Option<Trail>,
    /// The tick that is being hashed, and whether its hash is to be reported.
    hashing: Option<(Tick, bool, Hashing)>,
    unreported: Vec<(Tick, StateHash)>,
    zipper: Zipper,
}

struct Synced {
    tick: Tick,
    roster: Roster,
    /// It is kept until the room has agreed with this sync or a later one.
    state: Option<DynSimulation>,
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
pub enum Advanced {
    /// With the game's outcome, if the tick has brought a new one.
    Ran(DynStepped, Option<Plain>),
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
            hashing: None,
            unreported: Vec::new(),
            zipper: Zipper::default(),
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
    ) -> Result<Advanced, Invalid> {
        self.before = keep_before.then(|| self.state.clone());
        let tick = self.state.tick() + 1;
        let run = || {
            let before = self.state.outcome();
            let stepped = self.state.advance(&events)?;
            Ok::<_, Invalid>((
                stepped,
                self.state.outcome().filter(|it| Some(it) != before.as_ref()),
            ))
        };
        let (mut stepped, outcome) = match unwind::catch(run) {
            Ok(ran) => ran?,
            Err(message) => {
                let earlier = self.before.take().unwrap_or_else(|| self.agreed.clone());
                unwind::discard(std::mem::replace(&mut self.state, earlier));
                let mut log = self.log_until(header, tick - 1)?;
                log.push(Line::Tick(tick, events));
                let message = message.to_string();
                let panic = Panic { tick, message, build: build(), platform: platform() };
                return Ok(Advanced::Crashed(Box::new(Crash::new(log, panic))));
            }
        };
        if outcome.as_ref().is_some_and(|outcome| outcome.as_bytes().len() > MAX_OUTCOME_BYTES) {
            return Err(Invalid::new(format_args!(
                "its outcome has over {MAX_OUTCOME_BYTES} bytes"
            )));
        }
        let reported = events.sync || header.is_check(tick);
        if events.sync {
            let (roster, state) = (self.state.roster().clone(), Some(self.state.clone()));
            self.syncs.push_front(Synced { tick, roster, state });
            self.syncs.truncate(KEPT_SYNCS);
        }
        self.since_agreed_bytes += inbox::weight(&events);
        self.since_agreed.push_back(events);
        if self.since_agreed_bytes > inbox::MAX_BYTES {
            self.agree_on(self.state.clone());
        }

        if reported || self.trail.wants_trace(tick) {
            let bytes = stepped.synced.take().map_or_else(|| self.state.save(), Ok)?;
            self.finish_hashing(tick);
            self.trail.push_state(tick, &bytes, reported);
            // A large state has cost this frame enough.
            let is_small = bytes.as_bytes().len() <= Hashing::SLICE_BYTES;
            self.hashing = Some((tick, reported, Hashing::new(bytes)));
            self.hash(is_small.into());
        }
        Ok(Advanced::Ran(stepped, outcome))
    }

    /// Does some of the hashing and zipping that is spread over frames.
    pub fn work(&mut self, slices: usize) {
        self.hash(slices);
        self.zipper.advance(slices);
    }

    /// The hashes up to `tick` are needed now.
    pub fn finish_hashing(&mut self, tick: Tick) {
        if self.hashing.as_ref().is_some_and(|(own, ..)| *own <= tick) {
            self.hash(usize::MAX);
        }
    }

    fn hash(&mut self, slices: usize) {
        if let Some((tick, is_reported, hashing)) = &mut self.hashing
            && let Some(hash) = hashing.advance(slices)
        {
            self.trail.push_hash(*tick, hash, *is_reported);
            self.unreported.extend(is_reported.then_some((*tick, hash)));
            self.hashing = None;
        }
    }

    /// The hashes of checks and syncs that have become known since the last call.
    pub fn take_hashes(&mut self) -> Vec<(Tick, StateHash)> {
        std::mem::take(&mut self.unreported)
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
        tick > self.agreed_tick && self.trail.hash_at(tick) == Some(hash)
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
            let sync = self.syncs.iter_mut().find(|sync| sync.tick == tick);
            if let Some(state) = sync.and_then(|sync| sync.state.take())
                && tick > self.agreed.tick()
            {
                self.agree_on(state);
            }
        }
        self.trail
            .forget_before(tick.saturating_sub(header.ticks_in(KEPT_TIME)).min(self.agreed_tick));
    }

    fn agree_on(&mut self, state: DynSimulation) {
        let passed = self.since_agreed.drain(..(state.tick() - self.agreed.tick()) as usize);
        self.since_agreed_bytes -= passed.map(|tick| inbox::weight(&tick)).sum::<usize>();
        self.agreed_tick = self.agreed_tick.max(state.tick());
        let earlier = self.syncs.iter_mut().filter(|sync| sync.tick <= state.tick());
        earlier.for_each(|sync| sync.state = None);
        self.agreed = state;
    }

    /// Goes back to the last agreed sync, and returns the ticks to run again.
    pub fn rewind(&mut self) -> VecDeque<TickEvents> {
        self.state = self.agreed.clone();
        self.before = None;
        self.syncs.retain(|sync| sync.tick <= self.agreed.tick());
        self.first_trail.get_or_insert_with(|| self.trail.clone());
        self.trail.forget_after(self.agreed.tick());
        self.since_agreed_bytes = 0;
        std::mem::take(&mut self.since_agreed)
    }

    /// The state of a recent check or sync, if it had this hash. Ask again while it is being zipped.
    pub fn poll_snapshot(&mut self, tick: Tick, hash: StateHash) -> Poll<Option<Snapshot>> {
        self.finish_hashing(tick);
        if self.trail.hash_at(tick) != Some(hash) {
            return Poll::Ready(None);
        }
        // A job keeps its state, which the trail may forget meanwhile.
        if let (Poll::Ready(None), Some(state)) =
            (self.zipper.poll(hash), self.trail.state_at(tick))
        {
            self.zipper.begin(hash, state);
        }
        self.zipper.poll(hash)
    }

    /// The same with its players, for a sync.
    pub fn poll_checkpoint(&mut self, tick: Tick, hash: StateHash) -> Poll<Option<Checkpoint>> {
        self.poll_snapshot(tick, hash).map(|snapshot| {
            let roster = self.syncs.iter().find(|sync| sync.tick == tick)?.roster.clone();
            Some(Checkpoint { tick, hash, roster, snapshot: snapshot? })
        })
    }

    pub fn is_sync(&self, tick: Tick) -> bool {
        self.syncs.iter().any(|sync| sync.tick == tick)
    }

    /// The report of a check whose verdict is not `Sound`.
    pub fn report(&self, header: &Header, tick: Tick, room_hash: StateHash) -> Option<Desync> {
        let trails = self.first_trail.iter().chain([&self.trail]);
        let trail = trails.into_iter().find(|trail| differs(Some(trail), tick, room_hash))?;
        let (own_hash, own_state) = (trail.hash_at(tick)?, trail.state_at(tick)?);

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
        desync.room_state = self.trail.state_with(tick, room_hash).map(|state| state.compress());
        Some(desync)
    }

    /// The last agreed sync, and the ticks from there to `tick`.
    fn log_until(&self, header: &Header, tick: Tick) -> Result<Vec<Line>, Invalid> {
        let (from, mut log) = (self.agreed.tick(), Line::opening(header));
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
    trail.and_then(|trail| trail.hash_at(tick)).is_some_and(|own| own != hash)
}
