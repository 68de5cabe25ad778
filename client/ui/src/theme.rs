//! The shell's look, for a view whose own panels and controls should match it.

use crate::{Colour, Finger, Point, Rect, Scene, device::STICK_REACH_PX};

/// Behind everything.
pub const BACKGROUND: Colour = Colour::hex(0x0b0f17);
/// A panel's face. It is translucent, because a game with a camera runs on underneath.
pub const PANEL: Colour = Colour::hex(0x151b28).faded(0.94);
/// A panel's edge.
pub const EDGE: Colour = Colour::WHITE.faded(0.08);
/// Most words.
pub const TEXT: Colour = Colour::hex(0xe9edf5);
/// Labels and help.
pub const MUTED: Colour = Colour::hex(0x939db3);
/// What is absent or out of use.
pub const FAINT: Colour = Colour::hex(0x5f6980);
/// What is chosen, or going well.
pub const ACCENT: Colour = Colour::hex(0x5ad9a4);
/// What needs attention.
pub const WARNING: Colour = Colour::hex(0xf5c451);
/// What has failed.
pub const DANGER: Colour = Colour::hex(0xf7768e);

/// The diameter of a [`stick`], in the scene's pixels.
pub const STICK_PX: f32 = 2.0 * STICK_REACH_PX;

pub(crate) const SMALL_TEXT: f32 = 12.0;
pub(crate) const BODY_TEXT: f32 = 14.0;
pub(crate) const CORNER: f32 = 10.0;

const KEY_CAP_HEIGHT: f32 = 22.0;
const KEY_CAP_TEXT: f32 = 11.0;
const KNOB_PX: f32 = 22.0;
/// Part of the text, since only the host knows where text ends.
const CARET: &str = "▏";

/// Draws a button with round ends, which is a disc if `rect` is square. The game shows through it.
pub fn button(scene: &mut Scene, rect: Rect, label: &str, pressed: bool) {
    dish(scene, rect, pressed);
    scene.text(label, rect.centre(), BODY_TEXT, TEXT).centred().max_width(rect.width - 4.0);
}

/// Draws a stick under the `finger` that leans it, or else at `rest`, in the scene's own pixels.
pub fn stick(scene: &mut Scene, rest: Point, finger: Option<Finger>) {
    let (centre, lean) = finger.map_or((rest, Point::ZERO), |it| (it.from, it.lean()));
    dish(scene, Rect::around(centre, [STICK_PX; 2]), finger.is_some());
    let knob = TEXT.faded(if finger.is_some() { 0.75 } else { 0.35 });
    scene.circle(centre + lean * STICK_REACH_PX, KNOB_PX, knob);
}

fn dish(scene: &mut Scene, rect: Rect, pressed: bool) {
    let ink = if pressed { ACCENT } else { TEXT };
    scene.rounded_rect(rect, rect.height, BACKGROUND.mix(ink, 0.2).faded(0.5));
    scene.outline(rect, rect.height, 1.5, ink.faded(if pressed { 0.8 } else { 0.3 }));
}

/// Draws the ground for a group of figures or controls.
pub fn panel(scene: &mut Scene, rect: Rect) {
    scene.reserve(rect);
    scene.rounded_rect(rect, CORNER, PANEL);
    scene.outline(rect, CORNER, 1.0, EDGE);
}

/// A panel that floats over the game.
pub(crate) fn card(scene: &mut Scene, rect: Rect) {
    for spread in [2.0, 5.0, 9.0] {
        let shadow = Rect { y: rect.y + 2.0, ..rect }.inset(-spread);
        scene.rounded_rect(shadow, CORNER + spread, Colour::BLACK.faded(0.07));
    }
    scene.rounded_rect(rect, CORNER, Colour::hex(0x181f2e));
    scene.outline(rect, CORNER, 1.0, Colour::WHITE.faded(0.13));
}

/// Shows the end of a text that is too long, since that is where the typing goes.
pub(crate) fn field(
    scene: &mut Scene,
    rect: Rect,
    text: &str,
    prompt: &str,
    focused: bool,
    kept_free: f32,
) {
    scene.rounded_rect(rect, 5.0, BACKGROUND.faded(0.75));
    let (at, room) = (Point::new(rect.x + 10.0, rect.centre().y), rect.width - 10.0 - kept_free);
    if text.is_empty() {
        scene.text(prompt, at + (4.0, 0.0), BODY_TEXT, FAINT).max_width(room);
    }
    let tails = text.char_indices().rev().map(|(start, _)| &text[start..]);
    let fitting = tails.take_while(|tail| text_width(tail, BODY_TEXT) <= room - 26.0);
    let tail = fitting.last().unwrap_or_default();
    let cut = if tail.len() < text.len() { "…" } else { "" };
    let caret = if focused { CARET } else { "" };
    scene.text(format_args!("{cut}{tail}{caret}"), at, BODY_TEXT, TEXT).max_width(room);
}

pub(crate) fn key_cap_width(label: &str) -> f32 {
    (text_width(label, KEY_CAP_TEXT) + 12.0).max(KEY_CAP_HEIGHT).round()
}

/// Draws a key whose left edge is at `x` and whose middle is at `y`.
pub(crate) fn key_cap(scene: &mut Scene, label: &str, x: f32, y: f32) {
    let cap = Rect::new(x, y - KEY_CAP_HEIGHT / 2.0, key_cap_width(label), KEY_CAP_HEIGHT);
    let face = Rect { height: cap.height - 2.0, ..cap };
    scene.rounded_rect(cap, 5.0, Colour::hex(0x1c2333));
    scene.rounded_rect(face, 5.0, Colour::hex(0x313b52));
    scene.text(label, face.centre(), KEY_CAP_TEXT, TEXT).centred();
}

/// About how wide a line of text is. The font is the host's, so give the text a
/// [`max_width`](crate::Text::max_width) where it must not run over.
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

/// The same for bold text.
pub fn bold_width(text: &str, size: f32) -> f32 {
    text_width(text, size) * 1.15
}

/// Breaks text between words into lines of about `width`. The last line takes whatever is left.
pub(crate) fn wrap(text: &str, size: f32, width: f32, max_lines: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut used = 0.0;
    for word in text.split_whitespace().flat_map(|word| pieces(word, size, width)) {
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

/// A word that is wider than a line, as a sentence of Chinese is, has to be broken too.
fn pieces(mut word: &str, size: f32, width: f32) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut ends = word.char_indices().map(|(start, it)| start + it.len_utf8());
        let first = ends.next()?;
        let end = ends.take_while(|end| text_width(&word[..*end], size) <= width).last();
        let piece;
        (piece, word) = word.split_at(end.unwrap_or(first));
        Some(piece)
    })
}
