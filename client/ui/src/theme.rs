//! The look that every part of the shell shares. Lengths are in the layout's units.

use crate::{Colour, Rect, Scene};

pub const BACKGROUND: Colour = Colour::hex(0x0b0f17);
/// Translucent, because a game with a camera runs on underneath.
pub const PANEL: Colour = Colour::hex(0x151b28).faded(0.94);
pub const EDGE: Colour = Colour::WHITE.faded(0.08);
pub const TEXT: Colour = Colour::hex(0xe9edf5);
pub const MUTED: Colour = Colour::hex(0x939db3);
pub const FAINT: Colour = Colour::hex(0x5f6980);
pub const ACCENT: Colour = Colour::hex(0x5ad9a4);
pub const WARNING: Colour = Colour::hex(0xf5c451);
pub const DANGER: Colour = Colour::hex(0xf7768e);

pub const SMALL_TEXT: f32 = 12.0;
pub const BODY_TEXT: f32 = 14.0;
pub const CORNER: f32 = 10.0;
pub const KEY_CAP_HEIGHT: f32 = 22.0;

const KEY_CAP_TEXT: f32 = 11.0;

pub fn panel(scene: &mut Scene, rect: Rect) {
    scene.rounded_rect(rect, CORNER, PANEL);
    scene.outline(rect, CORNER, 1.0, EDGE);
}

/// A panel that floats over the game.
pub fn card(scene: &mut Scene, rect: Rect) {
    for spread in [2.0, 5.0, 9.0] {
        let shadow = Rect { y: rect.y + 2.0, ..rect }.inset(-spread);
        scene.rounded_rect(shadow, CORNER + spread, Colour::BLACK.faded(0.07));
    }
    scene.rounded_rect(rect, CORNER, Colour::hex(0x181f2e));
    scene.outline(rect, CORNER, 1.0, Colour::WHITE.faded(0.13));
}

pub fn key_cap_width(label: &str) -> f32 {
    (text_width(label, KEY_CAP_TEXT) + 12.0).max(KEY_CAP_HEIGHT).round()
}

/// Draws a key whose left edge is at `x` and whose middle is at `y`.
pub fn key_cap(scene: &mut Scene, label: &str, x: f32, y: f32) {
    let cap = Rect::new(x, y - KEY_CAP_HEIGHT / 2.0, key_cap_width(label), KEY_CAP_HEIGHT);
    let face = Rect { height: cap.height - 2.0, ..cap };
    scene.rounded_rect(cap, 5.0, Colour::hex(0x1c2333));
    scene.rounded_rect(face, 5.0, Colour::hex(0x313b52));
    scene.text(label, face.centre(), KEY_CAP_TEXT, TEXT).centred();
}

/// About how wide some text is in a wide sans-serif font, since only a host can measure it.
pub fn text_width(text: &str, size: f32) -> f32 {
    let ems = |character: char| match character {
        'i' | 'j' | 'l' | 'I' | 'J' | '\'' => 0.29,
        ' ' | '.' | ',' | ':' | ';' | '/' | '·' => 0.33,
        'f' | 'r' | 't' | '-' | '(' | ')' | '[' | ']' | '!' => 0.4,
        'c' | 's' | 'z' | '?' => 0.54,
        'm' | 'M' | 'W' | '%' | '@' | '…' => 0.98,
        'w' | '+' | '=' | '<' | '>' => 0.83,
        'A'..='Z' => 0.72,
        '\0'..='\u{36f}' => 0.635,
        '\u{370}'..='\u{2e7f}' => 0.8,
        _ => 1.05,
    };
    text.chars().map(ems).sum::<f32>() * size
}

pub fn bold_width(text: &str, size: f32) -> f32 {
    text_width(text, size) * 1.15
}

/// Breaks text between words into lines of about `width`. The last line takes whatever is left.
pub fn wrap(text: &str, size: f32, width: f32, max_lines: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut used = 0.0;
    for word in text.split_whitespace() {
        let (needed, is_last) = (text_width(word, size), lines.len() >= max_lines);
        used += text_width(" ", size) + needed;
        match lines.last_mut() {
            Some(line) if is_last || used <= width => line.extend([" ", word]),
            _ => {
                lines.push(word.to_owned());
                used = needed;
            }
        }
    }
    lines
}
