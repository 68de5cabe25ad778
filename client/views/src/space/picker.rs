//! The four types of ship, how they differ, and the key for each.

use std::f32::consts::FRAC_PI_2;

use tickwire_games::ships::{Class, REFIT_TICKS};
use tickwire_sim::Seat;
use tickwire_ui::{Point, Rect, Scene, Transform};

use super::craft;
use crate::ships::figure::Figure;
use crate::ships::hud::{self, Hud};
use crate::ships::{palette, theme::Choice};

const GAP: f32 = 6.0;
/// A smaller area gets smaller cards in flight, or they would cover the game.
const MAX_HEIGHT_SHARE: f32 = 0.24;
/// In a lower area the notice of a wreck leaves no room for large cards.
const MIN_WRECK_HEIGHT: f32 = 380.0;
/// In a narrower area the cards would lie over the hull and the minimap, so they go above the hull.
const MIN_CENTRED_WIDTH: f32 = 800.0;
const HULL_HEIGHT: f32 = 52.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum CardKind {
    /// Only names its ship, so that it covers little of the game during flight.
    Small,
    /// Describes its ship under the picture, for a player who has time to read.
    Upright,
    /// Describes its ship beside the picture, for an area that is too low for `Upright`.
    Flat,
}

impl CardKind {
    fn size(self, area: Rect) -> Point {
        match self {
            Self::Small => Point::new(72.0, (area.height * MAX_HEIGHT_SHARE).min(68.0)),
            Self::Upright => Point::new(104.0, 104.0),
            Self::Flat => Point::new(136.0, 58.0),
        }
    }
}

fn nature(class: Class) -> [&'static str; 2] {
    match class {
        Class::Fighter | Class::Sloop => ["all-round", "steady gun"],
        Class::Scout => ["fast, frail", "rapid fire"],
        Class::Gunship => ["slow, tough", "three guns"],
        Class::Lancer => ["long range", "hits hard"],
    }
}

/// Returns where each card went.
pub fn draw(scene: &mut Scene, hud: Hud, classes: &[Class], choice: Choice) -> Vec<(Class, Rect)> {
    let (area, count) = (hud.area, classes.len() as f32);
    let is_centred = hud.is_touched || area.width >= MIN_CENTRED_WIDTH;
    let (kind, bottom, chosen, seat) = match choice {
        Choice::Newcomer { class, banner } => {
            let bottom = banner.y - 2.0 * GAP;
            let fits_upright = bottom >= CardKind::Upright.size(area).y;
            (if fits_upright { CardKind::Upright } else { CardKind::Flat }, bottom, class, Seat(0))
        }
        Choice::Pilot(ship) => {
            let has_time = !ship.is_alive() && area.height >= MIN_WRECK_HEIGHT;
            let kind = if has_time { CardKind::Upright } else { CardKind::Small };
            let bottom = area.bottom() - if is_centred { 0.0 } else { HULL_HEIGHT };
            (kind, bottom, ship.intent().class, ship.seat())
        }
    };
    let size = kind.size(area);
    let is_flying = matches!(choice, Choice::Pilot(ship) if ship.is_alive());
    let pitch =
        (size.x + GAP).min((if is_flying { hud.row_width() } else { area.width } + GAP) / count);
    let is_aside = !is_centred && matches!(choice, Choice::Pilot(_));
    let left = if is_aside { 0.0 } else { area.centre().x - (pitch * count - GAP) / 2.0 };
    let mut cards = Vec::new();
    for (place, &class) in (0u8..).zip(classes) {
        let rect = Rect::new(left + f32::from(place) * pitch, bottom - size.y, pitch - GAP, size.y);
        card(scene, rect, kind, Figure::new(seat, class), class == chosen);
        if !hud.is_touched {
            let ink = if class == chosen { palette::GOLD } else { palette::MUTED };
            scene.text(place + 1, (rect.x + 7.0, rect.y + 12.0), 11.0, ink).bold();
        }
        if let Choice::Pilot(ship) = choice
            && let Some(ticks) = ship.refit_ticks().filter(|_| class == chosen)
        {
            let done = 1.0 - f32::from(ticks) / f32::from(REFIT_TICKS);
            let track = Rect::new(rect.x + 4.0, rect.y - 8.0, rect.width - 8.0, 4.0);
            hud::bar(scene, track, done, palette::GOLD);
        }
        cards.push((class, rect));
    }
    cards
}

fn card(scene: &mut Scene, rect: Rect, kind: CardKind, model: Figure, is_chosen: bool) {
    hud::panel(scene, rect, if is_chosen { palette::GOLD } else { palette::EDGE });
    let nature = nature(model.class);
    let nature = if kind == CardKind::Small { &[] } else { &nature[..] };
    let words_height = 14.0 * (nature.len() + 1) as f32 + 3.0;
    let (stand, words) = match kind == CardKind::Flat {
        true => {
            let words = Rect::new(rect.x + 48.0, rect.y + 8.0, rect.width - 48.0, words_height);
            (Rect { width: 52.0, ..rect }, words)
        }
        false => {
            let stand = Rect { y: rect.y + 3.0, height: rect.height - words_height, ..rect };
            (stand, Rect { y: rect.bottom() - words_height, height: words_height, ..rect })
        }
    };
    let scale = 3.1 / model.radius().sqrt() * (stand.height / 50.0).min(1.0);
    let model = Figure { radians: -FRAC_PI_2, is_away: !is_chosen, ..model };
    let place = Transform::at(stand.centre()).scaled(scale);
    scene.transformed(place, |scene| craft::draw(scene, &model, 1.0, 0.0));

    let (x, y) = (words.centre().x, words.y + 7.0);
    let ink = if is_chosen { palette::GOLD } else { palette::TEXT };
    scene.text(format_args!("{:?}", model.class), (x, y), 11.0, ink).centred().bold =
        !nature.is_empty();
    for (line, words) in (1u8..).zip(nature) {
        scene.text(words, (x, y + 14.0 * f32::from(line)), 11.0, palette::MUTED).centred();
    }
}
