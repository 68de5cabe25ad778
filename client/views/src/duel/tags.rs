//! The names over the fighters.

use tickwire_games::duel::{Duel, Fighter};
use tickwire_ui::{Frame, Point, Rect, theme};

use super::art;
use super::hud::{self, Hud};
use crate::labels::Labels;

const MAX_WIDTH: f32 = 78.0;

/// Draws an arrow and a name over each of `heads`. A name stays with its fighter, so it fades out
/// where another name or a panel is in its way.
pub fn draw(frame: &mut Frame<Duel>, hud: &Hud, mut heads: Vec<(&Fighter, Point)>) {
    let (sight, size) = (frame.sight, (12.0 * hud.scale).max(9.0));
    let mut labels = Labels::default();
    hud.call.into_iter().for_each(|(_, rect)| _ = labels.claim(rect, 1.0));
    crate::rank(&mut heads, |(it, _)| i64::from(!sight.seats.contains(&Some(it.seat))));
    for (fighter, tip) in heads {
        let (name, colour) = (hud::name(sight, fighter), art::colour(fighter.seat));
        let width = theme::bold_width(name, size).min(MAX_WIDTH) + 8.0;
        let x = tip.x.min(hud.free.right() - width / 2.0).max(hud.free.x + width / 2.0);
        let plate = Rect::around((x, tip.y - 10.0 - size / 2.0), (width, size + 3.0));
        if plate.y < hud.free.y || tip.y > hud.free.bottom() {
            continue;
        }
        frame.scene.polygon([tip, tip + (-6.0, -8.0), tip + (6.0, -8.0)], colour);
        frame.scene.faded(labels.claim(plate, 1.0), |scene| {
            scene.rounded_rect(plate, plate.height, theme::BACKGROUND.faded(0.6));
            scene.text(name, plate.centre(), size, colour).bold().centred().max_width(MAX_WIDTH);
        });
    }
}
