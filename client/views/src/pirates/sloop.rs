//! A sailing ship from above, with a radius of 1 and its bow along x.

use tickwire_ui::{Colour, Point, Rect, Scene, Transform};

use super::sea::{FOAM, WATER};
use crate::ships::figure::{Figure, mirrored, paired};

pub const TIMBER: Colour = Colour::hex(0x7a4a26);
const TAR: Colour = Colour::hex(0x33200f);
const DECK: Colour = Colour::hex(0xc8975a);
const CANVAS: Colour = Colour::hex(0xfbf3df);
const IRON: Colour = Colour::hex(0x1d2026);
const SHADOW: Colour = Colour::hex(0x04203a).faded(0.35);

const HULL: [(f32, f32); 9] = [
    (1.5, 0.0),
    (1.28, 0.22),
    (0.95, 0.43),
    (0.5, 0.57),
    (0.0, 0.61),
    (-0.6, 0.58),
    (-1.05, 0.49),
    (-1.32, 0.38),
    (-1.38, 0.0),
];
/// Where each mast stands, and half the width of its sail.
const MASTS: [(f32, f32); 2] = [(-0.5, 1.02), (0.42, 0.8)];
/// Below this radius on screen, planks and guns are lost.
const MIN_DETAIL_PX: f32 = 9.0;

pub fn draw(scene: &mut Scene, figure: &Figure, scale: f32, clock_s: f32) {
    let phase = clock_s * 1.7 + f32::from(figure.seat.0);
    let place = figure.place().rotated(0.025 * phase.sin() + 0.7 * figure.ruin);
    let place = place.scaled((0.7 + 0.3 * figure.arrival) * (1.0 - 0.3 * figure.ruin));
    let paint = |colour| figure.paint(colour).mix(WATER, figure.ruin * 0.9);
    let hull = |length: f32, beam: f32| HULL.map(|(x, y)| (x * length, y * beam));
    let is_near = figure.radius() * scale >= MIN_DETAIL_PX;

    scene.faded(figure.arrival * (1.0 - figure.ruin.powi(3)), |scene| {
        let cast = Transform::at(Point::new(0.2, 0.3) * figure.radius() * (1.0 - figure.ruin));
        scene.transformed(cast.nest(place), |scene| mirrored(scene, &hull(1.02, 1.15), SHADOW));
        scene.transformed(place, |scene| {
            let bow_wave = (figure.velocity.length() / figure.radius() / 6.0).min(1.0);
            let spray =
                [(1.62, 0.0), (1.2, 0.5), (0.3, 0.82 + 0.04 * (phase * 6.0).sin()), (0.6, 0.4)];
            paired(scene, &spray, FOAM.faded(0.6 * bow_wave * (1.0 - figure.ruin)));
            if is_near {
                for x in [-0.5, -0.05, 0.4] {
                    scene.rect(Rect::around((x, 0.0), (0.15, 1.46)), paint(IRON));
                }
            }
            mirrored(scene, &HULL, paint(TAR));
            mirrored(scene, &hull(0.95, 0.9), paint(TIMBER));
            mirrored(scene, &hull(0.86, 0.7), paint(DECK));
            if is_near {
                draw_deck(scene, paint);
            }
            for (mast, span) in MASTS {
                draw_sail(scene, figure, (mast, span), phase, paint);
            }
            let flutter = |along: f32| 0.12 * along * (phase * 5.0 - along * 5.0).sin();
            let flag = [(0.0, 0.22), (0.4, 0.22), (0.85, 0.2), (0.62, 0.0)];
            let edge = |side: f32| flag.map(|(x, y)| (-1.22 - x, y * side + flutter(x)));
            let corners = edge(1.0).into_iter().chain(edge(-1.0).into_iter().rev());
            scene.polygon(corners, paint(figure.colour()));
        });
    });
}

fn draw_deck(scene: &mut Scene, paint: impl Fn(Colour) -> Colour) {
    for (y, bow) in [(-0.2, 0.9), (0.0, 1.2), (0.2, 0.9)] {
        scene.line([(-1.1, y), (bow, y)], 0.025, paint(DECK.mix(TAR, 0.35)));
    }
    mirrored(scene, &[(-0.86, 0.44), (-1.24, 0.32)], paint(TIMBER.mix(DECK, 0.35)));
    scene.line([(1.3, 0.0), (1.95, 0.0)], 0.08, paint(TIMBER));
}

/// It fills as the ship sets sail, and bears a stripe of the player's colour.
fn draw_sail(
    scene: &mut Scene,
    figure: &Figure,
    (mast, span): (f32, f32),
    phase: f32,
    paint: impl Fn(Colour) -> Colour,
) {
    let belly = span * (0.34 + 0.26 * figure.thrust + 0.02 * (phase * 2.0 + mast).sin());
    let cloth = |width: f32, depth: f32| {
        let front = (-4..=4i8).map(move |step| f32::from(step) / 4.0 * width);
        let front = front.map(move |y| (belly * depth * (1.0 - 0.6 * y * y), y * span));
        front.chain([(0.0, width * span), (0.0, -width * span)])
    };
    scene.transformed(Transform::at((mast, 0.0)).rotated(0.14), |scene| {
        scene.polygon(cloth(1.0, 1.14), paint(TAR).faded(0.45));
        scene.polygon(cloth(1.0, 1.0), paint(CANVAS));
        scene.polygon(cloth(0.26, 1.0), paint(figure.colour()));
        scene.polygon(cloth(1.0, 0.35), paint(TAR).faded(0.1));
        scene.line([(0.0, -span - 0.06), (0.0, span + 0.06)], 0.07, paint(TAR));
        scene.circle(Point::ZERO, 0.1, paint(TAR));
    });
}
