//! One line of advice on a panel, as Snake and Legion show it.

use tickwire_ui::{Colour, Rect, Scene, theme};

const TEXT: f32 = 14.0;

/// The width of a panel that shows `words` at their full size.
pub fn width(words: &str) -> f32 {
    theme::text_width(words, TEXT) + 28.0
}

/// Draws the panel. The words shrink if `rect` is too narrow for them.
pub fn draw(scene: &mut Scene, rect: Rect, words: &str, ink: Colour) {
    let size = ((rect.width - 16.0) / theme::text_width(words, 1.0)).min(TEXT).floor().max(1.0);
    theme::panel(scene, rect);
    scene.text(words, rect.centre(), size, ink).centred().max_width(rect.width - 8.0);
}
