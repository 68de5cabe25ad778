//! Where the shell's parts go in a window.

use crate::ranking::{self, TableSize};
use crate::{Point, Rect, Transform};

pub const MARGIN: f32 = 12.0;
const TOP_BAR_HEIGHT: f32 = 40.0;

/// A narrower area is taken for an upright phone, where touch controls need the bottom.
const PHONE_WIDTH: f32 = 520.0;
/// A lower window is taken for a small phone on its side, which has little height to spare.
const LOW_HEIGHT: f32 = 380.0;

/// The window at which one unit is one logical pixel.
const NATURAL_SIZE: Point = Point::new(1280.0, 800.0);

/// The shell's parts, in units that grow a little with the window. Draw them under `zoom`.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// From units to the scene's logical pixels. Its `undo` brings the pointer here.
    pub zoom: Transform,
    pub window: Rect,
    pub top_bar: Rect,
    /// Holds the tray and the help.
    pub bottom_bar: Rect,
    /// Kept free for the screen's own controls, such as a timeline.
    pub tray: Rect,
    pub help: Rect,
    pub ranking: Option<Rect>,
    /// What is left for the game.
    pub area: Rect,
}

impl Layout {
    /// For what is drawn over everything, and needs only the zoom and the window.
    pub fn of(size: Point) -> Self {
        Self::new(size, true, 0.0, 0.0, None)
    }

    pub fn new(
        size: Point,
        has_top_bar: bool,
        tray_height: f32,
        help_height: f32,
        ranking: Option<TableSize>,
    ) -> Self {
        // Rounding to eighths keeps most edges on whole pixels, and limits the sizes of text.
        let relative = (size.x * size.y / (NATURAL_SIZE.x * NATURAL_SIZE.y)).powf(0.3);
        let scale = ((relative * 8.0).round() / 8.0).clamp(0.875, 3.0);
        let window = Rect::new(0.0, 0.0, size.x / scale, size.y / scale);
        let inner_width = (window.width - 2.0 * MARGIN).max(0.0);

        let top_bar = Rect { height: if has_top_bar { TOP_BAR_HEIGHT } else { 0.0 }, ..window };
        let height = tray_height + help_height;
        let bottom_bar = Rect { y: window.height - height, height, ..window };
        let tray = Rect::new(MARGIN, bottom_bar.y, inner_width, tray_height);
        let help = Rect { y: tray.bottom(), height: help_height, ..tray };

        let height = (bottom_bar.y - top_bar.bottom()).max(0.0);
        let mut area = Rect { y: top_bar.bottom(), height, ..window }.inset(MARGIN);
        let ranking = ranking.map(|table| split_ranking(&mut area, table));
        let zoom = Transform::IDENTITY.scaled(scale);
        Self { zoom, window, top_bar, bottom_bar, tray, help, ranking, area }
    }

    pub fn is_low(&self) -> bool {
        self.window.height < LOW_HEIGHT
    }

    /// The game's area and the ranking's place together.
    pub fn between_bars(&self) -> Rect {
        let y = self.top_bar.bottom();
        Rect { y, height: self.bottom_bar.y - y, ..self.window }.inset(MARGIN)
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
fn split_ranking(area: &mut Rect, table: TableSize) -> Rect {
    let whole = *area;
    if whole.width >= whole.height * 1.1 {
        let width = ranking::COLUMN_WIDTH;
        area.width = (whole.width - width - MARGIN).max(0.0);
        return Rect { x: whole.right() - width, width, ..whole };
    }
    let is_phone = whole.width < PHONE_WIDTH;
    let height = table.height(whole.width, if is_phone { 2 } else { 6 });
    area.height = (whole.height - height - MARGIN).max(0.0);
    if is_phone {
        area.y += height + MARGIN;
    }
    Rect { y: if is_phone { whole.y } else { whole.bottom() - height }, height, ..whole }
}
