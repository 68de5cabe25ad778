//! A game made for testing the engine: its state depends on every event and on their order.

use std::cell::Cell;

use serde::{Deserialize, Serialize};
use tickwire_sim::{Bot, Event, Game, Invalid, Plain, PlayerId, Rng, Seat, Step, Think, Tick};

thread_local! {
    static STEPS: Cell<u64> = const { Cell::new(0) };
    static CRASH_AT: Cell<Option<Tick>> = const { Cell::new(None) };
}

/// How many steps this thread has run, from which a slow machine's time is worked out.
pub(crate) fn steps_run() -> u64 {
    STEPS.get()
}

/// Has the game crash in this tick, on the machine that runs next.
pub(crate) fn crash_at(tick: Option<Tick>) {
    CRASH_AT.set(tick);
}

/// Unlike `panic!` it prints nothing, as the seeds crash thousands of times.
fn crash() -> ! {
    std::panic::resume_unwind(Box::new("the probe was told to crash"))
}

/// The state.
#[derive(Clone, Serialize, Deserialize)]
pub struct Probe {
    /// Random bytes, to make the snapshot as large as a test likes.
    ballast: std::sync::Arc<serde_bytes::ByteBuf>,
    /// Each seat's last number, and the tick in which it ran.
    pub last: Vec<(u32, Tick)>,
    /// If set, a count that snapshots leave out leaks into the digest.
    forgetful: bool,
    #[serde(skip)]
    forgotten: u64,
    /// If kept, the numbers that have run in each sitting. It shows what survived a split.
    pub ledger: Option<Vec<(PlayerId, Seat, Vec<u32>)>>,
    /// The tick in which it crashes.
    fuse: Option<Tick>,
    outcome: Option<u8>,
    /// Folds in everything that has happened.
    pub digest: u64,
}

/// The settings.
#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    ballast_bytes: u32,
    forgetful: bool,
    ledger: bool,
}

/// The commands: one with a short code, one that is spelt out, one that is fatal, and one that ends a match.
#[derive(Serialize, Deserialize)]
pub enum Command {
    /// Sets the seat's last number, and emits it.
    Number(u32),
    /// Is only folded in.
    Say(String),
    /// Makes the game crash this many ticks later.
    Crash(Tick),
    /// Sets the outcome, or clears it for a rematch.
    End(Option<u8>),
}

/// A number has run.
#[derive(Clone, PartialEq)]
pub struct Effect {
    /// Whose.
    pub seat: Seat,
    /// Which.
    pub number: u32,
    /// When, which a correction can change.
    pub tick: Tick,
}

impl Probe {
    fn fold(&mut self, value: u64) {
        self.digest = (self.digest ^ value).wrapping_mul(0x0100_0000_01b3).rotate_left(5);
    }
}

impl Game for Probe {
    const NAME: &str = "probe";
    const HAS_OWNER: bool = true;
    const SEATS: u8 = 16;
    type Settings = Settings;
    type Command = Command;
    type Assets = ();
    type Effect = Effect;

    fn new(settings: &Settings, seed: u64) -> Result<(Self, ()), Invalid> {
        let mut rng = Rng::new(seed);
        let ballast = Vec::from_iter((0..settings.ballast_bytes).map(|_| rng.next_u32() as u8));
        let (last, forgetful) = (vec![(0, 0); Self::SEATS.into()], settings.forgetful);
        Ok((
            Self {
                ballast: std::sync::Arc::new(ballast.into()),
                last,
                forgetful,
                forgotten: 0,
                ledger: settings.ledger.then(Vec::new),
                fuse: None,
                outcome: None,
                digest: seed,
            },
            (),
        ))
    }

    fn from_map(settings: &Settings, seed: u64, map: &[u8]) -> Result<(Self, ()), Invalid> {
        let (mut probe, ()) = Self::new(settings, seed)?;
        map.iter().for_each(|byte| probe.fold((*byte).into()));
        Ok((probe, ()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        STEPS.set(STEPS.get() + 1);
        self.forgotten += u64::from(self.forgetful);
        self.fold(step.tick() ^ self.forgotten);
        for event in step.events() {
            self.fold(event.seat().0.into());
            match event {
                Event::Do { seat, command: Command::Number(number) } => {
                    self.last[seat.index()] = (*number, step.tick());
                    self.fold((*number).into());
                    let sitting = self.ledger.iter_mut().flatten().rfind(|(_, own, _)| own == seat);
                    sitting.into_iter().for_each(|(.., numbers)| numbers.push(*number));
                    step.emit_for(
                        *seat,
                        Effect { seat: *seat, number: *number, tick: step.tick() },
                    );
                }
                Event::Do { command: Command::Say(text), .. } => {
                    text.bytes().for_each(|byte| self.fold(byte.into()))
                }
                Event::Do { command: Command::Crash(ticks), .. } => {
                    self.fuse = Some(step.tick() + ticks)
                }
                Event::Do { command: Command::End(outcome), .. } => self.outcome = *outcome,
                Event::Join { seat, id, .. } => {
                    self.ledger.iter_mut().for_each(|ledger| ledger.push((*id, *seat, Vec::new())));
                    self.fold(1);
                }
                Event::Leave { .. } => self.fold(2),
                _ => self.fold(3),
            }
        }
        if [self.fuse, CRASH_AT.get()].contains(&Some(step.tick())) {
            crash();
        }
    }

    fn outcome(&self) -> Option<Plain> {
        Plain::encode(&self.outcome?).ok()
    }

    fn validate(&self, (): &()) -> Result<(), Invalid> {
        let whole = self.last.len() == usize::from(Self::SEATS);
        whole.then_some(()).ok_or_else(|| Invalid::new("a seat is missing"))
    }
}

/// Text that does not compress.
pub fn noise(length: usize, rng: &mut Rng) -> String {
    (0..length).map(|_| char::from(b'0' + rng.below(64) as u8)).collect()
}

/// Sends rising numbers, about three a second, and now and then some text.
#[derive(Default)]
pub struct Counter(u32);

impl Bot<Probe> for Counter {
    fn think(&mut self, _: &Probe, think: &mut Think<Probe>) {
        if think.rng().chance(1, 10) {
            self.0 += 1;
            think.send(Command::Number(self.0));
        }
        if think.rng().chance(1, 200) {
            let length = think.rng().below(1000);
            let text =
                (0..length).map(|_| char::from(b'a' + think.rng().below(26) as u8)).collect();
            think.send(Command::Say(text));
        }
    }
}
