//! The player's own snake, which is predicted and so is sometimes corrected.

use tickwire_client::Sight;
use tickwire_games::snake::{Serpent, Snake};
use tickwire_sim::Tick;
use tickwire_ui::{Colour, Scene};

use super::{camera::Shot, ease, easing::Easing, figure::Figure, palette};

/// The prediction starts some ticks after the one on which a snake appears and grows. The
/// player's own grows over this time instead.
const GROW_S: f32 = 0.15;
const BEACON_S: f32 = 2.4;
const BEACON_RINGS_PER_S: f32 = 1.25;
const BEACON_RADIUS_PX: f32 = 130.0;

#[derive(Debug, Default)]
pub struct OwnSnake {
    /// The prediction that the latest frame showed, and its tick.
    drawn: Option<(Serpent, Tick)>,
    easing: Easing,
    on_field_s: f32,
    /// Whether a frame has been drawn without the player's snake.
    was_absent: bool,
}

impl OwnSnake {
    /// The snake as it should look on this frame, if the player has one on the field.
    pub fn follow<'a>(&mut self, sight: &Sight<'a, Snake>, elapsed_s: f32) -> Option<Figure<'a>> {
        let Some(mut figure) = sight.seat.and_then(|seat| Figure::new(&sight.predicted, seat))
        else {
            *self = Self { was_absent: true, ..Self::default() };
            return None;
        };
        self.on_field_s += elapsed_s;
        figure.is_own = true;
        figure.is_blocked = is_seen_blocked(figure.snake, sight);
        if self.was_absent {
            figure.size = figure.size.min(ease(self.on_field_s / GROW_S));
        }
        let earlier = self.drawn.replace((figure.snake.clone(), sight.predicted.tick));
        let refuted = earlier.is_some_and(|(snake, tick)| !still_holds(&snake, tick, sight));
        self.easing.follow(&mut figure, &sight.predicted, refuted, elapsed_s);
        Some(figure)
    }

    /// Rings that close in on a snake that has just appeared, and lead the eye to it.
    pub fn draw_beacon(&self, scene: &mut Scene, figure: &Figure, shot: &Shot) {
        if self.on_field_s >= BEACON_S {
            return;
        }
        let colour = palette::of_player(figure.snake).mix(Colour::WHITE, 0.5);
        for lead in [0.0, 0.33, 0.67] {
            let closed = (self.on_field_s * BEACON_RINGS_PER_S + lead).fract();
            let radius = 0.7 + shot.cells(BEACON_RADIUS_PX) * (1.0 - closed).powi(2);
            let opacity = ease(closed * 3.0) * ease(BEACON_S - self.on_field_s);
            scene.ring(figure.spine.head(), radius, shot.cells(2.5), colour.faded(opacity));
        }
    }
}

/// Whether the predicted snake is blocked by something on screen. A guess at where a rival will
/// be is often wrong, and an alarm about it would flash in front of an empty cell.
pub fn is_seen_blocked(snake: &Serpent, sight: &Sight<Snake>) -> bool {
    let Some(body) = snake.body().filter(|_| snake.is_blocked()) else { return false };
    let (ahead, confirmed) = (body.head().next(snake.heading()), sight.confirmed.after);
    confirmed.snake(snake.seat()).is_some_and(Serpent::is_blocked)
        || !confirmed.field().is_open(ahead)
        || body.cells().any(|cell| cell == ahead)
}

/// Whether the prediction still passes through the `drawn` body at `tick`.
fn still_holds(drawn: &Serpent, tick: Tick, sight: &Sight<Snake>) -> bool {
    let state = match sight.predicted.tick.checked_sub(tick) {
        Some(0) => sight.predicted.after,
        Some(1) => sight.predicted.before,
        _ => return false,
    };
    state
        .snake(drawn.seat())
        .is_some_and(|snake| snake.heading() == drawn.heading() && snake.cells().eq(drawn.cells()))
}
