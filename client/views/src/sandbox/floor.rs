//! The concrete, its markings, the walls, and what lies beyond them.

use tickwire_games::sandbox::Yard;
use tickwire_ui::{Colour, Point, Rect, Scene, Shot, Transform};

use super::art::{HAZARD, RUBBER, SHADOW, SUN};
use super::point;
use crate::ships::palette::INK;
use crate::ships::scatter::{self, Blob, Dice};

pub const CONCRETE: Colour = Colour::hex(0x565d68);
const GRASS: Colour = Colour::hex(0x2c4030);
const WALL: Colour = Colour::hex(0x9aa1ab);
/// Two slabs make the depth of a bay, and three its width.
const SLAB: f32 = 100.0;
const BAY_MARKING: Point = Point::new(190.0, 140.0);
const WALL_WIDTH: f32 = 26.0;
const STRIPE_PITCH: f32 = 40.0;

pub fn draw(scene: &mut Scene, yard: &Yard, bounds: Rect, shot: &Shot) {
    let near = shot.visible.inset(-SLAB);
    if !contains(bounds, shot.visible) {
        scene.rect(shot.visible, GRASS);
        let verge = bounds.inset(-2.0 * WALL_WIDTH);
        for (middle, dice) in scatter::cells(near, SLAB, 2).filter(|it| !verge.contains(it.0)) {
            draw_bush(scene, middle, dice);
        }
    }
    scene.rect(bounds, CONCRETE);
    let slabs = || scatter::cells(shot.visible, SLAB, 1).filter(|it| bounds.contains(it.0));
    for (middle, dice) in slabs() {
        draw_slab(scene, middle, dice);
    }
    for (number, &bay) in (1..).zip(yard.stocked_bays()).filter(|it| near.contains(point(*it.1))) {
        draw_bay(scene, point(bay), number);
    }
    if near.inset(-SLAB).contains(bounds.centre()) {
        scene.ring(bounds.centre(), 150.0, 5.0, Colour::WHITE.faded(0.2));
        scene.ring(bounds.centre(), 20.0, 5.0, Colour::WHITE.faded(0.2));
    }
    draw_walls(scene, bounds, near);
}

fn contains(outer: Rect, inner: Rect) -> bool {
    outer.contains((inner.x, inner.y)) && outer.contains((inner.right(), inner.bottom()))
}

fn draw_bush(scene: &mut Scene, middle: Point, mut dice: Dice) {
    let (at, radius) = (middle + dice.offset(0.0, 30.0), dice.between(-10.0, 42.0));
    let (blob, green) = (Blob::new(&mut dice), Colour::hsl(dice.between(95.0, 140.0), 0.3, 0.27));
    if radius > 14.0 {
        scene.circle(at + SUN * 10.0, radius, SHADOW);
        scene.polygon(blob.corners(at, radius, 7.0, 20), green);
        let crown = blob.corners(at - SUN * 5.0, radius * 0.6, 5.0, 14);
        scene.polygon(crown, green.mix(Colour::hex(0xb9d977), 0.16));
    }
}

/// Each has its own shade, and some a stain, a crack or a drain.
fn draw_slab(scene: &mut Scene, middle: Point, mut dice: Dice) {
    let slab = Rect::around(middle, [SLAB; 2]);
    let (shade, seam) = (CONCRETE.mix(INK, dice.between(0.0, 0.08)), CONCRETE.mix(INK, 0.22));
    scene.rect(slab, shade);
    scene.rect(Rect { width: 1.5, ..slab }, seam);
    scene.rect(Rect { height: 1.5, ..slab }, seam);
    let at = middle + dice.offset(0.0, 20.0);
    match dice.between(0.0, 1.0) {
        ..0.12 => {
            let stain = Blob::new(&mut dice).corners(at, dice.between(10.0, 22.0), 7.0, 18);
            scene.polygon(stain, shade.mix(INK, 0.13));
        }
        ..0.24 => {
            let way = dice.offset(9.0, 12.0);
            let crack = (-2..3i8).map(|step| at + way * f32::from(step) + dice.offset(2.0, 6.0));
            scene.line(crack, 1.2, seam);
        }
        ..0.265 => {
            scene.rect(Rect::around(middle, (30, 22)), seam);
            for x in [-9, -3, 3, 9] {
                scene.rect(Rect::around(middle + (x, 0), (3, 15)), shade.mix(INK, 0.6));
            }
        }
        _ => {}
    }
}

fn draw_bay(scene: &mut Scene, middle: Point, number: u32) {
    let (bay, paint) = (Rect::around(middle, BAY_MARKING), HAZARD.faded(0.5));
    scene.rect(bay, HAZARD.faded(0.05));
    for (x, y) in [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)] {
        let corner = middle + (x * bay.width / 2.0, y * bay.height / 2.0);
        scene.line([corner - (x * 40.0, 0.0), corner, corner - (0.0, y * 30.0)], 4.0, paint);
    }
    scene
        .text(format_args!("BAY {number}"), (middle.x, bay.bottom()), 15.0, paint)
        .bold()
        .centred();
}

/// Each wall is drawn along x, with the yard at positive y.
fn draw_walls(scene: &mut Scene, bounds: Rect, near: Rect) {
    let Point { x, y } = bounds.size();
    let corners = [(0.0, 0.0), (x, 0.0), (x, y), (0.0, y), (0.0, 0.0)].map(Point::from);
    for (side, ends) in corners.windows(2).enumerate() {
        let (place, length) = (Transform::at(ends[0]), (ends[1] - ends[0]).length());
        let place = place.rotated((ends[1] - ends[0]).angle());
        scene.transformed(place, |scene| {
            let shade = if side % 3 == 0 { 16.0 } else { 4.0 };
            scene.gradient(Rect::new(0.0, 0.0, length, shade), SHADOW, SHADOW.faded(0.3));
            scene.rect(Rect::new(40.0, 40.0, length - 80.0, 3.0), Colour::WHITE.faded(0.14));
            scene.rect(Rect::new(-WALL_WIDTH, -WALL_WIDTH, length + WALL_WIDTH, WALL_WIDTH), WALL);
            scene.rect(
                Rect::new(-WALL_WIDTH, -WALL_WIDTH, length + 2.0 * WALL_WIDTH, 4.0),
                WALL.mix(INK, 0.4),
            );
            scene.rect(Rect::new(-10.0, -10.0, length + 10.0, 10.0), HAZARD);
            let starts = (0..(length / STRIPE_PITCH) as u16).map(|it| f32::from(it) * STRIPE_PITCH);
            for x in starts.filter(|&x| near.contains(place.apply((x, 0.0)))) {
                scene.polygon(
                    [(x, 0.0), (x + 10.0, -10.0), (x + 30.0, -10.0), (x + 20.0, 0.0)],
                    RUBBER,
                );
            }
        });
    }
}
