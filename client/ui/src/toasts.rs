//! Messages that show for some seconds over the top of the game.

use std::{collections::VecDeque, time::Duration};

use crate::{Colour, Rect, Scene, theme};

/// More would hide the game, so the oldest makes way.
const MAX_TOASTS: usize = 3;
const MAX_LINES: usize = 3;
const LIFE: Duration = Duration::from_secs(5);
const FADE_OUT: Duration = Duration::from_millis(400);

const TEXT: f32 = 13.0;
const LINE_HEIGHT: f32 = 18.0;
const MAX_TEXT_WIDTH: f32 = 560.0;

#[derive(Default)]
pub struct Toasts(VecDeque<Toast>);

struct Toast {
    text: String,
    colour: Colour,
    left: Duration,
}

impl Toasts {
    /// Shows a message, or keeps it up for longer if it is showing.
    pub fn show(&mut self, text: String, colour: Colour) {
        if let Some(showing) = self.0.iter_mut().find(|toast| toast.text == text) {
            showing.left = LIFE;
            return;
        }
        if self.0.len() == MAX_TOASTS {
            self.0.pop_front();
        }
        self.0.push_back(Toast { text, colour, left: LIFE });
    }

    pub fn age(&mut self, elapsed: Duration) {
        self.0.retain_mut(|toast| {
            toast.left = toast.left.saturating_sub(elapsed);
            !toast.left.is_zero()
        });
    }

    pub fn draw(&self, scene: &mut Scene, area: Rect) {
        let room = (area.width - 60.0).min(MAX_TEXT_WIDTH);
        let mut y = area.y.round() + 8.0;
        for toast in &self.0 {
            let lines = theme::wrap(&toast.text, TEXT, room, MAX_LINES);
            let widths = lines.iter().map(|line| theme::text_width(line, TEXT));
            let width = widths.fold(0.0, f32::max).min(room).round() + 46.0;
            let height = lines.len() as f32 * LINE_HEIGHT + 16.0;
            let card = Rect::new((area.centre().x - width / 2.0).round(), y, width, height);
            scene.faded(toast.left.div_duration_f32(FADE_OUT), |scene| {
                theme::card(scene, card);
                let first_y = card.y + 7.0 + LINE_HEIGHT / 2.0;
                scene.circle((card.x + 17.0, first_y + 1.0), 4.0, toast.colour);
                for (index, line) in lines.iter().enumerate() {
                    let at = (card.x + 30.0, first_y + index as f32 * LINE_HEIGHT);
                    scene.text(line, at, TEXT, theme::TEXT).max_width(width - 34.0);
                }
            });
            y += height + 6.0;
        }
    }
}
