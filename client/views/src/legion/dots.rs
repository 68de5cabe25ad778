//! Units from afar. Those who share a square of a grid become one dot, which bounds a frame's work.

use tickwire_games::legion::{Kind, Side, Unit};
use tickwire_ui::{Colour, Point, Rect, Scene};

use super::palette;

const MAX_DOTS: usize = 9_000;
const MIN_SIDE_PX: f32 = 2.0;
/// A soldier's width, in cells.
const SOLDIER: f32 = 0.7;
/// A side has a shade for each kind.
const SHADES: usize = Kind::ALL.len();

#[derive(Default)]
pub struct Dots {
    /// By side and shade.
    places: Vec<Vec<Point>>,
    /// Where blows have just been struck.
    blows: Vec<Point>,
    /// A larger white dot lies under each of these, which outlines the selection.
    selected: Vec<Point>,
    rim: f32,
    /// For each square of the grid, whether it has a dot.
    is_taken: Vec<bool>,
    columns: usize,
    origin: Point,
    /// The side of a square, and that of a dot, in cells.
    pitch: f32,
    side: f32,
    /// How many times the squares have been made larger to keep the dots few.
    coarseness: i32,
    count: usize,
}

impl Dots {
    /// Starts a picture of `units` units in `visible`, at `scale` pixels to the cell.
    pub fn begin(&mut self, visible: Rect, scale: f32, units: usize) {
        // A step nearly halves the dots, so the gap between these limits keeps it from flickering.
        if self.count > MAX_DOTS {
            self.coarseness += 1;
        } else if self.count < MAX_DOTS * 2 / 5 || units <= MAX_DOTS / 2 {
            self.coarseness = (self.coarseness - 1).max(0);
        }
        self.pitch = (MIN_SIDE_PX / scale).max(SOLDIER / 2.0) * 1.4_f32.powi(self.coarseness);
        self.side = self.pitch.max(SOLDIER);
        // The grid is fixed to the map, so that panning does not change which units merge.
        let snap = |edge: f32| (edge / self.pitch).floor() * self.pitch;
        self.origin = Point::new(snap(visible.x), snap(visible.y));
        let [columns, rows] =
            [visible.width, visible.height].map(|it| (it / self.pitch) as usize + 2);
        self.is_taken.clear();
        self.is_taken.resize(columns * rows, false);
        self.places.resize_with(Side::COUNT * SHADES, Vec::new);
        self.places.iter_mut().for_each(Vec::clear);
        self.blows.clear();
        self.selected.clear();
        self.rim = 1.0 / scale;
        (self.columns, self.count) = (columns, 0);
    }

    pub fn add(&mut self, at: Point, unit: &Unit, is_selected: bool) {
        let square = (at - self.origin) / self.pitch;
        let index = square.y as usize * self.columns + square.x as usize;
        if self.is_taken.get_mut(index).is_none_or(|is_taken| std::mem::replace(is_taken, true)) {
            return;
        }
        self.count += 1 + usize::from(is_selected);
        self.selected.extend(is_selected.then_some(at));
        if unit.ticks_since_blow().is_some_and(|ticks| ticks < 3) {
            return self.blows.push(at);
        }
        self.places[unit.side.index() * SHADES + unit.kind as usize].push(at);
    }

    pub fn draw(&self, scene: &mut Scene) {
        scene.dots(self.selected.iter().copied(), self.side + 2.0 * self.rim, Colour::WHITE);
        for (side, shades) in (0..).map(Side).zip(self.places.chunks(SHADES)) {
            let colour = palette::of(side);
            let colours =
                [colour, colour.mix(Colour::WHITE, 0.25), colour.mix(Colour::BLACK, 0.22)];
            for (places, colour) in shades.iter().zip(colours).filter(|it| !it.0.is_empty()) {
                scene.dots(places.iter().copied(), self.side, colour);
            }
        }
        scene.dots(self.blows.iter().copied(), self.side, palette::BLOW);
    }
}
