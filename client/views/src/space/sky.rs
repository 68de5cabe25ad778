//! Nebulae, planets and stars, each sliding by at the pace of its depth, and the fence.

use std::f32::consts::{PI, TAU};

use tickwire_ui::{Colour, Point, Rect, Scene, Transform};

use crate::ships::edge;
use crate::ships::scatter::{Blob, Dice, cells};

pub const VOID: Colour = Colour::hex(0x070916);
const FENCE: Colour = Colour::hex(0xff4f7b);
const CLOUDS: [Colour; 4] =
    [Colour::hex(0x3f1c5e), Colour::hex(0x0e3d55), Colour::hex(0x4c1842), Colour::hex(0x1b286a)];
const STARS: [Colour; 4] =
    [Colour::WHITE, Colour::hex(0xb9d2ff), Colour::hex(0xffe2b8), Colour::hex(0xd8ccff)];
const PLANETS: [Colour; 3] = [Colour::hex(0x8a5f4a), Colour::hex(0x3f6c8c), Colour::hex(0x6b5a94)];

const CLOUD_SPACING: f32 = 640.0;
/// Opaque steps, which the software renderer fills far faster than a soft glow.
const CLOUD_STEPS: u8 = 11;
const PLANET_SPACING: f32 = 900.0;
/// Each layer's pace, spacing, size of star and brightness.
const STAR_LAYERS: [(f32, f32, f32, f32); 3] =
    [(0.15, 52.0, 0.7, 0.55), (0.35, 105.0, 1.0, 0.75), (0.6, 210.0, 1.4, 0.95)];

/// Draws in pixels. `eye` is the camera's place in the world.
pub fn draw(scene: &mut Scene, eye: Point, clock_s: f32) {
    let window = scene.bounds();
    scene.rect(window, VOID);
    // The sky is too far off for a watcher's zoom to change it.
    let scale = (window.size().length() / 1500.0).max(0.5);
    let mut layer = |pace: f32, draw: &dyn Fn(&mut Scene, Rect)| {
        let to_screen = Transform::at(window.centre()).scaled(scale).moved(-eye * pace);
        let visible = Rect::around(eye * pace, window.size() / scale);
        scene.transformed(to_screen, |scene| draw(scene, visible));
    };
    layer(0.08, &draw_clouds);
    for (depth, (pace, spacing, size, light)) in (0..).zip(STAR_LAYERS) {
        layer(pace, &|scene, visible| {
            for (middle, mut dice) in cells(visible.inset(-spacing / 4.0), spacing, 10 + depth) {
                let at = middle + dice.offset(0.1, 0.7) * spacing;
                let twinkle = 0.8 + 0.2 * (clock_s * PI + dice.radians()).sin();
                let colour = dice.pick(&STARS).faded(light * twinkle * dice.between(0.45, 1.0));
                scene.circle(at, size * dice.between(0.8, 1.25), colour);
                if depth == 2 && dice.chance(0.3) {
                    for ray in [(7.0, 0.7), (0.7, 7.0)] {
                        scene.rect(Rect::around(at, Point::from(ray) * 1.6), colour.faded(0.5));
                    }
                }
            }
        });
        if depth == 1 {
            layer(0.4, &draw_planets);
        }
    }
}

fn draw_clouds(scene: &mut Scene, visible: Rect) {
    for step in 1..=CLOUD_STEPS {
        let depth = f32::from(step) / f32::from(CLOUD_STEPS);
        for (middle, mut dice) in cells(visible.inset(-260.0), CLOUD_SPACING, 5) {
            let (at, drift) = (middle + dice.offset(0.0, 130.0), dice.offset(40.0, 110.0));
            let radius = dice.between(260.0, 400.0) * (1.08 - depth);
            let blob = Blob::new(&mut dice).shifted(depth * 3.5);
            let corners = blob.corners(at + drift * depth, radius, radius * 0.5, 36);
            scene.polygon(corners, VOID.mix(dice.pick(&CLOUDS), depth * depth.sqrt()));
        }
    }
}

fn draw_planets(scene: &mut Scene, visible: Rect) {
    for (middle, mut dice) in cells(visible.inset(-100.0), PLANET_SPACING, 6) {
        let place = Transform::at(middle + dice.offset(100.0, 380.0));
        let place = place.scaled(dice.between(34.0, 78.0)).rotated(dice.between(0.2, 0.7));
        scene.transformed(place, |scene| draw_planet(scene, &mut dice));
    }
}

/// Dim, so that nobody takes it for something to steer round.
fn draw_planet(scene: &mut Scene, dice: &mut Dice) {
    let (colour, is_ringed) = (dice.pick(&PLANETS).mix(VOID, 0.25), dice.chance(0.5));
    let arc = |from: f32, to: f32, width: f32, height: f32| {
        let radians = (0..=24u8).map(move |step| from + (to - from) * f32::from(step) / 24.0);
        radians.map(move |radians| Point::new(radians.cos() * width, radians.sin() * height))
    };
    let draw_rings = |scene: &mut Scene, to: f32| {
        for (outer, inner) in [(1.9, 1.65), (1.58, 1.35)].into_iter().filter(|_| is_ringed) {
            let band = arc(0.0, to, outer, outer * 0.26).chain(arc(to, 0.0, inner, inner * 0.26));
            scene.polygon(band, colour.mix(Colour::WHITE, 0.15).faded(0.55));
        }
    };
    draw_rings(scene, -PI);
    scene.circle(Point::ZERO, 1.04, colour.faded(0.25));
    scene.circle(Point::ZERO, 1.0, colour);
    for band in [-0.8, -0.35, 0.1, 0.55] {
        let to = band + dice.between(0.12, 0.3);
        let corners = arc(band, to, 1.0, 1.0).chain(arc(PI - to, PI - band, 1.0, 1.0));
        scene.polygon(corners, colour.mix(VOID, dice.between(0.1, 0.25)));
    }
    for width in [-0.35, -0.1, 0.15, 0.4] {
        let (top, bottom) = (-TAU / 4.0, TAU / 4.0);
        let night = arc(top, bottom, 1.0, 1.0).chain(arc(bottom, top, width, 1.0));
        scene.polygon(night, VOID.faded(0.3));
    }
    draw_rings(scene, PI);
}

pub fn draw_fence(scene: &mut Scene, world: Rect, visible: Rect, clock_s: f32) {
    edge::shade_beyond(scene, world, visible, Colour::hex(0x1c0512).faded(0.65));
    for (width, light) in [(14.0, 0.12), (6.0, 0.25), (2.0, 0.9)] {
        scene.outline(world.inset(-width / 2.0), 0.0, width, FENCE.faded(light));
    }
    for at in edge::posts(world, visible, 160.0) {
        let pulse = 0.6 + 0.4 * (clock_s * PI + (at.x + at.y) * 0.01).sin();
        scene.circle(at, 6.0, VOID);
        scene.ring(at, 6.0, 1.5, FENCE);
        scene.circle(at, 2.5, Colour::WHITE.faded(pulse));
    }
}
