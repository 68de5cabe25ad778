//! Who destroyed whom.

use std::collections::VecDeque;

use tickwire_client::Sight;
use tickwire_games::ships::{Effect, ShipGame};
use tickwire_ui::{Colour, Rect, Scene, theme};

use super::{hud, palette};

const MAX_LINES: usize = 5;
const SHOWN_S: f32 = 6.0;
const FADE_S: f32 = 0.5;
const TEXT: f32 = 12.0;
const PITCH: f32 = 27.0;
/// The most of the area's height that the feed takes.
const MAX_SHARE: f32 = 0.22;
const MAX_NAME_WIDTH: f32 = 110.0;

#[derive(Debug, Default)]
pub struct Feed {
    /// Oldest first.
    lines: VecDeque<Line>,
    nemesis: Option<String>,
}

#[derive(Debug)]
struct Line {
    /// The victor, then the loser.
    names: [(String, Colour); 2],
    is_own: bool,
    age_s: f32,
}

impl Feed {
    pub fn follow<G: ShipGame>(&mut self, sight: &Sight<G>, effects: &[Effect], elapsed_s: f32) {
        self.lines.iter_mut().for_each(|line| line.age_s += elapsed_s);
        self.lines.retain(|line| line.age_s < SHOWN_S);
        for effect in effects {
            let &Effect::Destroyed { seat, by, .. } = effect else { continue };
            if sight.seat == Some(seat) {
                self.nemesis = Some(hud::name(sight, by));
            }
            let names = [by, seat].map(|seat| (hud::name(sight, seat), palette::of_seat(seat)));
            let is_own = sight.seat.is_some_and(|own| own == seat || own == by);
            self.lines.push_back(Line { names, is_own, age_s: 0.0 });
            if self.lines.len() > MAX_LINES {
                // In a full room, other people's news would push the player's out at once.
                self.lines.remove(self.lines.iter().position(|line| !line.is_own).unwrap_or(0));
            }
        }
    }

    /// Who last destroyed the player.
    pub fn nemesis(&self) -> Option<&str> {
        self.nemesis.as_deref()
    }

    pub fn draw(&self, scene: &mut Scene, area: Rect, verb: &str) {
        let width = |word: &str| (theme::text_width(word, TEXT) + 6.0).min(MAX_NAME_WIDTH);
        // On a phone, a full feed would cover the player's ship.
        let hidden = self.lines.len().saturating_sub((area.height * MAX_SHARE / PITCH) as usize);
        for (row, line) in (0u8..).zip(self.lines.iter().skip(hidden)) {
            let [victor, loser] =
                line.names.each_ref().map(|(name, it)| (&**name, it.mix(Colour::WHITE, 0.4)));
            let words = [victor, (verb, palette::MUTED), loser];
            let total: f32 = words.iter().map(|(word, _)| width(word)).sum();
            let card = Rect::new(area.x, area.y + f32::from(row) * PITCH, total + 14.0, 24.0);
            scene.faded((SHOWN_S - line.age_s) / FADE_S, |scene| {
                hud::panel(scene, card, if line.is_own { palette::GOLD } else { palette::EDGE });
                let mut x = card.x + 7.0;
                for (word, colour) in words {
                    let at = (x + width(word) / 2.0, card.centre().y);
                    scene.text(word, at, TEXT, colour).centred().max_width(width(word) + 6.0);
                    x += width(word);
                }
            });
        }
    }
}
