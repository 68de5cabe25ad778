//! Water, waves, and the line of buoys at the world's edge.

use tickwire_ui::{Colour, Point, Rect, Scene};

use crate::ships::scatter::{Blob, cells};

pub const WATER: Colour = Colour::hex(0x17628f);
pub const FOAM: Colour = Colour::hex(0xeafaff);
const DEEP: Colour = Colour::hex(0x125482);
const BEYOND: Colour = Colour::hex(0x061a30).faded(0.6);
const ROPE: Colour = Colour::hex(0xd9c394);
const BUOY: Colour = Colour::hex(0xe2483d);

const TRENCH_SPACING: f32 = 620.0;
const WAVE_SPACING: f32 = 88.0;
const BUOY_SPACING: f32 = 90.0;
/// It divides an hour, so the waves do not jump when the clock wraps.
const WAVE_S: f32 = 4.0;

pub fn draw(scene: &mut Scene, visible: Rect, clock_s: f32) {
    scene.rect(visible.inset(-2.0), WATER);
    // Opaque steps, which the software renderer fills far faster than a soft shade.
    for step in 1..=3u8 {
        let depth = f32::from(step) / 3.0;
        for (middle, mut dice) in cells(visible.inset(-300.0), TRENCH_SPACING, 1) {
            let (at, size) = (middle + dice.offset(0.0, 200.0), dice.between(170.0, 300.0));
            let (blob, radius) = (Blob::new(&mut dice).shifted(depth), size * (1.2 - depth * 0.8));
            scene.polygon(blob.corners(at, radius, radius * 0.4, 36), WATER.mix(DEEP, depth));
        }
    }
    for (middle, mut dice) in cells(visible.inset(-40.0), WAVE_SPACING, 2) {
        let age = (clock_s / WAVE_S + dice.between(0.0, 1.0)).fract();
        let at = middle + dice.offset(0.0, 34.0) + Point::new(22.0, 9.0) * (age - 0.5);
        let (swell, size) = (4.0 * age * (1.0 - age), dice.between(6.0, 14.0));
        let crest = [
            (-1.5, 0.0),
            (-0.9, 0.1),
            (-0.4, -0.04),
            (0.0, -0.3),
            (0.4, -0.04),
            (0.9, 0.1),
            (1.5, 0.0),
        ];
        let crest = crest.map(|(x, y)| at + Point::new(x, y * (0.4 + swell)) * size);
        scene.line(crest, 1.5, FOAM.faded(swell * swell * dice.between(0.1, 0.34)));
    }
}

pub fn draw_edge(scene: &mut Scene, world: Rect, visible: Rect, clock_s: f32) {
    crate::ships::edge::shade_beyond(scene, world, visible, BEYOND);
    scene.outline(world.inset(-1.0), 0.0, 2.0, ROPE.faded(0.8));
    for at in crate::ships::edge::posts(world, visible, BUOY_SPACING) {
        let bob = (clock_s * 2.0 + (at.x + at.y) * 0.02).sin();
        scene.ring(at, 9.0 + bob * 1.5, 1.2, FOAM.faded(0.35));
        scene.circle(at + (0.0, bob), 6.0, BUOY);
        scene.circle(at + (0.0, bob), 2.6, FOAM);
    }
}
