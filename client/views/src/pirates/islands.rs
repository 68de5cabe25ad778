//! Shallows, surf, beaches and palms.

use std::f32::consts::TAU;

use tickwire_games::ships::Island;
use tickwire_ui::{Colour, Point, Rect, Scene, Transform};

use super::coast::Contour;
use super::sea::{FOAM, WATER};
use crate::ships::point;
use crate::ships::scatter::{Blob, Dice, cells};

pub const SAND: Colour = Colour::hex(0xf0dba0);
const LAGOON: Colour = Colour::hex(0x55cfc6);
const WET_SAND: Colour = Colour::hex(0xd3b97f);
const GRASS: Colour = Colour::hex(0x6fb04e);
const FOREST: Colour = Colour::hex(0x3f8a42);
const FRONDS: [Colour; 2] = [Colour::hex(0x1f6b35), Colour::hex(0x4fbf4f)];
const ROCK: Colour = Colour::hex(0x8b8d88);
const SHADE: Colour = Colour::hex(0x0d2a18).faded(0.28);

/// How far the shallows reach from the shore.
const SHELF: f32 = 84.0;
const SHELF_STEPS: u8 = 5;
/// The drawn shore keeps this close to what stops ships.
const SHORE: Contour = Contour { share: 1.0, margin: 0.0, wobble: 6.0 };
const SURF_S: f32 = 3.0;
const PALM_SPACING: f32 = 50.0;
/// In pixels for each unit. Further out a palm is a speck.
const MIN_PALM_SCALE: f32 = 0.35;

/// An island's art, which is worked out once.
#[derive(Debug)]
pub struct Isle {
    bounds: Rect,
    shallows: Vec<(Vec<Point>, Colour)>,
    /// Outermost first.
    surf: [Vec<Point>; 3],
    land: [(Vec<Point>, Colour); 7],
    palms: Vec<Point>,
    rocks: Vec<Point>,
}

impl Isle {
    pub fn new(island: &Island) -> Self {
        let [min, max] = [island.bounds().min(), island.bounds().max()].map(point);
        let bounds = Rect::around(min.mix(max, 0.5), max - min);
        let shore = |margin| Contour { margin, ..SHORE }.trace(island);
        let inland = |share| Contour { share, margin: -2.0, wobble: 9.0 }.trace(island);
        let shallows = (1..=SHELF_STEPS).map(|step| {
            let rise = f32::from(step) / f32::from(SHELF_STEPS);
            let (margin, wobble) = (SHELF * (1.2 - rise), 6.0 + 10.0 * (1.0 - rise));
            let corners = Contour { margin, wobble, ..SHORE }.trace(island);
            (corners, WATER.mix(LAGOON, rise * rise.sqrt()))
        });
        let land = [
            (shore(4.0), FOAM),
            (shore(0.0), WET_SAND),
            (shore(-6.0), SAND),
            (inland(0.76), GRASS.mix(SAND, 0.45)),
            (inland(0.69), GRASS),
            (inland(0.52), GRASS.mix(FOREST, 0.5)),
            (inland(0.36), FOREST),
        ];
        let lies_within = |at: Point, share: f32| {
            let mut lobes = island.lobes().iter();
            lobes.any(|lobe| (at - point(lobe.centre)).length() < lobe.radius.to_f32() * share)
        };
        let (mut palms, mut rocks) = (Vec::new(), Vec::new());
        for (middle, mut dice) in cells(bounds, PALM_SPACING, 3) {
            let at = middle + dice.offset(0.0, PALM_SPACING * 0.4);
            if lies_within(at, 0.72) {
                palms.extend(dice.chance(0.72).then_some(at));
            } else if lies_within(at, 0.92) && dice.chance(0.4) {
                rocks.push(at);
            }
        }
        let surf = [30.0, 20.0, 11.0].map(shore);
        Self { bounds, shallows: shallows.collect(), surf, land, palms, rocks }
    }

    pub fn is_in(&self, visible: Rect) -> bool {
        let reach = self.bounds.inset(-SHELF * 1.3);
        Rect::around(visible.centre(), visible.size() + reach.size()).contains(reach.centre())
    }

    pub fn draw_water(&self, scene: &mut Scene, clock_s: f32) {
        for (corners, colour) in &self.shallows {
            scene.polygon(corners.iter().copied(), *colour);
        }
        // Each line swells after the one outside it, so the surf seems to roll in.
        for (index, line) in (0u8..).zip(&self.surf) {
            let swell = 0.5 + 0.5 * (clock_s / SURF_S * TAU - f32::from(index) * 1.3).sin();
            let colour = FOAM.faded(swell * (0.2 + 0.17 * f32::from(index)));
            scene.line(line.iter().chain(line.first()).copied(), 1.2 + 1.6 * swell, colour);
        }
    }

    pub fn draw_land(&self, scene: &mut Scene, visible: Rect, scale: f32, clock_s: f32) {
        for (corners, colour) in &self.land {
            scene.polygon(corners.iter().copied(), *colour);
        }
        let shows = |at: &&Point| scale >= MIN_PALM_SCALE && visible.inset(-30.0).contains(**at);
        for &at in self.rocks.iter().filter(shows) {
            let mut dice = Dice::at(at, 4);
            let (size, blob) = (dice.between(4.0, 8.0), Blob::new(&mut dice));
            scene.polygon(blob.corners(at, size, 2.0, 7), ROCK.mix(Colour::BLACK, 0.25));
            scene.polygon(blob.corners(at - (0.8, 1.0), size * 0.7, 1.5, 7), ROCK);
        }
        for &at in self.palms.iter().filter(shows) {
            let mut dice = Dice::at(at, 4);
            let sway = dice.radians() + 0.07 * (clock_s * 1.4 + at.x * 0.02).sin();
            let size = dice.between(16.0, 25.0);
            let crown = |at| Transform::at(at).rotated(sway).scaled(size);
            scene.polygon(fronds(crown(at + (6.0, 9.0))), SHADE);
            scene.polygon(fronds(crown(at)), FRONDS[0]);
            scene.polygon(fronds(crown(at).rotated(0.5).scaled(0.78)), FRONDS[1]);
            scene.circle(at, size * 0.12, Colour::hex(0x7a5128));
        }
    }

    pub fn draw_chart(&self, scene: &mut Scene) {
        for (corners, colour) in [&self.land[2], &self.land[4]] {
            scene.polygon(corners.iter().step_by(2).copied(), *colour);
        }
    }
}

fn fronds(crown: Transform) -> impl Iterator<Item = Point> {
    (0..6u8).flat_map(move |leaf| {
        let leaf = crown.rotated(TAU * f32::from(leaf) / 6.0);
        [(0.14, -0.08), (0.6, -0.17), (1.0, 0.1), (0.58, 0.15)].map(|corner| leaf.apply(corner))
    })
}
