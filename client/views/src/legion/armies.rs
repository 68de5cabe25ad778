//! The units on screen, in as much detail as the zoom and their number allow.

use std::f32::consts::TAU;

use tickwire_games::legion::{Action, Kind, Legion, Unit};
use tickwire_ui::{Between, Colour, Point, Rect, Scene, Transform};

use super::{dots::Dots, figures, palette, place, selection::Selection};

/// The least zoom, in pixels to the cell, and the most units for each level of detail.
const FIGURES: (f32, usize) = (14.0, 800);
const TOKENS: (f32, usize) = (7.5, 2_500);
/// Soldiers in a crowd stand about this many cells apart.
const FIGURE_SIZE: f32 = 0.66;
const MAX_ARROWS: usize = 300;
const ARROW_TICKS: f32 = 7.0;
const THRUST_TICKS: f32 = 5.0;
/// Health bars show from this zoom.
const HEALTH_SCALE: f32 = 32.0;
/// How far a unit or its arrow can reach into sight from outside, in cells.
const MARGIN: f32 = 2.0;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd)]
enum Detail {
    #[default]
    Dots,
    Tokens,
    Figures,
}

/// A unit between two ticks.
struct Soldier<'a> {
    before: &'a Unit,
    unit: &'a Unit,
    at: Point,
    is_selected: bool,
}

#[derive(Default)]
pub struct Armies {
    detail: Detail,
    dots: Dots,
}

impl Armies {
    /// Draws in cells, at `scale` pixels to the cell.
    pub fn draw(
        &mut self,
        scene: &mut Scene,
        now: Between<Legion>,
        selection: &Selection,
        (visible, scale): (Rect, f32),
    ) {
        let visible = visible.inset(-MARGIN);
        let soldiers = soldiers(now, selection, visible);
        let allows = |detail: Detail, (least_scale, most): (f32, usize)| {
            // A finer level waits for a margin, so that a count at the limit does not flicker.
            let most = if self.detail >= detail { most } else { most * 4 / 5 };
            (scale >= least_scale && soldiers.len() <= most).then_some(detail)
        };
        let finest = allows(Detail::Figures, FIGURES).or(allows(Detail::Tokens, TOKENS));
        self.detail = finest.unwrap_or(Detail::Dots);

        if self.detail == Detail::Dots {
            self.dots.begin(visible, scale, soldiers.len());
            soldiers.iter().for_each(|it| self.dots.add(it.at, it.unit, it.is_selected));
            self.dots.draw(scene);
        } else {
            self.draw_halos(scene, &soldiers, scale);
            soldiers.iter().for_each(|it| it.draw(scene, self.detail, now));
        }
        if self.detail == Detail::Figures && scale >= HEALTH_SCALE {
            for Soldier { unit, at, .. } in &soldiers {
                let share = f32::from(unit.health) / f32::from(unit.kind.spec().health);
                if share < 1.0 {
                    figures::health(scene, *at, share);
                }
            }
        }
        if scale >= TOKENS.0 / 2.0 {
            for (at, way) in soldiers.iter().filter_map(|it| it.arrow(now.blend)).take(MAX_ARROWS) {
                scene.transformed(Transform::at(at).rotated(way.angle()), |scene| {
                    let size = (0.6, (0.8 / scale).max(0.035));
                    scene.rect(Rect::around(Point::ZERO, size), palette::BLOW);
                });
            }
        }
    }

    fn draw_halos(&self, scene: &mut Scene, soldiers: &[Soldier], scale: f32) {
        let places = soldiers.iter().filter(|it| it.is_selected).map(|it| it.at);
        if self.detail == Detail::Tokens {
            // A token has no rim of its own, so it needs dark ground inside the bright outline.
            scene.dots(places.clone(), 1.8 * FIGURE_SIZE + 2.0 / scale, Colour::WHITE);
            return scene.dots(places, 1.8 * FIGURE_SIZE, palette::SHADE);
        }
        places
            .for_each(|at| scene.transformed(Transform::at(at).scaled(FIGURE_SIZE), figures::halo));
    }
}

/// The units in `visible`. Both ticks list them by id, so one pass pairs them up.
fn soldiers<'a>(
    now: Between<'a, Legion>,
    selection: &Selection,
    visible: Rect,
) -> Vec<Soldier<'a>> {
    let low = super::point(Point::new(visible.x, visible.y));
    let high = super::point(Point::new(visible.right(), visible.bottom()));
    let (mut earlier, mut is_selected) = (now.before.units(), selection.cursor());
    let mut soldiers = Vec::new();
    for unit in now.after.units() {
        if unit.at.x < low.x || unit.at.x > high.x || unit.at.y < low.y || unit.at.y > high.y {
            continue;
        }
        while let [first, later @ ..] = earlier
            && first.id < unit.id
        {
            earlier = later;
        }
        let before = earlier.first().filter(|it| it.id == unit.id).unwrap_or(unit);
        let at = place(before.at).mix(place(unit.at), now.blend);
        soldiers.push(Soldier { before, unit, at, is_selected: is_selected(unit) });
    }
    soldiers
}

impl Soldier<'_> {
    fn draw(&self, scene: &mut Scene, detail: Detail, now: Between<Legion>) {
        let Self { before, unit, at, .. } = *self;
        let turn = f32::from(unit.facing.0.wrapping_sub(before.facing.0).cast_signed());
        let mut radians = (f32::from(before.facing.0) + turn * now.blend) / 256.0 * TAU;
        if matches!(unit.action, Action::March | Action::Charge) {
            // Shoulders swing with each stride, and no two neighbours are in step.
            let stride = ((now.tick + u64::from(unit.id) * 3) % 10) as f32 + now.blend;
            radians += 0.12 * (stride / 10.0 * TAU).sin();
        }
        let since_blow = self.since_blow(now.blend);
        let thrust = since_blow.map_or(0.0, |ticks| (1.0 - ticks / THRUST_TICKS).max(0.0));
        let colour = palette::of(unit.side);
        let colour =
            if unit.health < before.health { colour.mix(palette::BLOW, 0.7) } else { colour };
        scene.transformed(Transform::at(at).rotated(radians).scaled(FIGURE_SIZE), |scene| {
            match detail {
                Detail::Figures => figures::figure(scene, unit.kind, colour, thrust),
                _ => figures::token(scene, unit.kind, colour),
            }
        });
    }

    fn since_blow(&self, blend: f32) -> Option<f32> {
        self.unit.ticks_since_blow().map(|ticks| f32::from(ticks) + blend)
    }

    /// Where an archer's arrow is in its flight, and which way it flies.
    fn arrow(&self, blend: f32) -> Option<(Point, Point)> {
        let flown =
            self.since_blow(blend).filter(|_| self.unit.kind == Kind::Archer)? / ARROW_TICKS;
        let way = place(self.unit.target().filter(|_| flown < 1.0)?) - self.at;
        Some((self.at + way * flown, way))
    }
}
