//! The apples, which come from the confirmed state but give way to the player's predicted snake.

use std::f32::consts::TAU;

use tickwire_client::{Between, Sight};
use tickwire_games::snake::{Cell, Snake};
use tickwire_sim::Tick;
use tickwire_ui::{Colour, Scene, Transform};

use super::{camera::Shot, centre, ease, palette};

/// A command that lands this many ticks later than predicted can still win its apple.
const LATE_TICKS: Tick = 2;
/// How long an apple takes to come back when the prediction that ate it was wrong.
const REGROW_S: f32 = 0.2;
/// No apple comes or goes faster, even when a late tick or a correction skips its animation.
const MIN_RESIZE_S: f32 = 0.05;

#[derive(Debug, Default)]
pub struct Apples {
    bites: Vec<Bite>,
    /// The apples as they are drawn, from the first frame on.
    sizes: Option<Vec<(Cell, f32)>>,
}

/// A confirmed apple that the player's predicted snake has reached.
#[derive(Debug)]
struct Bite {
    cell: Cell,
    /// The predicted tick on which it did.
    tick: Tick,
    /// Counts up once the confirmed state has passed that tick and still has the apple.
    refuted_s: f32,
}

impl Apples {
    pub fn follow(&mut self, sight: &Sight<Snake>, elapsed_s: f32) {
        self.follow_bites(sight, elapsed_s);
        self.resize(sight, elapsed_s);
    }

    fn follow_bites(&mut self, sight: &Sight<Snake>, elapsed_s: f32) {
        let Sight { confirmed, predicted, .. } = sight;
        self.bites.retain_mut(|bite| {
            let awaited = (confirmed.tick.saturating_sub(LATE_TICKS)..=predicted.tick + LATE_TICKS)
                .contains(&bite.tick);
            if !awaited && confirmed.after.field().has_apple(bite.cell) {
                bite.refuted_s += elapsed_s;
            }
            bite.refuted_s < REGROW_S && confirmed_size(confirmed, bite.cell).is_some()
        });

        let Some(own) = sight.seat.and_then(|seat| predicted.after.snake(seat)) else { return };
        let latest_move = predicted.tick.saturating_sub(own.is_blocked().into());
        for (cell, tick) in own.cells().zip((confirmed.tick + 1..=latest_move).rev()) {
            let is_known = |bite: &Bite| bite.cell == cell && bite.refuted_s == 0.0;
            if confirmed.after.field().has_apple(cell) && !self.bites.iter().any(is_known) {
                self.bites.retain(|bite| bite.cell != cell);
                self.bites.push(Bite { cell, tick, refuted_s: 0.0 });
            }
        }
    }

    fn resize(&mut self, sight: &Sight<Snake>, elapsed_s: f32) {
        let earlier = self.sizes.take();
        let [before, after] = [sight.confirmed.before, sight.confirmed.after].map(Snake::field);
        let drawn = earlier.iter().flatten().map(|(cell, _)| cell);
        let mut sizes: Vec<(Cell, f32)> = Vec::new();
        for &cell in after.apples().iter().chain(before.apples()).chain(drawn) {
            let mut size = confirmed_size(&sight.confirmed, cell).unwrap_or(0.0)
                * self.share_left(cell, &sight.predicted);
            if let Some(earlier) = &earlier {
                let was = earlier.iter().find(|it| it.0 == cell).map_or(0.0, |it| it.1);
                let step = elapsed_s / MIN_RESIZE_S;
                size = size.max(was - step).min(was + step);
            }
            if size > 0.0 && sizes.iter().all(|it| it.0 != cell) {
                sizes.push((cell, size));
            }
        }
        self.sizes = Some(sizes);
    }

    pub fn draw(&self, scene: &mut Scene, shot: &Shot, clock_s: f32) {
        for &(cell, size) in self.sizes.iter().flatten() {
            if shot.visible.contains(centre(cell)) {
                let phase = clock_s / 2.0 + f32::from(cell.x) * 0.37 + f32::from(cell.y) * 0.21;
                let sway = (phase * TAU).sin();
                let place = Transform::at(centre(cell)).rotated(0.08 * sway).scaled(size);
                scene.transformed(place, draw_apple);
            }
        }
    }

    /// How much of an apple the player's predicted snake has left.
    fn share_left(&self, cell: Cell, predicted: &Between<Snake>) -> f32 {
        match self.bites.iter().find(|bite| bite.cell == cell) {
            None => 1.0,
            Some(bite) if bite.tick == predicted.tick => uneaten(predicted.blend),
            Some(bite) => ease(bite.refuted_s / REGROW_S),
        }
    }
}

/// An apple grows over the tick on which it appears, and shrinks as a head moves on to it.
fn confirmed_size(moment: &Between<Snake>, cell: Cell) -> Option<f32> {
    let [before, after] = [moment.before, moment.after].map(Snake::field);
    match (before.has_apple(cell), after.has_apple(cell)) {
        (true, true) => Some(1.0),
        (false, true) => Some(ease(moment.blend)),
        (true, false) if after.contains(cell) && !after.is_open(cell) => {
            Some(uneaten(moment.blend))
        }
        _ => None,
    }
}

fn uneaten(blend: f32) -> f32 {
    1.0 - ease(blend)
}

fn draw_apple(scene: &mut Scene) {
    scene.glow((0.0, 0.05), 1.2, palette::APPLE.faded(0.3));
    scene.line([(0.0, -0.2), (-0.01, -0.36), (-0.07, -0.48)], 0.08, Colour::hex(0xa9744a));
    let shade = palette::APPLE.mix(palette::INK, 0.3);
    for (colour, radius, lift) in [(shade, 0.3, 0.0), (palette::APPLE, 0.265, 0.025)] {
        for side in [-1.0, 1.0] {
            let lobe = [(0.13 * side - lift, -0.02 - lift), (0.075 * side - lift, 0.15 - lift)];
            scene.line(lobe, 2.0 * radius, colour);
        }
    }
    scene.line([(-0.27, -0.02), (-0.24, -0.11), (-0.17, -0.16)], 0.08, Colour::hex(0xffc2bd));
    let leaf =
        [(0.01, -0.33), (0.08, -0.5), (0.22, -0.57), (0.38, -0.54), (0.3, -0.38), (0.16, -0.31)];
    scene.polygon(leaf, Colour::hex(0x5fc95a));
}
