//! Once everybody is ready they race, by putting one foot after the other.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};
use tickwire::{Event, Game, Invalid, Name, PlayerId, Seat, Step, Tick};

const COUNTDOWN_TICKS: u16 = 3 * Sprint::RATE;
/// Enough for an evening's visitors. With no limit, the state would grow with each one.
const MAX_DEPARTED: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub struct Sprint {
    pub phase: Phase,
    pub runners: BTreeMap<Seat, Runner>,
    /// Those who have left, oldest first, in case they come back.
    departed: VecDeque<Runner>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    Lobby,
    Countdown { ticks_left: u16 },
    Race,
    Result { winners: Vec<Name> },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Runner {
    id: PlayerId,
    pub name: Name,
    pub ready: bool,
    pub strides: u16,
    last_stride: Option<(Foot, Tick)>,
    pub wins: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Foot {
    Left,
    Right,
}

#[derive(Serialize, Deserialize)]
pub enum Command {
    Ready(bool),
    Stride(Foot),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Course {
    pub strides: u16,
}

impl Default for Course {
    fn default() -> Self {
        Self { strides: 40 }
    }
}

impl Game for Sprint {
    const NAME: &str = "sprint";
    const SEATS: u8 = 6;
    const HAS_OWNER: bool = true;
    type Settings = Course;
    type Command = Command;
    type Assets = Course;
    type Effect = ();

    fn new(course: &Course, _seed: u64) -> Result<(Self, Course), Invalid> {
        if course.strides == 0 {
            return Err(Invalid::new("strides must be 1 or more"));
        }
        let sprint = Sprint {
            phase: Phase::Lobby,
            runners: BTreeMap::new(),
            departed: VecDeque::new(),
        };
        Ok((sprint, course.clone()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        for event in step.events() {
            match event {
                Event::Join { seat, name, id } => self.join(*seat, name, *id),
                Event::Leave { seat, .. } => self.leave(*seat),
                Event::Do { seat, command } => self.obey(*seat, command, step.tick()),
                _ => {}
            }
        }
        match &mut self.phase {
            Phase::Lobby | Phase::Result { .. } => self.start_if_ready(),
            _ if self.runners.is_empty() => self.phase = Phase::Lobby,
            Phase::Countdown { ticks_left: 0 | 1 } => self.phase = Phase::Race,
            Phase::Countdown { ticks_left } => *ticks_left -= 1,
            Phase::Race => self.finish_if_won(step.assets()),
        }
    }
}

impl Sprint {
    pub fn is_under_way(&self) -> bool {
        matches!(self.phase, Phase::Countdown { .. } | Phase::Race)
    }

    fn join(&mut self, seat: Seat, name: &Name, id: PlayerId) {
        let known = self.departed.iter().position(|runner| runner.id == id);
        let returning = known.and_then(|index| self.departed.remove(index));
        let (strides, wins) = returning.map_or((0, 0), |runner| (runner.strides, runner.wins));
        let runner = Runner {
            id,
            name: name.clone(),
            ready: false,
            strides,
            last_stride: None,
            wins,
        };
        self.runners.insert(seat, runner);
    }

    fn leave(&mut self, seat: Seat) {
        self.departed.extend(self.runners.remove(&seat));
        if self.departed.len() > MAX_DEPARTED {
            self.departed.pop_front();
        }
    }

    fn obey(&mut self, seat: Seat, command: &Command, tick: Tick) {
        let Some(runner) = self.runners.get_mut(&seat) else {
            return;
        };
        match (command, &self.phase) {
            (Command::Ready(ready), Phase::Lobby | Phase::Result { .. }) => runner.ready = *ready,
            (Command::Stride(foot), Phase::Race) => runner.stride(*foot, tick),
            _ => {}
        }
    }

    fn start_if_ready(&mut self) {
        if self.runners.len() >= 2 && self.runners.values().all(|runner| runner.ready) {
            for runner in self.runners.values_mut().chain(&mut self.departed) {
                (runner.ready, runner.strides, runner.last_stride) = (false, 0, None);
            }
            let ticks_left = COUNTDOWN_TICKS;
            self.phase = Phase::Countdown { ticks_left };
        }
    }

    /// All who cross the line in one tick win, so that no seat has the advantage.
    fn finish_if_won(&mut self, course: &Course) {
        let mut winners = Vec::new();
        for runner in self.runners.values_mut() {
            if runner.strides >= course.strides {
                runner.wins = runner.wins.saturating_add(1);
                winners.push(runner.name.clone());
            }
        }
        if !winners.is_empty() {
            self.phase = Phase::Result { winners };
        }
    }
}

impl Runner {
    /// One stride counts in a tick, so a burst of commands gains nothing.
    fn stride(&mut self, foot: Foot, tick: Tick) {
        let follows = |(last_foot, last_tick)| last_foot != foot && last_tick != tick;
        if self.last_stride.is_none_or(follows) {
            self.strides = self.strides.saturating_add(1);
            self.last_stride = Some((foot, tick));
        }
    }
}
