//! Slides a snake from where it was drawn to where it now is, when the two are apart.

use tickwire_client::Between;
use tickwire_games::snake::Snake;
use tickwire_sim::Tick;

use super::figure::Figure;
use super::spine::{Spine, Warp};
use crate::ships::figure::swing;

/// Long enough to follow by eye, and over by about the next tick.
const CORRECTION_S: f32 = 0.12;
/// A longer jump is a seek or a new life, and sliding there would mislead.
const MAX_CORRECTION_CELLS: f32 = 8.0;

#[derive(Debug, Default)]
pub struct Easing {
    drawn: Option<Drawn>,
    correction: Option<Correction>,
}

/// What the latest frame showed.
#[derive(Debug)]
struct Drawn {
    /// The tick, and the blend towards it.
    moment: (Tick, f32),
    /// Whether the frame before showed the same moment, as when a tick is late.
    stalled: bool,
    spine: Spine,
    facing_radians: f32,
}

/// How the snake on screen differed from the new one when that came.
#[derive(Debug)]
struct Correction {
    warp: Warp,
    swing_radians: f32,
    age_s: f32,
}

impl Easing {
    /// Bends `figure`, which is of `moment`, towards how it was drawn. A slide starts when what
    /// was drawn has been `refuted`, and when time leaps on after standing still.
    pub fn follow(
        &mut self,
        figure: &mut Figure,
        moment: &Between<Snake>,
        refuted: bool,
        elapsed_s: f32,
    ) {
        let moment = (moment.tick, moment.blend);
        let is_apart = |drawn: &&Drawn| refuted || (drawn.stalled && moment > drawn.moment);
        if let Some(drawn) = self.drawn.as_ref().filter(is_apart) {
            let jump = (drawn.spine.head() - figure.spine.head()).length();
            self.correction = (jump <= MAX_CORRECTION_CELLS).then(|| Correction {
                warp: figure.spine.warp_to(&drawn.spine),
                swing_radians: swing(figure.facing_radians, drawn.facing_radians),
                age_s: 0.0,
            });
        }
        self.correction.take_if(|correction| correction.age_s + elapsed_s >= CORRECTION_S);
        if let Some(correction) = &mut self.correction {
            correction.age_s += elapsed_s;
            let share = 1.0 - correction.age_s / CORRECTION_S;
            figure.spine.bend(correction.warp.clone(), share);
            figure.facing_radians += correction.swing_radians * share;
        }
        self.drawn = Some(Drawn {
            moment,
            stalled: self.drawn.as_ref().is_some_and(|drawn| drawn.moment == moment),
            spine: figure.spine.clone(),
            facing_radians: figure.facing_radians,
        });
    }
}
