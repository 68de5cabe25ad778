//! The four types of ship, and the key for each.

use std::f32::consts::FRAC_PI_2;

use tickwire_games::ships::{Class, REFIT_TICKS, Ship};
use tickwire_ui::{Point, Rect, Scene, Transform};

use super::craft;
use crate::ships::{
    figure::Figure,
    hud::{self, Hud},
    palette,
};

const CARD: Point = Point::new(72.0, 68.0);
const PITCH: f32 = 78.0;
/// In a narrower area the cards would lie over the hull and the minimap, so they go above the hull.
const MIN_CENTRED_WIDTH: f32 = 720.0;

/// Returns where each card went.
pub fn draw(scene: &mut Scene, hud: Hud, ship: &Ship, classes: &[Class]) -> Vec<(Class, Rect)> {
    let (area, mut cards) = (hud.area, Vec::new());
    // In the smallest windows they would cover the game.
    if area.width < PITCH * classes.len() as f32 || area.height < 3.0 * CARD.y {
        return cards;
    }
    let centred = area.centre().x - (PITCH * (classes.len() as f32 - 1.0) + CARD.x) / 2.0;
    let (left, lift) = if hud.is_touched || area.width >= MIN_CENTRED_WIDTH {
        (centred, 0.0)
    } else {
        (0.0, 52.0)
    };
    for (place, &class) in (0u8..).zip(classes) {
        let (x, y) = (left + f32::from(place) * PITCH, area.bottom() - CARD.y - lift);
        let (card, is_chosen) = (Rect::new(x, y, CARD.x, CARD.y), class == ship.intent().class);
        hud::panel(scene, card, if is_chosen { palette::GOLD } else { palette::EDGE });
        let model = Figure { radians: -FRAC_PI_2, ..Figure::new(ship.seat(), class) };
        let stand = Transform::at(card.centre() - (0.0, 5.0)).scaled(3.1 / model.radius().sqrt());
        let model = Figure { is_away: !is_chosen, ..model };
        scene.transformed(stand, |scene| craft::draw(scene, &model, 1.0, 0.0));
        let ink = if is_chosen { palette::GOLD } else { palette::MUTED };
        if !hud.is_touched {
            scene.text(place + 1, (x + 7.0, y + 12.0), 11.0, ink).bold();
        }
        scene
            .text(format!("{class:?}"), (card.centre().x, card.bottom() - 10.0), 11.0, ink)
            .centred();
        if let Some(ticks) = ship.refit_ticks().filter(|_| is_chosen) {
            let done = 1.0 - f32::from(ticks) / f32::from(REFIT_TICKS);
            hud::bar(scene, Rect::new(x + 4.0, y - 8.0, CARD.x - 8.0, 4.0), done, palette::GOLD);
        }
        cards.push((class, card));
    }
    cards
}
