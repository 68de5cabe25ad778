//! Keeps names from being written over each other.

use tickwire_ui::Rect;

/// A name has faded out once it overlaps another by this share of its height.
const FADE_SHARE: f32 = 0.35;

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
