//! Towns: their houses on the ground, and their keeps and names above the armies.

use std::f32::consts::TAU;

use tickwire_games::legion::{CELL, Legion, Side, Town};
use tickwire_ui::{Colour, Point, Rect, Scene, Sight, Transform};

use super::{camera::Camera, overlaps, palette, place};
use crate::labels::{Labels, Plate};

const RADIUS: f32 = Town::RADIUS as f32 / CELL as f32;
const EARTH: Colour = Colour::hex(0x8a7a55);
const ROOF: Colour = Colour::hex(0x9a5a3c);
/// A keep with battlements, about 2 wide and centred on the origin.
const KEEP: [(i8, i8); 16] = [
    (-8, 9),
    (-7, -3),
    (-10, -4),
    (-10, -10),
    (-6, -10),
    (-6, -7),
    (-2, -7),
    (-2, -10),
    (2, -10),
    (2, -7),
    (6, -7),
    (6, -10),
    (10, -10),
    (10, -4),
    (7, -3),
    (8, 9),
];
/// Holders' names show from this many pixels to the cell.
const NAME_SCALE: f32 = 3.0;

/// Draws in cells, under the units.
pub fn draw_ground(scene: &mut Scene, game: &Legion, visible: Rect, scale: f32) {
    let is_seen = |town: &&Town| overlaps(Rect::around(place(town.at), [3.0 * RADIUS; 2]), visible);
    for town in game.towns().iter().filter(is_seen) {
        let at = place(town.at);
        scene.circle(at, RADIUS, EARTH);
        scene.ring(at, RADIUS, (1.5 / scale).max(0.16), palette::of(town.side));
        for house in (0..7_u8).filter(|_| scale >= NAME_SCALE) {
            let radians = f32::from(house) / 7.0 * TAU + at.x;
            scene.transformed(Transform::at(at).rotated(radians).moved((2.8, 0.0)), |scene| {
                let roof = Rect::around(Point::ZERO, (1.0, 1.2 + f32::from(house % 3) * 0.2));
                scene.rect(roof.inset(-0.08), ROOF.mix(palette::INK, 0.6));
                scene.rect(roof, ROOF);
                scene.rect(Rect { width: roof.width / 2.0, ..roof }, ROOF.mix(EARTH, 0.45));
            });
        }
    }
}

/// Draws in the scene's pixels. A name shows only inside `area`, and clear of `labels`.
pub fn draw_keeps(
    scene: &mut Scene,
    sight: &Sight<Legion>,
    camera: &Camera,
    (area, mut labels): (Rect, Labels),
) {
    let (now, scale) = (sight.confirmed, camera.scale());
    let (radius_px, size_px) = ((RADIUS * scale).max(11.0), (4.0 + scale).min(5.0 + scale * 0.7));
    for town in now.after.towns() {
        let at = camera.to_screen().apply(place(town.at));
        if !scene.bounds().inset(-radius_px).contains(at) {
            continue;
        }
        keep(scene, at, size_px, town.side);
        if let Some((side, ticks)) = town.capture {
            let done = ((f32::from(ticks) + now.blend) / f32::from(Town::CAPTURE_TICKS)).min(1.0);
            let spoke = |step: u8| Point::from_angle((f32::from(step) / 32.0 * done - 0.25) * TAU);
            scene.line((0..=32).map(|step| at + spoke(step) * radius_px), 4.0, palette::of(side));
        }
        let holder = sight.players.iter().find(|player| town.side.seat() == Some(player.seat));
        if let Some(holder) = holder.filter(|_| scale >= NAME_SCALE) {
            let is_own = sight.seat == Some(holder.seat);
            let plate = Plate::new(holder.name.as_str(), holder.away, is_own, -size_px - 14.0);
            let rect = plate.in_px(at, 1.0);
            if area.contains((rect.x, rect.y)) && area.contains((rect.right(), rect.bottom())) {
                scene.faded(labels.claim(rect, 1.0), |scene| {
                    scene
                        .transformed(Transform::at(at), |it| plate.draw(it, palette::of(town.side)))
                });
            }
        }
    }
}

/// A keep that reaches `size_px` from its middle.
fn keep(scene: &mut Scene, at: Point, size_px: f32, side: Side) {
    let corners = KEEP.map(|(x, y)| at + Point::new(x.into(), y.into()) * (size_px / 10.0));
    scene.line(corners.into_iter().chain([corners[0]]), 2.0 + size_px / 12.0, palette::INK);
    scene.polygon(corners, palette::of(side));
    let gate = Rect::around(at + (0.0, size_px * 0.55), (size_px * 0.5, size_px * 0.7));
    scene.rect(gate, palette::INK);
}
