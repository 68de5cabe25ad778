//! Players' names, and keeping them from being written over each other.

use tickwire_ui::{Colour, Point, Rect, Scene, theme};

use crate::ships::palette::INK;

/// A name has faded out once it overlaps another by this share of its height.
const FADE_SHARE: f32 = 0.35;
const NAME_TEXT: f32 = 12.0;
const MAX_NAME_WIDTH: f32 = 130.0;

/// A player's name on a plate, which keeps it legible over anything.
pub struct Plate {
    rect: Rect,
    name: String,
    is_own: bool,
}

impl Plate {
    /// Its middle is at `y`, above the origin.
    pub fn new(name: &str, is_away: bool, is_own: bool, y: f32) -> Self {
        let name = if is_away { format!("{name} (away)") } else { name.to_owned() };
        let measure = if is_own { theme::bold_width } else { theme::text_width };
        let width = measure(&name, NAME_TEXT).min(MAX_NAME_WIDTH) + 12.0;
        Self { rect: Rect::around((0.0, y), (width, 17.0)), name, is_own }
    }

    /// Where it is in the window, when it is drawn about `at` and scaled.
    pub fn in_px(&self, at: Point, scale: f32) -> Rect {
        Rect::around(at + self.rect.centre() * scale, self.rect.size() * scale)
    }

    pub fn draw(&self, scene: &mut Scene, colour: Colour) {
        let ink = colour.mix(Colour::WHITE, if self.is_own { 1.0 } else { 0.55 });
        scene.rounded_rect(self.rect, self.rect.height, INK.faded(0.5));
        let text = scene.text(&self.name, self.rect.centre(), NAME_TEXT, ink);
        text.centred().max_width(MAX_NAME_WIDTH).bold = self.is_own;
    }
}

/// The names of one frame so far, most important first, each with its opacity.
#[derive(Default)]
pub struct Labels(Vec<(Rect, f32)>);

impl Labels {
    /// How much of `opacity` a name in `rect` keeps. It changes smoothly as the names move.
    pub fn claim(&mut self, rect: Rect, opacity: f32) -> f32 {
        let kept = self.0.iter().fold(opacity, |kept, &(other, strength)| {
            let across = rect.right().min(other.right()) - rect.x.max(other.x);
            let down = rect.bottom().min(other.bottom()) - rect.y.max(other.y);
            let depth = (across.min(down) / (rect.height * FADE_SHARE)).clamp(0.0, 1.0);
            kept * (1.0 - depth * strength)
        });
        self.0.extend((kept > 0.0).then_some((rect, kept)));
        kept
    }
}
