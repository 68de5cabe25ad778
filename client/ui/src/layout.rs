//! Where the shell's parts go in a window.

use crate::{Hint, Point, Rect, Transform, hints, ranking};

pub const MARGIN: f32 = 12.0;
const TOP_BAR_HEIGHT: f32 = 40.0;
const HINTS_PADDING: f32 = 5.0;

/// An area narrower than this is an upright phone's, whose foot is for the thumbs.
const PHONE_WIDTH: f32 = 520.0;

/// The window at which one unit is one logical pixel.
const NATURAL_SIZE: Point = Point::new(1280.0, 800.0);

/// The shell's parts, in units that grow a little with the window. Draw them under `zoom`.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// From units to the scene's logical pixels. Its `undo` brings the pointer here.
    pub zoom: Transform,
    pub window: Rect,
    pub top_bar: Rect,
    /// Holds the tray and the hints.
    pub bottom_bar: Rect,
    /// Kept free for the screen's own controls, such as a timeline.
    pub tray: Rect,
    pub hints: Rect,
    pub ranking: Option<Rect>,
    /// What is left for the game.
    pub area: Rect,
}

impl Layout {
    /// For what is drawn over everything, and needs only the zoom and the window.
    pub fn of(size: Point) -> Self {
        Self::new(size, true, &[], 0.0, false)
    }

    pub fn new(
        size: Point,
        has_top_bar: bool,
        hints: &[Hint],
        tray_height: f32,
        ranked: bool,
    ) -> Self {
        // Eighths keep most edges on whole pixels, and the sizes of text few.
        let relative = (size.x * size.y / (NATURAL_SIZE.x * NATURAL_SIZE.y)).powf(0.3);
        let scale = ((relative * 8.0).round() / 8.0).clamp(0.875, 3.0);
        let window = Rect::new(0.0, 0.0, size.x / scale, size.y / scale);
        let inner_width = (window.width - 2.0 * MARGIN).max(0.0);

        let top_bar = Rect { height: if has_top_bar { TOP_BAR_HEIGHT } else { 0.0 }, ..window };
        let hints_height = hints::height(hints, inner_width);
        let height = tray_height + hints_height;
        let height = if height > 0.0 { height + 2.0 * HINTS_PADDING } else { 0.0 };
        let bottom_bar = Rect { y: window.height - height, height, ..window };
        let tray = Rect::new(MARGIN, bottom_bar.y, inner_width, tray_height);
        let hints = Rect { y: tray.bottom() + HINTS_PADDING, height: hints_height, ..tray };

        let height = (bottom_bar.y - top_bar.bottom()).max(0.0);
        let mut area = Rect { y: top_bar.bottom(), height, ..window }.inset(MARGIN);
        let ranking = ranked.then(|| split_ranking(&mut area));
        let zoom = Transform::IDENTITY.scaled(scale);
        Self { zoom, window, top_bar, bottom_bar, tray, hints, ranking, area }
    }

    /// The game's area in the scene's logical pixels.
    pub fn area_px(&self) -> Rect {
        self.to_px(self.area)
    }

    pub fn to_px(self, rect: Rect) -> Rect {
        Rect::around(self.zoom.apply(rect.centre()), rect.size() * self.zoom.scale())
    }
}

/// Takes the ranking's place from the side of a wide area, or from an end of a tall one.
fn split_ranking(area: &mut Rect) -> Rect {
    let whole = *area;
    if whole.width >= whole.height * 1.1 {
        let width = (whole.width * 0.2).clamp(ranking::MIN_COLUMN_WIDTH, 240.0).round();
        area.width = (whole.width - width - MARGIN).max(0.0);
        Rect { x: whole.right() - width, width, ..whole }
    } else if whole.width < PHONE_WIDTH {
        let height = ranking::height(2.0);
        (area.y, area.height) =
            (whole.y + height + MARGIN, (whole.height - height - MARGIN).max(0.0));
        Rect { height, ..whole }
    } else {
        let height = ranking::height((whole.height * 0.22 / ranking::ROW_HEIGHT).clamp(2.0, 8.0));
        area.height = (whole.height - height - MARGIN).max(0.0);
        Rect { y: whole.bottom() - height, height, ..whole }
    }
}
