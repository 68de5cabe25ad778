//! Crates, beams, discs, pillars, vehicles and welds, each about its own middle.

use std::f32::consts::TAU;

use tickwire_games::sandbox::{Kind, Piece, Sandbox};
use tickwire_ui::{Colour, Point, Rect, Scene, Transform};

use super::figures::{Figure, Figures};
use super::point;
use crate::ships::palette::{self, INK};
use crate::ships::scatter::Dice;

pub const WOOD: Colour = Colour::hex(0xc99654);
pub const STEEL: Colour = Colour::hex(0xa9b6c4);
pub const RUBBER: Colour = Colour::hex(0x1d2026);
pub const HAZARD: Colour = Colour::hex(0xe8b931);
pub const SHADOW: Colour = Colour::BLACK.faded(0.3);
/// Where a shadow falls, for each unit of height.
pub const SUN: Point = Point::new(0.6, 0.8);
/// Below this many pixels to a unit, a piece is a plain shape.
const DETAIL_SCALE: f32 = 0.45;

pub fn draw_all(scene: &mut Scene, game: &Sandbox, figures: &Figures, near: Rect, scale: f32) {
    let seen = figures.all().filter(|figure| near.contains(figure.at()));
    if scale < DETAIL_SCALE {
        for &Figure { piece, place, .. } in seen {
            let colour = piece.owner.map_or(material(piece.kind), palette::of_seat);
            scene.transformed(place, |scene| fill(scene, piece.kind, 0.0, colour));
        }
        return;
    }
    for figure in seen.clone() {
        let height = match figure.piece.kind {
            Kind::Beam | Kind::Disc => 5.0,
            Kind::Crate | Kind::Vehicle => 8.0,
            Kind::Pillar => 16.0,
        };
        let place = Transform::at(SUN * height).nest(figure.place);
        scene.transformed(place, |scene| fill(scene, figure.piece.kind, 1.0, SHADOW));
    }
    // A disc that is welded by its hub lies on top.
    let is_disc = |figure: &&Figure| figure.piece.kind == Kind::Disc;
    for figure in seen.clone().filter(|it| !is_disc(it)).chain(seen.filter(is_disc)) {
        let owner = figure.piece.owner;
        let is_away = owner.and_then(|seat| game.driver(seat)).is_some_and(|it| it.away);
        let paint = if is_away { Some(palette::AWAY) } else { owner.map(palette::of_seat) };
        scene.transformed(figure.place, |scene| draw(scene, figure, paint));
    }
    for weld in game.world().welds().filter(|weld| near.contains(point(weld.point))) {
        draw_weld(scene, figures.carry(game.world().body(weld.bodies[0]), weld.point));
    }
}

fn draw(scene: &mut Scene, figure: &Figure, paint: Option<Colour>) {
    let Piece { id, kind, .. } = figure.piece;
    match kind {
        Kind::Vehicle => {
            // The treads stand still on the ground, whichever way it is driven.
            let rolled = -(figure.place.undo(Point::ZERO).x);
            draw_vehicle(scene, paint.unwrap_or(STEEL), rolled);
        }
        _ => draw_item(scene, kind, paint, Dice::at(Point::ZERO, id.0).between(0.0, 0.2)),
    }
}

pub fn material(kind: Kind) -> Colour {
    match kind {
        Kind::Crate => WOOD,
        Kind::Beam | Kind::Vehicle => STEEL,
        Kind::Disc => RUBBER,
        Kind::Pillar => HAZARD,
    }
}

/// A kind's outline, grown by `margin`, and the radius of its corners.
pub fn outline(kind: Kind, margin: f32) -> (Rect, f32) {
    let rect = Rect::around(Point::ZERO, point(kind.half_size()) * 2.0).inset(-margin);
    (rect, if kind.is_round() { rect.width } else { 2.0 + margin })
}

fn fill(scene: &mut Scene, kind: Kind, margin: f32, colour: Colour) {
    let (rect, radius) = outline(kind, margin);
    scene.rounded_rect(rect, if kind.is_round() { radius } else { 0.0 }, colour);
}

fn slab(scene: &mut Scene, centre: (i32, i32), size: (i32, i32), colour: Colour) {
    scene.rect(Rect::around(centre, size), colour);
}

/// `paint` is its builder's colour, and `wear` darkens it.
pub fn draw_item(scene: &mut Scene, kind: Kind, paint: Option<Colour>, wear: f32) {
    let base = material(kind).mix(INK, wear);
    let (dark, light) = (base.mix(INK, 0.45), base.mix(Colour::WHITE, 0.22));
    fill(scene, kind, 0.0, base.mix(INK, 0.7));
    match kind {
        Kind::Crate => {
            fill(scene, kind, -1.0, paint.map_or(light, |paint| paint.mix(base, 0.15)));
            fill(scene, kind, -4.5, dark);
            for y in [-7, 0, 7] {
                slab(scene, (0, y), (20, 6), base.mix(INK, 0.1));
            }
            scene.polygon([(-10, 10), (-10, 6), (6, -10), (10, -10), (10, -6), (-6, 10)], light);
        }
        Kind::Beam => {
            let base = paint.map_or(base, |paint| paint.mix(base, 0.3));
            fill(scene, kind, -0.8, base.mix(Colour::WHITE, 0.15));
            slab(scene, (0, 0), (84, 4), base.mix(INK, 0.45));
            for x in [-28, 0, 28] {
                slab(scene, (x, 0), (2, 6), base);
            }
        }
        Kind::Disc => {
            let hub = paint.unwrap_or(STEEL.mix(INK, wear));
            scene.circle(Point::ZERO, 13.0, Colour::hex(0x3a3f49));
            scene.circle(Point::ZERO, 10.0, RUBBER);
            scene.circle(Point::ZERO, 8.0, hub);
            slab(scene, (0, 0), (12, 2), hub.mix(INK, 0.55));
            slab(scene, (0, 0), (2, 12), hub.mix(INK, 0.55));
        }
        Kind::Pillar | Kind::Vehicle => {
            fill(scene, kind, -1.0, HAZARD);
            for stripe in 0..6u8 {
                let edge =
                    |part: f32| Point::from_angle((f32::from(stripe) + part) * TAU / 6.0) * 21.5;
                scene.polygon([Point::ZERO, edge(0.0), edge(0.25), edge(0.5)], RUBBER);
            }
            scene.circle(Point::ZERO, 15.0, Colour::hex(0x8f969f));
            scene.circle((-1.5, -2.0), 11.5, Colour::hex(0xc3c8cf));
        }
    }
}

/// A tracked hull that faces along x, whose treads have `rolled` so far.
fn draw_vehicle(scene: &mut Scene, paint: Colour, rolled: f32) {
    let (dark, light) = (paint.mix(INK, 0.5), paint.mix(Colour::WHITE, 0.3));
    for y in [-19.0, 19.0] {
        scene.rounded_rect(Rect::around((0.0, y), (70, 12)), 4.0, RUBBER);
        for tread in 0..8u8 {
            let x = f32::from(tread) * 8.0 - 32.0 + (-rolled).rem_euclid(8.0);
            scene.rect(Rect::around((x, y), (3, 10)), Colour::hex(0x4d535e));
        }
    }
    scene.rounded_rect(Rect::around((0, 0), (68, 34)), 5.0, dark);
    scene.polygon([(-32, -15), (22, -15), (32, -10), (32, 10), (22, 15), (-32, 15)], paint);
    scene.polygon([(16, -12), (21, -12), (29, -8), (29, 8), (21, 12), (16, 12)], light);
    for x in [-27, -23, -19] {
        slab(scene, (x, 0), (2, 20), dark);
    }
    for y in [-11, 11] {
        scene.circle((32, y), 2.8, palette::WHITE_HEAT);
        slab(scene, (-33, y), (3, 6), palette::ALARM);
    }
}

/// The turret, which points along x.
pub fn draw_turret(scene: &mut Scene, paint: Colour) {
    slab(scene, (16, 0), (24, 8), INK);
    slab(scene, (16, 0), (22, 5), STEEL);
    slab(scene, (27, 0), (5, 9), RUBBER);
    scene.circle(Point::ZERO, 12.0, paint.mix(INK, 0.7));
    scene.circle(Point::ZERO, 10.0, paint.mix(Colour::WHITE, 0.25));
    scene.circle((2, 0), 5.0, Colour::hex(0x16324a));
    scene.circle((3.0, -1.5), 1.8, palette::SHIELD);
}

/// The claw of the hook, which points along x.
pub fn draw_hook(scene: &mut Scene) {
    for (width, colour) in [(5.0, INK), (2.5, Colour::hex(0xe3e9f0))] {
        scene.line([(3, -8), (-4, -7), (-8, 0), (-4, 7), (3, 8)], width, colour);
        scene.line([(-14, 0), (3, 0)], width, colour);
    }
}

pub fn draw_weld(scene: &mut Scene, at: Point) {
    scene.circle(at, 4.8, INK);
    scene.circle(at, 3.6, Colour::hex(0xffc766));
    scene.circle(at, 1.5, Colour::hex(0x8a5416));
}
