//! The spacecraft from above, each with a radius of 1 and its nose along x.

use tickwire_games::ships::Class;
use tickwire_ui::{Colour, Scene};

use crate::ships::figure::{Figure, mirrored, paired};
use crate::ships::palette::{FLAME, WHITE_HEAT};

pub const PLATE: Colour = Colour::hex(0xd5dce8);
const FRAME: Colour = Colour::hex(0x59647a);
const GLASS: Colour = Colour::hex(0x123a5e);
/// Below this radius on screen, only the larger parts are drawn.
const MIN_DETAIL_PX: f32 = 7.0;
/// A destroyed craft is gone by this share of its ruin, under the fireball.
const BREAK_UP: f32 = 0.12;

#[derive(Clone, Copy)]
enum Paint {
    Plate,
    Frame,
    Glass,
    Livery,
    DarkLivery,
}

/// One side of a part. If it starts on the centre line, the two sides make one shape.
type Part = (Paint, &'static [(f32, f32)]);

struct Design {
    /// The first three make the silhouette.
    parts: &'static [Part],
    /// Each nozzle's place and half its width.
    engines: &'static [(f32, f32, f32)],
}

/// Swept wings with a gun at each tip.
const FIGHTER: Design = Design {
    parts: &[
        (Paint::Livery, &[(0.45, 0.2), (-0.4, 1.15), (-0.85, 1.15), (-0.6, 0.2)]),
        (Paint::Frame, &[(-0.2, 0.1), (-0.2, 0.46), (-1.05, 0.43), (-1.05, 0.1)]),
        (Paint::Plate, &[(1.5, 0.0), (0.8, 0.2), (-0.2, 0.32), (-0.85, 0.2), (-0.9, 0.0)]),
        (Paint::DarkLivery, &[(-0.5, 0.48), (-0.68, 1.15), (-0.85, 1.15), (-0.67, 0.48)]),
        (Paint::Plate, &[(0.35, 1.14), (-0.4, 1.04), (-0.95, 1.06), (-0.95, 1.22), (-0.4, 1.22)]),
        (Paint::Glass, &[(0.8, 0.0), (0.5, 0.13), (0.05, 0.16), (-0.08, 0.0)]),
        (Paint::Livery, &[(-0.22, 0.0), (-0.35, 0.08), (-0.85, 0.08)]),
    ],
    engines: &[(-1.05, 0.27, 0.16), (-1.05, -0.27, 0.16)],
};

/// A crescent round a small pod.
const SCOUT: Design = Design {
    parts: &[
        (
            Paint::Livery,
            &[
                (0.0, 0.0),
                (0.15, 0.6),
                (1.3, 0.75),
                (0.45, 1.2),
                (-0.35, 1.12),
                (-0.85, 0.6),
                (-0.95, 0.0),
            ],
        ),
        (Paint::Frame, &[(-0.5, 0.0), (-0.5, 0.3), (-1.15, 0.25)]),
        (Paint::Plate, &[(0.95, 0.0), (0.6, 0.3), (0.0, 0.43), (-0.6, 0.33), (-0.8, 0.0)]),
        (Paint::DarkLivery, &[(0.1, 0.62), (0.1, 0.9), (-0.35, 0.88), (-0.62, 0.55)]),
        (Paint::Plate, &[(1.3, 0.75), (0.45, 1.2), (0.5, 0.92)]),
        (Paint::Glass, &[(0.62, 0.0), (0.4, 0.2), (0.0, 0.24), (-0.2, 0.0)]),
    ],
    engines: &[(-1.15, 0.0, 0.26)],
};

/// A slab with armoured flanks and three barrels.
const GUNSHIP: Design = Design {
    parts: &[
        (
            Paint::Frame,
            &[
                (1.35, 0.0),
                (1.35, 0.07),
                (0.6, 0.07),
                (0.6, 0.66),
                (1.15, 0.68),
                (1.15, 0.8),
                (-1.05, 0.84),
                (-1.05, 0.0),
            ],
        ),
        (
            Paint::Livery,
            &[(0.7, 0.55), (0.7, 0.88), (0.35, 1.08), (-0.65, 1.08), (-0.9, 0.88), (-0.9, 0.55)],
        ),
        (Paint::Plate, &[(0.98, 0.0), (0.98, 0.2), (0.65, 0.44), (-0.65, 0.47), (-0.88, 0.28)]),
        (Paint::DarkLivery, &[(0.3, 0.7), (0.3, 0.93), (-0.6, 0.93), (-0.6, 0.7)]),
        (Paint::Glass, &[(0.78, 0.0), (0.78, 0.14), (0.6, 0.3), (0.42, 0.3)]),
        (Paint::Frame, &[(0.2, 0.0), (0.2, 0.12), (0.02, 0.3), (-0.3, 0.3), (-0.5, 0.12)]),
        (Paint::Livery, &[(0.0, 0.0), (0.0, 0.12), (-0.28, 0.12)]),
    ],
    engines: &[(-1.05, 0.0, 0.2), (-1.05, 0.62, 0.16), (-1.05, -0.62, 0.16)],
};

/// Two long rails, with the rest tucked in behind.
const LANCER: Design = Design {
    parts: &[
        (Paint::Livery, &[(0.1, 0.2), (-0.7, 0.55), (-1.45, 0.95), (-1.05, 0.2)]),
        (Paint::Plate, &[(2.0, 0.09), (1.3, 0.27), (-0.2, 0.3), (-0.2, 0.09)]),
        (Paint::Frame, &[(0.35, 0.0), (0.0, 0.38), (-0.8, 0.38), (-1.25, 0.18)]),
        (Paint::Livery, &[(1.4, 0.0), (1.2, 0.06), (0.35, 0.06)]),
        (Paint::DarkLivery, &[(0.85, 0.09), (0.85, 0.35), (0.62, 0.35), (0.62, 0.09)]),
        (Paint::Plate, &[(0.15, 0.0), (-0.1, 0.25), (-0.9, 0.2), (-1.0, 0.0)]),
        (Paint::Glass, &[(-0.05, 0.0), (-0.25, 0.14), (-0.6, 0.12), (-0.7, 0.0)]),
    ],
    engines: &[(-1.25, 0.0, 0.19)],
};

pub fn draw(scene: &mut Scene, figure: &Figure, scale: f32, clock_s: f32) {
    if figure.ruin >= BREAK_UP {
        return;
    }
    let Design { parts, engines } = match figure.class {
        Class::Scout => SCOUT,
        Class::Gunship => GUNSHIP,
        Class::Lancer => LANCER,
        Class::Fighter | Class::Sloop => FIGHTER,
    };
    let parts = if figure.radius() * scale >= MIN_DETAIL_PX { parts } else { &parts[..3] };
    let draw = |scene: &mut Scene| {
        for &(x, y, width) in engines {
            let flicker = 1.0 + 0.18 * (clock_s * 47.0 + y * 9.0 + f32::from(figure.seat.0)).sin();
            let length = width * (1.0 + 7.0 * figure.thrust) * flicker;
            for (size, colour) in [(1.35, FLAME.faded(0.55)), (0.75, WHITE_HEAT)] {
                let corners = [(0.0, 0.7), (0.2, 1.0), (1.0, 0.0), (0.2, -1.0), (0.0, -0.7)];
                let flame =
                    corners.map(|(back, out)| (x - back * length * size, y + out * width * size));
                scene.polygon(flame, figure.paint(colour));
            }
        }
        for &(paint, corners) in parts {
            let colour = figure.paint(match paint {
                Paint::Plate => PLATE,
                Paint::Frame => FRAME,
                Paint::Glass => GLASS,
                Paint::Livery => figure.colour(),
                Paint::DarkLivery => figure.colour().mix(Colour::BLACK, 0.35),
            });
            let is_central = corners[0].1 == 0.0;
            if is_central {
                mirrored(scene, corners, colour)
            } else {
                paired(scene, corners, colour)
            }
        }
    };
    let place = figure.place().scaled(0.5 + 0.5 * figure.arrival);
    let presence = figure.arrival * (1.0 - figure.ruin / BREAK_UP);
    scene.faded(presence, |scene| scene.transformed(place, draw));
}
