//! Moving along a timeline as time passes.

use std::{ops::RangeInclusive, time::Duration};

use tickwire_replay::{Error, Timeline};

use super::budget::Budget;

/// Speeds, as powers of two: from 1/4 to 64.
pub const SPEEDS: RangeInclusive<i32> = -2..=6;
/// Above twice the real speed, flashes and sounds would pile up.
const MAX_SPEED_WITH_EFFECTS: i32 = 1;
/// A longer frame is a stall, such as a suspended laptop, and is not made up for.
const MAX_FRAME: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Pauses or plays; at the end, plays again from the start.
    Toggle,
    /// Pauses, and moves by this many ticks.
    Step(i64),
    JumpSeconds(i64),
    Seek(u64),
    Slower,
    Faster,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Playing,
    Paused,
    Seeking,
    Ended,
}

impl State {
    pub fn word(self) -> &'static str {
        match self {
            Self::Playing => "playing",
            Self::Paused => "paused",
            Self::Seeking => "seeking",
            Self::Ended => "ended",
        }
    }
}

pub struct Playback {
    timeline: Timeline,
    budget: Budget,
    paused: bool,
    /// Time stands still while the player holds the bar.
    pub dragging: bool,
    /// Whether the target is the player's choice, and not just the next tick to play.
    seeking: bool,
    /// Whether a seek has moved the position by more than a step, since that was last asked.
    jumped: bool,
    speed: i32,
    /// How far the picture has moved from the tick before to the tick shown.
    blend: f64,
    error: Option<Error>,
}

impl Playback {
    pub fn new(timeline: Timeline) -> Self {
        Self {
            timeline,
            budget: Budget::new(),
            paused: false,
            dragging: false,
            seeking: false,
            jumped: false,
            speed: 0,
            blend: 1.0,
            error: None,
        }
    }

    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    pub fn blend(&self) -> f32 {
        self.blend as f32
    }

    /// One of [`SPEEDS`].
    pub fn speed(&self) -> i32 {
        self.speed
    }

    /// Why playing stopped, until the player moves on.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    pub fn take_jump(&mut self) -> bool {
        std::mem::take(&mut self.jumped)
    }

    /// Whether the play button would start anything.
    pub fn is_stopped(&self) -> bool {
        self.paused || self.at_end()
    }

    pub fn state(&self) -> State {
        if self.seeking {
            State::Seeking
        } else if self.paused {
            State::Paused
        } else if self.at_end() {
            State::Ended
        } else {
            State::Playing
        }
    }

    pub fn act(&mut self, action: Action) {
        let target = self.timeline.target();
        match action {
            Action::Toggle if self.at_end() => {
                self.paused = false;
                self.seek(0);
            }
            Action::Toggle => (self.paused, self.error) = (!self.paused, None),
            Action::Step(ticks) => {
                self.paused = true;
                self.seek(target.saturating_add_signed(ticks));
            }
            Action::JumpSeconds(seconds) => {
                self.seek(target.saturating_add_signed(seconds * i64::from(self.rate())));
            }
            Action::Seek(position) => self.seek(position),
            Action::Slower => self.speed = (self.speed - 1).max(*SPEEDS.start()),
            Action::Faster => self.speed = (self.speed + 1).min(*SPEEDS.end()),
        }
    }

    /// Moves on by one frame. `played` is called at each tick whose effects should show.
    pub fn advance(&mut self, elapsed: Duration, mut played: impl FnMut(&Timeline)) {
        let budget = self.budget.next_frame(elapsed);
        // No time passes while behind, so a game too slow for the speed just plays slower.
        if self.timeline.position() != self.timeline.target() {
            self.work(budget);
            return;
        }
        let ticks_per_s = f64::from(self.rate()) * 2_f64.powi(self.speed);
        let reached = self.blend + elapsed.min(MAX_FRAME).as_secs_f64() * ticks_per_s;
        let position = self.timeline.position();
        // A pause still finishes the move under way, so that the picture is that of a whole tick.
        let ticks_left =
            if self.paused || self.dragging { 0 } else { self.timeline.end() - position };
        let due = ((reached.ceil() - 1.0) as u64).min(ticks_left);
        self.blend = (reached - due as f64).min(1.0);

        if self.speed > MAX_SPEED_WITH_EFFECTS {
            self.timeline.seek(position + due);
            self.work(budget);
            return;
        }
        for next in position + 1..=position + due {
            self.timeline.seek(next);
            if !self.work(budget) {
                return;
            }
            played(&self.timeline);
        }
    }

    fn seek(&mut self, position: u64) {
        self.jumped |= position.min(self.timeline.end()).abs_diff(self.timeline.position()) > 1;
        self.timeline.seek(position);
        self.seeking = self.timeline.position() != self.timeline.target();
        (self.blend, self.error) = (1.0, None);
    }

    /// Returns whether the target was reached.
    fn work(&mut self, budget: u64) -> bool {
        let from = self.timeline.position();
        let result = self.timeline.work(budget);
        self.jumped |= self.seeking && self.timeline.position().abs_diff(from) > 1;
        self.seeking &= matches!(result, Ok(false));
        match result {
            Ok(true) => return true,
            Ok(false) => self.budget.spend(),
            Err(error) => (self.paused, self.error) = (true, Some(error)),
        }
        self.blend = 1.0;
        false
    }

    fn at_end(&self) -> bool {
        self.timeline.target() == self.timeline.end()
    }

    fn rate(&self) -> u16 {
        self.timeline.parts()[self.timeline.spot(self.timeline.target()).part].header.rate
    }
}
