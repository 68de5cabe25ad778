//! The player's own snake, which is predicted and so is sometimes corrected.

use tickwire_client::Sight;
use tickwire_games::snake::{Serpent, Snake};
use tickwire_sim::Tick;
use tickwire_ui::{Colour, Scene};

use super::camera::Shot;
use super::figure::{Figure, swing};
use super::spine::{Spine, Warp};
use super::{ease, palette};

/// Long enough to follow by eye, and over by about the next tick.
const CORRECTION_S: f32 = 0.12;
/// A longer jump is a seek or a new life, and sliding there would mislead.
const MAX_CORRECTION_CELLS: f32 = 8.0;
const BEACON_S: f32 = 2.4;
const BEACON_RINGS_PER_S: f32 = 1.25;
const BEACON_RADIUS_PX: f32 = 130.0;

#[derive(Debug, Default)]
pub struct OwnSnake {
    drawn: Option<Drawn>,
    correction: Option<Correction>,
    on_field_s: f32,
}

/// What the latest frame showed.
#[derive(Debug)]
struct Drawn {
    tick: Tick,
    /// The prediction for that tick.
    snake: Serpent,
    spine: Spine,
    facing_radians: f32,
}

/// How the snake on screen differed from the new prediction when that came.
#[derive(Debug)]
struct Correction {
    warp: Warp,
    swing_radians: f32,
    age_s: f32,
}

impl OwnSnake {
    /// The snake as it should look on this frame, if the player has one on the field.
    pub fn follow<'a>(&mut self, sight: &Sight<'a, Snake>, elapsed_s: f32) -> Option<Figure<'a>> {
        let Some(mut figure) = sight.seat.and_then(|seat| Figure::new(&sight.predicted, seat))
        else {
            *self = Self::default();
            return None;
        };
        figure.is_own = true;
        self.on_field_s += elapsed_s;

        if let Some(drawn) = self.drawn.as_ref().filter(|drawn| !drawn.leads_to(sight)) {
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
            tick: sight.predicted.tick,
            snake: figure.snake.clone(),
            spine: figure.spine.clone(),
            facing_radians: figure.facing_radians,
        });
        Some(figure)
    }

    /// Rings that close in on a snake that has just appeared, and lead the eye to it.
    pub fn draw_beacon(&self, scene: &mut Scene, shot: &Shot) {
        let Some(drawn) = self.drawn.as_ref().filter(|_| self.on_field_s < BEACON_S) else {
            return;
        };
        let colour = palette::of_player(&drawn.snake).mix(Colour::WHITE, 0.5);
        for lead in [0.0, 0.33, 0.67] {
            let closed = (self.on_field_s * BEACON_RINGS_PER_S + lead).fract();
            let radius = 0.7 + shot.cells(BEACON_RADIUS_PX) * (1.0 - closed).powi(2);
            let opacity = ease(closed * 3.0) * ease(BEACON_S - self.on_field_s);
            scene.ring(drawn.spine.head(), radius, shot.cells(2.5), colour.faded(opacity));
        }
    }
}

impl Drawn {
    /// Whether the prediction still passes through the body that was drawn.
    fn leads_to(&self, sight: &Sight<Snake>) -> bool {
        let state = match sight.predicted.tick.checked_sub(self.tick) {
            Some(0) => sight.predicted.after,
            Some(1) => sight.predicted.before,
            _ => return false,
        };
        state.snake(self.snake.seat()).is_some_and(|snake| {
            snake.heading() == self.snake.heading() && snake.cells().eq(self.snake.cells())
        })
    }
}
