//! How many ticks to simulate in one frame.

use std::time::Duration;

/// How much longer than usual a frame may take during a seek.
const EXTRA_TIME: Duration = Duration::from_millis(24);
/// So that a seek ends even when every frame is slow.
const MIN_TICKS: u64 = 8;
/// Bounds the one long frame when ticks suddenly cost more, as in a part of another game.
const MAX_TICKS: u64 = 1 << 15;

/// A screen has no clock, and a tick may cost a microsecond or a millisecond. So the budget is
/// learnt from how long the frames took that spent it.
pub struct Budget {
    ticks: u64,
    /// The time of the latest frame that had ticks to spare.
    usual: Duration,
    spent: bool,
}

impl Budget {
    pub fn new() -> Self {
        Self { ticks: 16 * MIN_TICKS, usual: Duration::ZERO, spent: false }
    }

    /// The ticks for this frame, given how long the last one took.
    pub fn next_frame(&mut self, elapsed: Duration) -> u64 {
        match (std::mem::take(&mut self.spent), elapsed.saturating_sub(self.usual)) {
            (false, _) => self.usual = elapsed,
            (true, extra) if extra > EXTRA_TIME => self.ticks = (self.ticks / 2).max(MIN_TICKS),
            (true, extra) if extra < EXTRA_TIME / 2 => self.ticks = (self.ticks * 2).min(MAX_TICKS),
            (true, _) => {}
        }
        self.ticks
    }

    /// Notes that this frame's ticks were not enough.
    pub fn spend(&mut self) {
        self.spent = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_settles_on_what_fits_a_frame_whatever_ticks_and_drawing_cost() {
        for (drawing_ms, tick_us) in [(5, 2), (5, 1000), (80, 20)] {
            let (drawing, tick) =
                (Duration::from_millis(drawing_ms), Duration::from_micros(tick_us));
            let (mut budget, mut work) = (Budget::new(), Duration::ZERO);
            for _ in 0..12 {
                work = tick * budget.next_frame(drawing + work) as u32;
                budget.spend();
            }
            assert!((EXTRA_TIME / 2..=EXTRA_TIME).contains(&work), "{tick:?}: {work:?}");
        }
    }
}
