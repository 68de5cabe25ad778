//! How far the game's time moves in each frame.

use tickwire_client::Sight;
use tickwire_sim::Game;

/// The usual speed follows a change, such as a replay's, in about this time.
const SETTLING_S: f32 = 0.25;
/// Time that runs faster than this, against its usual speed, is making up for a stall.
const MAX_HASTE: f32 = 1.3;

#[derive(Debug, Default)]
pub struct Pace {
    last: Option<f64>,
    ticks_per_s: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Stride {
    /// The moment shown, in ticks.
    pub now: f64,
    /// How far things should be seen to move. What they move beyond that is eased.
    pub ticks: f32,
    pub elapsed_s: f32,
    /// Whether this frame has nothing to do with the last.
    pub is_cut: bool,
}

impl Pace {
    pub fn follow<G: Game>(&mut self, sight: &Sight<G>, elapsed_s: f32, jumped: bool) -> Stride {
        let moment = sight.predicted;
        let now = moment.tick as f64 - 1.0 + f64::from(moment.blend);
        let leap = self.last.replace(now).map(|last| (now - last) as f32);
        let Some(ticks) = leap.filter(|_| !jumped) else {
            return Stride { now, ticks: 0.0, elapsed_s, is_cut: true };
        };
        let usual = self.ticks_per_s.max(sight.rate.into()) * elapsed_s;
        self.ticks_per_s *= (-elapsed_s / SETTLING_S).exp();
        self.ticks_per_s += ticks.max(0.0) / SETTLING_S;
        Stride { now, ticks: ticks.clamp(0.0, usual * MAX_HASTE), elapsed_s, is_cut: false }
    }
}
