//! Small games that show what a replay did to them.

use std::{cell::Cell, collections::BTreeMap};

use serde::{Deserialize, Serialize};
use tickwire_replay::Games;
use tickwire_sim::{Event, Game, Invalid, Step};

thread_local! {
    static STEPS: Cell<u64> = const { Cell::new(0) };
    static LIVE_STATES: Cell<usize> = const { Cell::new(0) };
}

/// How many ticks `work` simulates.
pub fn steps_in(work: impl FnOnce()) -> u64 {
    let before = STEPS.get();
    work();
    STEPS.get() - before
}

/// How many states of [`Blend`] are in memory.
pub fn live_states() -> usize {
    LIVE_STATES.get()
}

pub fn games() -> Games {
    let mut games = Games::new();
    games.add::<Blend<1>>().add::<Blend<2>>().add::<Awkward>();
    games
}

/// Stirs every tick and event into one number, so that any change shows for good.
#[derive(Clone, Serialize, Deserialize)]
pub struct Blend<const RULES: u32 = 1> {
    pub mix: u64,
    /// Left out of snapshots, so it tells whether a sync has reloaded the state.
    #[serde(skip)]
    warmth: u64,
    #[serde(skip)]
    _live: Live,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    pub spice: u8,
}

impl<const RULES: u32> Game for Blend<RULES> {
    const NAME: &str = "blend";
    const RULES: u32 = RULES;
    const RATE: u16 = 10;
    type Settings = Settings;
    type Command = u8;
    type Assets = ();
    type Effect = u8;

    fn new(settings: &Settings, seed: u64) -> Result<(Self, ()), Invalid> {
        Ok((Self { mix: seed ^ u64::from(settings.spice), warmth: 0, _live: Live::default() }, ()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        STEPS.set(STEPS.get() + 1);
        self.warmth += 1;
        let mut stir = |value| self.mix = self.mix.wrapping_mul(0x0100_0000_01b3) ^ value;
        stir(step.tick() + self.warmth * u64::from(RULES));
        for event in step.events() {
            stir(event.seat().0.into());
            if let Event::Do { command, .. } = *event {
                stir(command.into());
                step.emit(command);
            }
        }
    }
}

/// Counts itself in `LIVE_STATES`.
struct Live(());

impl Default for Live {
    fn default() -> Self {
        LIVE_STATES.set(LIVE_STATES.get() + 1);
        Self(())
    }
}

impl Clone for Live {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        LIVE_STATES.set(LIVE_STATES.get() - 1);
    }
}

/// A state with everything that JSON has trouble with.
#[derive(Clone, Serialize, Deserialize)]
pub struct Awkward {
    zone: BTreeMap<(i8, i8), Vec<Shape>>,
    big: i128,
    names: BTreeMap<String, Option<char>>,
    by_seat: BTreeMap<u8, ()>,
    address: Vec<std::net::Ipv4Addr>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Shape {
    Dot,
    Disc(u8),
    Line(u8, u8),
    Box { wide: bool },
}

impl Game for Awkward {
    const NAME: &str = "awkward";
    type Settings = ();
    type Command = ();
    type Assets = ();
    type Effect = ();

    fn new(_: &(), _: u64) -> Result<(Self, ()), Invalid> {
        let shapes = vec![Shape::Dot, Shape::Disc(1), Shape::Line(2, 3), Shape::Box { wide: true }];
        let state = Self {
            zone: [((1, -2), shapes)].into(),
            big: i128::MIN,
            names: [("蛇\x7f".into(), Some('🐍')), ("7".into(), None)].into(),
            by_seat: [(3, ())].into(),
            address: vec![std::net::Ipv4Addr::LOCALHOST],
        };
        Ok((state, ()))
    }

    fn step(&mut self, _: &mut Step<Self>) {}
}
