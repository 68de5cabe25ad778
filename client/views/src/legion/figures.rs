//! Soldiers as they are seen from above. Each faces right, and is about 1 long.

use tickwire_games::legion::Kind;
use tickwire_ui::{Colour, Point, Rect, Scene};

use super::palette::{HALO, INK};

const STEEL: Colour = Colour::hex(0xdfe4ea);
const WOOD: Colour = Colour::hex(0xe0bd7c);
const HORSE: Colour = Colour::hex(0x74482a);

/// Corners in hundredths.
type Outline = &'static [(i8, i8)];

const SHOULDERS: Outline =
    &[(-19, -20), (-6, -34), (12, -30), (20, 0), (12, 30), (-6, 34), (-19, 20)];
const HELMET: Outline = &[(-11, -7), (2, -14), (15, -7), (15, 7), (2, 14), (-11, 7)];
const SPEAR: Outline = &[(-45, 22), (66, 22), (66, 17), (98, 25), (66, 33), (66, 28), (-45, 28)];
const SHIELD: Outline = &[(17, -40), (30, -34), (35, -14), (30, 8), (20, 13)];
const BOW: Outline =
    &[(20, -44), (46, -22), (52, 0), (46, 22), (20, 44), (38, 18), (42, 0), (38, -18)];
const CLOAK: Outline = &[(-42, 0), (2, -32), (20, -14), (20, 14), (2, 32)];
const MOUNT: Outline = &[
    (-74, 0),
    (-50, -7),
    (-40, -20),
    (22, -20),
    (44, -9),
    (78, -6),
    (78, 6),
    (44, 9),
    (22, 20),
    (-40, 20),
    (-50, 7),
];
const CAPARISON: Outline = &[(-26, -23), (2, -30), (18, -20), (18, 20), (2, 30), (-26, 23)];
const SABRE: Outline = &[(6, 24), (44, 26), (70, 20), (46, 34), (6, 32)];

const OCTAGON: Outline =
    &[(70, 29), (29, 70), (-29, 70), (-70, 29), (-70, -29), (-29, -70), (29, -70), (70, -29)];

/// One shape for each of [`Kind::ALL`]: a block with a spike, an arrowhead, and a long body.
const TOKENS: [Outline; 3] = [
    &[(-28, -30), (22, -30), (22, -8), (70, 0), (22, 8), (22, 30), (-28, 30)],
    &[(40, 0), (-32, 38), (-14, 0), (-32, -38)],
    &[(-60, 0), (-25, -26), (20, -22), (68, 0), (20, 22), (-25, 26)],
];

fn shape(scene: &mut Scene, outline: Outline, forward: f32, size: f32, colour: Colour) {
    let place =
        |&(x, y): &(i8, i8)| Point::new(x.into(), y.into()) * (size / 100.0) + (forward, 0.0);
    scene.polygon(outline.iter().map(place), colour);
}

/// The whole soldier. `thrust` is how far into a blow it is, from 0 to 1.
pub fn figure(scene: &mut Scene, kind: Kind, colour: Colour, thrust: f32) {
    let body = match kind {
        Kind::Spearman => SHOULDERS,
        Kind::Archer => CLOAK,
        Kind::Rider => CAPARISON,
    };
    if kind == Kind::Rider {
        shape(scene, MOUNT, 0.0, 1.0, HORSE);
    }
    shape(scene, body, 0.0, 1.2, INK);
    shape(scene, body, 0.0, 1.0, colour);
    match kind {
        Kind::Spearman => {
            shape(scene, SPEAR, 0.4 * thrust, 1.0, STEEL);
            shape(scene, SHIELD, 0.0, 1.0, colour.mix(INK, 0.35));
        }
        Kind::Archer => shape(scene, BOW, -0.12 * thrust, 1.0, WOOD),
        Kind::Rider => shape(scene, SABRE, 0.35 * thrust, 1.0, STEEL),
    }
    let head = if kind == Kind::Archer { colour.mix(INK, 0.55) } else { STEEL };
    shape(scene, HELMET, 0.0, 1.0, head);
}

/// A soldier as one shape, for the middle distance.
pub fn token(scene: &mut Scene, kind: Kind, colour: Colour) {
    shape(scene, TOKENS[kind as usize], 0.0, 1.2, colour);
}

/// The bright ground under a selected soldier.
pub fn halo(scene: &mut Scene) {
    shape(scene, OCTAGON, 0.0, 1.0, HALO);
}

/// A bar, in cells, over a wounded soldier at `at`, who has `share` of its health.
pub fn health(scene: &mut Scene, at: Point, share: f32) {
    let bar = Rect::around(at - (0.0, 0.36), (0.42, 0.06));
    scene.rect(bar, INK);
    scene.rect(Rect { width: bar.width * share, ..bar }, Colour::hsl(120.0 * share, 0.8, 0.55));
}
