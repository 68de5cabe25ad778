//! Chance for decoration: the same place always gets the same star or wave.

use std::f32::consts::TAU;

use tickwire_ui::{Point, Rect};

/// Enough for a large window. A camera that is zoomed further out could not make the detail out.
const MAX_CELLS: f32 = 1500.0;

/// A stream of numbers that looks random.
#[derive(Clone, Debug, Default)]
pub struct Dice(u32);

impl Dice {
    pub fn at(place: Point, salt: u32) -> Self {
        let [x, y] = [place.x, place.y].map(|axis| (axis as i32).cast_unsigned());
        Self(stir(stir(stir(salt) ^ x) ^ y))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        low + (high - low) * (stir(self.0) >> 8) as f32 / (1 << 24) as f32
    }

    pub fn chance(&mut self, share: f32) -> bool {
        self.between(0.0, 1.0) < share
    }

    pub fn radians(&mut self) -> f32 {
        self.between(0.0, TAU)
    }

    /// In any direction, with a length from `low` to `high`.
    pub fn offset(&mut self, low: f32, high: f32) -> Point {
        Point::from_angle(self.radians()) * self.between(low, high)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0.0, choices.len() as f32) as usize % choices.len()]
    }
}

fn stir(bits: u32) -> u32 {
    let bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
    let bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
    bits ^ bits >> 16
}

/// The middle of each square of `side` that touches `area`, with dice of its own. There are none
/// where there would be too many.
pub fn cells(area: Rect, side: f32, salt: u32) -> impl Iterator<Item = (Point, Dice)> {
    let few = (area.width / side + 1.0) * (area.height / side + 1.0) <= MAX_CELLS;
    let span = |from: f32, to: f32| (from / side).floor() as i32..(to / side).ceil() as i32;
    let rows = if few { span(area.y, area.bottom()) } else { 0..0 };
    let columns = span(area.x, area.right());
    let cells = rows.flat_map(move |row| columns.clone().map(move |column| (column, row)));
    cells.map(Point::from).map(move |cell| ((cell + (0.5, 0.5)) * side, Dice::at(cell, salt)))
}

/// An uneven ring, for a coast or a cloud.
#[derive(Clone, Copy)]
pub struct Blob([f32; 4]);

impl Blob {
    pub fn new(dice: &mut Dice) -> Self {
        Self(std::array::from_fn(|_| dice.radians()))
    }

    /// The same ring with its bumps moved along.
    pub fn shifted(self, radians: f32) -> Self {
        let [a, b, c, d] = self.0;
        Self([a + radians * 0.3, b - radians * 0.5, c + radians, d - radians * 1.3])
    }

    /// Corners that lie within `wobble` of a circle.
    pub fn corners(self, centre: Point, radius: f32, wobble: f32, count: u16) -> Vec<Point> {
        let corner = |index: u16| {
            let radians = TAU * f32::from(index) / f32::from(count);
            let bumps = [(2.0, 0.35), (3.0, 0.3), (5.0, 0.22), (8.0, 0.13)].iter().zip(self.0);
            let bump: f32 =
                bumps.map(|((lobes, share), phase)| share * (lobes * radians + phase).sin()).sum();
            centre + Point::from_angle(radians) * (radius + wobble * bump)
        };
        (0..count).map(corner).collect()
    }
}
