//! The goal and the hints along the bottom, which fade once the player has had time to use them.

use crate::{Hint, Rect, Scene, hints, theme};

/// How long the help stays after the player's first press.
const READING_S: f32 = 12.0;
const FADE_S: f32 = 0.6;
const GOAL_HEIGHT: f32 = 22.0;
const GOAL_TEXT: f32 = 13.0;
const PADDING: f32 = 5.0;
/// Bounds the list of faded hints. A game has one set for each phase and device.
const MAX_KNOWN: usize = 32;

#[derive(Default)]
pub struct Help {
    hints: Vec<Hint>,
    goal: &'static str,
    /// The time since the player's first press with these hints on screen.
    used_s: Option<f32>,
    /// Hints that have faded once, and so do not come back with a game's next round.
    known: Vec<Vec<Hint>>,
}

impl Help {
    /// Takes the help of this frame. New hints show afresh.
    pub fn follow(&mut self, goal: &'static str, hints: Vec<Hint>, elapsed_s: f32) {
        if hints != self.hints {
            let has_faded = self.opacity() == 0.0;
            let last = std::mem::replace(&mut self.hints, hints);
            if has_faded && !self.known.contains(&last) && self.known.len() < MAX_KNOWN {
                self.known.push(last);
            }
            self.used_s = self.known.contains(&self.hints).then_some(f32::INFINITY);
        }
        self.goal = goal;
        self.used_s = self.used_s.map(|used_s| used_s + elapsed_s);
    }

    pub fn note_press(&mut self) {
        self.used_s.get_or_insert(0.0);
    }

    pub fn show_again(&mut self) {
        (self.used_s, self.known) = Default::default();
    }

    /// It shrinks while it fades, so that the game grows into its place smoothly.
    pub fn height(&self, width: f32) -> f32 {
        let rows = self.goal_height() + hints::height(&self.hints, width);
        if rows > 0.0 { (rows + 2.0 * PADDING) * self.opacity() } else { 0.0 }
    }

    pub fn draw(&self, scene: &mut Scene, rect: Rect) {
        if self.opacity() == 0.0 {
            return;
        }
        scene.faded(self.opacity(), |scene| {
            let y = rect.y + PADDING;
            if !self.goal.is_empty() {
                let at = (rect.centre().x, y + GOAL_HEIGHT / 2.0);
                scene.text(self.goal, at, GOAL_TEXT, theme::TEXT).centred().max_width(rect.width);
            }
            hints::draw(scene, &self.hints, Rect { y: y + self.goal_height(), ..rect });
        });
    }

    fn goal_height(&self) -> f32 {
        if self.goal.is_empty() { 0.0 } else { GOAL_HEIGHT }
    }

    fn opacity(&self) -> f32 {
        (1.0 - (self.used_s.unwrap_or(0.0) - READING_S) / FADE_S).clamp(0.0, 1.0)
    }
}
