//! What floats by a ship: its name and hull, and the player's reload. These are drawn in pixels,
//! so that they stay legible at any zoom.

use std::f32::consts::TAU;

use tickwire_client::Sight;
use tickwire_games::ships::{Ship, ShipGame};
use tickwire_ui::{Colour, Point, Rect, Scene, Shot, Transform};

use super::{figure::Figure, hud, own_ship, palette};
use crate::labels::{Labels, Plate};

/// More names than this would hide the ships, so only those nearest to the camera have one.
const MAX_NAMES: usize = 24;
/// The last of them fade over this distance, in the world's units.
const FADE_DISTANCE: f32 = 40.0;
const BAR: Point = Point::new(40.0, 4.0);
/// In radii. It clears the longest bow.
const CLEARANCE: f32 = 1.75;

pub fn draw<G: ShipGame>(
    scene: &mut Scene,
    sight: &Sight<G>,
    figures: &[&Figure],
    shot: &Shot,
    scale: f32,
) {
    let mut afloat = Vec::from_iter(figures.iter().filter(|figure| figure.is_afloat()));
    let followed = afloat.iter().find(|figure| shot.followed == Some(figure.seat));
    let centre = followed.map_or(shot.visible.centre(), |figure| figure.at);
    let distance = |figure: &Figure| (figure.at - centre).length();
    crate::rank(&mut afloat, |figure| distance(figure).to_bits().into());
    let named_within = afloat.get(MAX_NAMES).map_or(f32::INFINITY, |figure| distance(figure));
    // The order says whose name makes way, so it must not change as they move.
    crate::rank(&mut afloat, |figure| {
        if shot.followed == Some(figure.seat) { -1 } else { figure.seat.0.into() }
    });
    let mut labels = Labels::default();
    for figure in afloat {
        let nearness = ((named_within - distance(figure)) / FADE_DISTANCE).clamp(0.0, 1.0);
        let nearness = if shot.followed == Some(figure.seat) { 1.0 } else { nearness };
        let at = shot.to_screen.apply(figure.at);
        let reach = figure.radius() * CLEARANCE * shot.to_screen.scale() / scale;
        let draw = |scene: &mut Scene| {
            if figure.is_shielded {
                scene.circle(Point::ZERO, reach, palette::SHIELD.faded(0.12));
                scene.ring(Point::ZERO, reach, 1.5, palette::SHIELD.faded(0.6));
            }
            if let Some(ship) = own_ship(sight).filter(|_| figure.is_own) {
                draw_reload(scene, ship, figure, reach + 6.0, sight.predicted.blend);
            }
            let y = -reach - if figure.is_own { 18.0 } else { 6.0 };
            if nearness > 0.0 || figure.hull < 1.0 {
                scene.faded(if figure.hull < 1.0 { 1.0 } else { nearness }, |scene| {
                    hud::bar(scene, Rect::around((0.0, y), BAR), figure.hull, hull_colour(figure));
                });
            }
            if nearness > 0.0 {
                let name = hud::name(sight, figure.seat);
                let plate = Plate::new(&name, figure.is_away, figure.is_own, y - 13.0);
                let opacity = labels.claim(plate.in_px(at, scale), nearness);
                scene.faded(opacity, |scene| plate.draw(scene, figure.colour()));
            }
        };
        let place = Transform::at(at).scaled(scale);
        scene.faded(figure.arrival, |scene| scene.transformed(place, draw));
    }
}

fn hull_colour(figure: &Figure) -> Colour {
    if figure.is_away { palette::AWAY } else { palette::of_hull(figure.hull) }
}

/// An arc that closes as the gun reloads, and a mark where the gun points.
fn draw_reload(scene: &mut Scene, ship: &Ship, figure: &Figure, radius: f32, blend: f32) {
    let left = f32::from(ship.reload_ticks()) - blend;
    let loaded = (1.0 - left / f32::from(ship.spec().gun.reload_ticks)).clamp(0.0, 1.0);
    let gun = if ship.spec().gun.swivels { figure.gun_radians } else { figure.radians };
    scene.ring(Point::ZERO, radius, 1.0, Colour::WHITE.faded(0.2));
    if loaded < 1.0 {
        let arc = (0..=32u8).map(|step| gun + TAU * loaded * f32::from(step) / 32.0);
        scene.line(arc.map(|it| Point::from_angle(it) * radius), 2.0, palette::GOLD.faded(0.7));
    }
    let mark = Transform::IDENTITY.rotated(gun).moved((radius, 0.0));
    let corners = [(11, 0), (1, 6), (3, 0), (1, -6)].map(|corner| mark.apply(corner));
    scene.polygon(corners, if loaded < 1.0 { Colour::WHITE.faded(0.4) } else { palette::GOLD });
}
