//! Bridges, and the small things that show the ground's scale from near.

use tickwire_games::legion::{Ground, Terrain};
use tickwire_ui::{Colour, Point, Rect, Scene};

use super::land::{self, WOODS};

const DECK: Colour = Colour::hex(0xa67c4a);
const TIMBER: Colour = Colour::hex(0x5f4226);
/// Small things show from this many pixels to the cell.
const MIN_SCALE: f32 = 9.0;
/// The most places that one frame looks at, however large the window is.
const MAX_PLOTS: f32 = 1_800.0;
/// One thing can stand in each square of this many cells.
const PLOT: usize = 3;

/// A bridge from left to right over the cells in `span`.
pub fn bridge(scene: &mut Scene, span: Rect, scale: f32) {
    let deck = Rect { x: span.x - 1.0, width: span.width + 2.0, ..span };
    scene.rect(deck, DECK);
    if scale >= 6.0 {
        for plank in 1..deck.width as u16 {
            let gap = Rect { x: deck.x + f32::from(plank), width: 0.08, ..deck };
            scene.rect(gap, DECK.mix(TIMBER, 0.45));
        }
    }
    if scale >= 2.0 {
        for y in [deck.y - 0.35, deck.bottom()] {
            scene.rect(Rect { y, height: 0.35, ..deck }, TIMBER);
        }
    }
}

/// Draws the tufts, trees and ripples in `visible`.
pub fn draw(scene: &mut Scene, terrain: &Terrain, visible: Rect, scale: f32) {
    if scale < MIN_SCALE || visible.width * visible.height > MAX_PLOTS * (PLOT * PLOT) as f32 {
        return;
    }
    let plots = |from: f32, to: f32, count: i32| {
        let first = (from as i32 / PLOT as i32 - 1).max(0) * PLOT as i32;
        (first..(to as i32 + 1).min(count - PLOT as i32)).step_by(PLOT)
    };
    for y in plots(visible.y, visible.bottom(), terrain.height()) {
        for x in plots(visible.x, visible.right(), terrain.width()) {
            let mix = |bits: u32| (bits ^ bits >> 15).wrapping_mul(0x9e37_79b1);
            let [_, across, down, luck] = mix(mix(mix(x as u32) ^ y as u32)).to_le_bytes();
            let at = Point::from((x, y)) + Point::new(across.into(), down.into()) / 90.0;
            let (x, y) = (at.x as i32, at.y as i32);
            match terrain.ground(x, y) {
                Ground::Grass if luck < 70 => tuft(scene, at),
                Ground::Water if luck < 150 && land::height(terrain, x, y) < 1.0 => {
                    scene.rect(Rect::around(at, (0.9, 0.08)), Colour::hex(0x5590b5));
                }
                Ground::Hill | Ground::Forest if land::height(terrain, x, y) as usize == WOODS => {
                    tree(scene, at, 0.8 + f32::from(luck) / 600.0);
                }
                _ => {}
            }
        }
    }
}

fn tuft(scene: &mut Scene, at: Point) {
    let blades = [(-2, 0), (-3, -3), (-1, -1), (0, -4), (1, -1), (3, -3), (2, 0)];
    scene.polygon(blades.map(|it| at + Point::from(it) * 0.09), Colour::hex(0x658a4f));
}

fn tree(scene: &mut Scene, at: Point, size: f32) {
    let place = |corner: (f32, f32)| at + Point::from(corner) * size;
    scene.polygon([(0.0, -1.3), (0.7, 0.5), (-0.7, 0.5)].map(place), Colour::hex(0x2b5233));
    scene.polygon([(0.0, -1.3), (0.0, 0.5), (-0.7, 0.5)].map(place), Colour::hex(0x487a45));
}
