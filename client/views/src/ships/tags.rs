//! What floats by a ship: its name and hull, and the player's reload. These are drawn in pixels,
//! so that they stay legible at any zoom.

use std::f32::consts::TAU;

use tickwire_client::Sight;
use tickwire_games::ships::{Ship, ShipGame};
use tickwire_ui::{Colour, Point, Rect, Scene, Shot, Transform};

use super::{figure::Figure, hud, own_ship, palette};

/// More names than this would hide the ships.
const MAX_NAMES: usize = 40;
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
    let is_crowded = figures.len() > MAX_NAMES;
    for figure in figures.iter().filter(|figure| figure.is_afloat()) {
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
            let is_named = !is_crowded || shot.followed == Some(figure.seat);
            let y = -reach - if figure.is_own { 18.0 } else { 6.0 };
            if is_named || figure.hull < 1.0 {
                hud::bar(scene, Rect::around((0.0, y), BAR), figure.hull, hull_colour(figure));
            }
            if is_named {
                let name = hud::name(sight, figure.seat);
                let name = if figure.is_away { format!("{name} (away)") } else { name };
                let ink =
                    figure.colour().mix(Colour::WHITE, if figure.is_own { 1.0 } else { 0.55 });
                for (offset, colour) in [(1.0, palette::INK), (0.0, ink)] {
                    let text = scene.text(&name, (offset, y - 12.0 + offset), 12.0, colour);
                    text.centred().max_width(130.0).bold = figure.is_own;
                }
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
