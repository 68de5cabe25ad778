//! The keys on screen.

use crate::{Device, Key, Rect, Scene, theme};

pub(crate) const ROW_HEIGHT: f32 = 28.0;
const CAP_GAP: f32 = 3.0;
const WORD_GAP: f32 = 4.0;
const HINT_GAP: f32 = 20.0;

/// An entry in the help on screen: some keys and what they do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hint {
    keys: &'static str,
    action: &'static str,
    device: Device,
}

impl Hint {
    /// Each word of `keys` is drawn as a key, but for "or":
    /// `Hint::new("↑ ← ↓ → or W A S D", "steer")`. Name the keys of a US keyboard. The player
    /// sees those that are in the same places on theirs.
    pub const fn new(keys: &'static str, action: &'static str) -> Self {
        Self { keys, action, device: Device::Keyboard }
    }

    /// The same hint, shown while the player uses `device` and not the keyboard:
    /// `Hint::new("Swipe", "steer").on(Device::Touch)`.
    #[must_use]
    pub const fn on(self, device: Device) -> Self {
        Self { device, ..self }
    }

    fn width(self) -> f32 {
        let keys: f32 = self.keys.split_whitespace().map(advance).sum();
        keys + WORD_GAP + theme::text_width(self.action, theme::SMALL_TEXT)
    }

    fn draw(self, scene: &mut Scene, mut x: f32, y: f32) {
        for word in self.keys.split_whitespace() {
            if word == "or" {
                scene.text(word, (x + WORD_GAP, y - 1.0), theme::SMALL_TEXT, theme::FAINT);
            } else {
                let is_a_sign = self.device == Device::Keyboard && word.len() == 1;
                let key = is_a_sign.then(|| Key::labelled(word)).flatten();
                let label = key.map(|key| scene.key_label(key));
                theme::key_cap(scene, label.as_deref().unwrap_or(word), x, y);
            }
            x += advance(word);
        }
        scene.text(self.action, (x + WORD_GAP, y - 1.0), theme::SMALL_TEXT, theme::MUTED);
    }
}

/// The hints for `device`. A gamepad presses keys, so with none of its own it gets the keyboard's.
pub(crate) fn of(hints: &[Hint], device: Device) -> Vec<Hint> {
    let own = Vec::from_iter(hints.iter().copied().filter(|hint| hint.device == device));
    if own.is_empty() && device == Device::Gamepad { of(hints, Device::Keyboard) } else { own }
}

fn advance(word: &str) -> f32 {
    CAP_GAP
        + match word {
            "or" => theme::text_width(word, theme::SMALL_TEXT).round() + 2.0 * WORD_GAP,
            _ => theme::key_cap_width(word),
        }
}

fn row_width(row: &[Hint]) -> f32 {
    row.iter().map(|hint| hint.width() + HINT_GAP).sum::<f32>() - HINT_GAP
}

fn rows(mut hints: &[Hint], width: f32) -> impl Iterator<Item = &[Hint]> {
    std::iter::from_fn(move || {
        let fitting = (2..=hints.len()).take_while(|&end| row_width(&hints[..end]) <= width);
        hints.split_off(..fitting.last().unwrap_or(1))
    })
}

/// How tall the hints are once wrapped to `width`.
pub(crate) fn height(hints: &[Hint], width: f32) -> f32 {
    rows(hints, width).count() as f32 * ROW_HEIGHT
}

/// Draws the hints in centred rows from the top of `rect`.
pub(crate) fn draw(scene: &mut Scene, hints: &[Hint], rect: Rect) {
    // The narrowest wrap that takes no more rows leaves no hint alone in the last.
    let count = rows(hints, rect.width).count();
    let mut widths = (5..10_u8).map(|tenths| rect.width * f32::from(tenths) / 10.0);
    let width = widths.find(|&width| rows(hints, width).count() == count).unwrap_or(rect.width);
    for (index, row) in rows(hints, width).enumerate() {
        let mut x = rect.centre().x - row_width(row) / 2.0;
        for hint in row {
            hint.draw(scene, x.round(), rect.y + (index as f32 + 0.5) * ROW_HEIGHT);
            x += hint.width() + HINT_GAP;
        }
    }
}
