//! What "blocked" means, for a player who has just read that over their snake.

use tickwire_ui::{Rect, Scene, theme};

use super::{camera::Shot, figure::Figure, palette};
use crate::advice_line;

const WORDS: &str = "Blocked: you shrink until you turn away";
/// It stays this long after the snake has come free, to be read.
const LINGER_S: f32 = 2.5;
const FADE_S: f32 = 0.4;

#[derive(Debug, Default)]
pub struct Advice {
    left_s: f32,
    is_low: bool,
}

impl Advice {
    /// Draws in pixels, clear of the player's head.
    pub fn draw(&mut self, scene: &mut Scene, own: Option<&Figure>, shot: &Shot, elapsed_s: f32) {
        let area = shot.area;
        self.left_s -= elapsed_s;
        if let Some(own) = own.filter(|own| own.is_alarmed()) {
            self.left_s = LINGER_S;
            self.is_low = shot.to_screen.apply(own.spine.head()).y < area.y + area.height * 0.3;
        }
        if self.left_s <= 0.0 || own.is_none() {
            return self.left_s = 0.0;
        }
        let width = advice_line::width(WORDS).min(area.width);
        let y = area.y + if self.is_low { area.height * 0.6 } else { 16.0 };
        let card = Rect::around((area.centre().x, y), (width, 30.0));
        scene.faded(self.left_s / FADE_S, |scene| {
            advice_line::draw(scene, card, WORDS, palette::ALARM.mix(theme::TEXT, 0.5));
        });
    }
}
