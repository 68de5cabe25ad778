//! The panels over the battle: the selection with its buttons, and one line of advice.

use tickwire_games::legion::{Kind, Legion};
use tickwire_ui::{Colour, Frame, Point, Rect, Scene, Transform, theme};

use super::{camera::Camera, figures, overlaps};
use crate::advice_line;

const BAR: Point = Point::new(252.0, 84.0);
const GAP: f32 = 6.0;
const LINE_HEIGHT: f32 = 28.0;
/// Beside the bar, a narrower line would be too small to read.
const MIN_LINE_WIDTH: f32 = 270.0;

/// What a button of the bar does.
#[derive(Clone, Copy)]
pub enum Tool {
    All,
    Deselect,
    Halt,
}

const TOOLS: [(Tool, &str); 3] =
    [(Tool::All, "all"), (Tool::Deselect, "none"), (Tool::Halt, "halt")];

/// Where the panels are, in the scene's pixels.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The map, in cells.
    pub world: Rect,
    /// `None` for a spectator who sees the whole map.
    pub minimap: Option<Rect>,
    pub to_minimap: Transform,
    /// Only a player sees it.
    pub bar: Rect,
    area: Rect,
}

impl Layout {
    pub fn new(frame: &Frame<Legion>, world: Rect, camera: &Camera) -> Self {
        let area = frame.area;
        let side = (area.width.min(area.height) * 0.3).clamp(24.0, 200.0).round();
        let size =
            world.size() * ((side - 2.0 * GAP) / world.width.max(world.height)) + [2.0 * GAP; 2];
        let corner = Rect::new(area.x, area.bottom() - size.y, size.x, size.y);
        let is_covered = frame.banner.is_some_and(|banner| overlaps(banner, corner));
        let minimap = if is_covered { Rect { y: area.y, ..corner } } else { corner };
        let fit = ((area.width - size.x - GAP) / BAR.x).min(area.height * 0.36 / BAR.y);
        let size = BAR * fit.clamp(0.1, 1.0);
        let bar = Rect::new(minimap.right() + GAP, area.bottom() - size.y, size.x, size.y);
        let to_minimap = Transform::fit(world.size(), minimap.inset(GAP));
        let minimap = (frame.sight.seat.is_some() || !camera.shows_all()).then_some(minimap);
        Self { world, minimap, to_minimap, bar, area }
    }

    pub fn is_on_minimap(&self, at: Point) -> bool {
        self.minimap.is_some_and(|minimap| minimap.contains(at))
    }

    /// Each button with the part of the bar that presses it, which is its whole column.
    pub fn tools(&self) -> impl Iterator<Item = (Tool, Rect)> + use<> {
        let (bar, width) = (self.bar, self.bar.width / TOOLS.len() as f32);
        let column = move |index: u8| Rect { x: bar.x + f32::from(index) * width, width, ..bar };
        TOOLS.into_iter().zip(0..).map(move |((tool, _), index)| (tool, column(index)))
    }

    /// Draws how many of each kind are selected, over the buttons.
    pub fn draw_bar(&self, scene: &mut Scene, counts: [u32; 3], colour: Colour) {
        theme::panel(scene, self.bar);
        let width = (BAR.x - GAP) / TOOLS.len() as f32;
        scene.transformed(Transform::fit(BAR, self.bar), |scene| {
            for (index, (kind, (_, label))) in Kind::ALL.into_iter().zip(TOOLS).enumerate() {
                let (x, count) = (GAP + index as f32 * width, counts[index]);
                let (colour, ink) =
                    if count > 0 { (colour, theme::TEXT) } else { (theme::FAINT, theme::FAINT) };
                let icon = Transform::at((x + 14.0, 22.0)).scaled(18.0).rotated(-0.9);
                scene.transformed(icon, |scene| figures::figure(scene, kind, colour, 0.0));
                scene.text(count, (x + 31.0, 15.0), 13.0, ink).bold();
                scene.text(
                    ["spears", "archers", "riders"][index],
                    (x + 31.0, 29.0),
                    11.0,
                    theme::MUTED,
                );
                theme::button(scene, Rect::new(x, 42.0, width - GAP, 36.0), label, false);
            }
        });
    }

    /// Where a line of `words` goes: beside the panels, or else above them.
    pub fn line(&self, words: &str) -> Rect {
        let Self { area, bar, minimap, .. } = *self;
        let (x, bottom) = match area.right() - bar.right() >= MIN_LINE_WIDTH {
            true => (bar.right() + GAP, area.bottom()),
            false => (area.x, minimap.unwrap_or(bar).y.min(bar.y) - GAP),
        };
        let width = advice_line::width(words).min(area.right() - x);
        Rect::new(x, bottom - LINE_HEIGHT, width, LINE_HEIGHT)
    }
}
