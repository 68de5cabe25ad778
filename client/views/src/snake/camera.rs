//! Which part of the field is on screen, and how large.

use tickwire_games::snake::Field;
use tickwire_ui::{Camera, Point, Rect, Transform};

use super::{board, figure::Figure};

/// If the whole field would need smaller cells than this, the camera follows one snake.
const MIN_CELL_PX: f32 = 10.0;
const FOLLOWING_CELL_PX: f32 = 18.0;
/// Keeps a tiny field from filling the window with one head.
const MAX_CELL_PX: f32 = 96.0;
/// Room round the field for its wall, and for the tags of snakes on the top row.
const BORDER_PX: f32 = 14.0;
/// A snake's glow and the rounding of a stretch of its body reach this far past a cell.
const OVERHANG_CELLS: f32 = 2.5;

/// How one frame shows the field.
pub struct Shot {
    /// From cells to the scene's logical pixels.
    pub to_screen: Transform,
    pub cell_px: f32,
    /// The cells from which anything could show in the window.
    pub visible: Rect,
    /// The pixels that no panel covers.
    pub area: Rect,
    pub shows_whole_field: bool,
}

impl Shot {
    /// How many cells make this many pixels.
    pub fn cells(&self, pixels: f32) -> f32 {
        pixels / self.cell_px
    }

    /// The cells that show in a part of the scene.
    pub fn cells_in(&self, pixels: Rect) -> Rect {
        Rect::around(self.to_screen.undo(pixels.centre()), pixels.size() / self.cell_px)
    }
}

/// Shows the whole field if it fits, and otherwise leaves the choice to the shell's camera.
pub fn shoot(camera: Camera, field: &Field, figures: &[Figure], area: Rect, window: Rect) -> Shot {
    let (size, room) = (Point::from((field.width(), field.height())), area.inset(BORDER_PX));
    let fitting_px = (room.width / size.x).min(room.height / size.y).min(MAX_CELL_PX);
    let shows_whole_field = fitting_px >= MIN_CELL_PX;
    let to_screen = if shows_whole_field {
        Transform::at(area.centre()).scaled(fitting_px).moved(-size / 2.0)
    } else {
        let mut longest_first = Vec::from_iter(figures);
        crate::rank(&mut longest_first, |figure| -i64::from(figure.snake.length()));
        let heads = longest_first.iter().map(|figure| (figure.snake.seat(), figure.spine.head()));
        // The camera passes the bottom wall by the map's height, so that the map never hides a head.
        let below = (board::map_side_px(area) + BORDER_PX) / FOLLOWING_CELL_PX;
        camera
            .follow(Rect::new(0.0, 0.0, size.x, size.y + below), FOLLOWING_CELL_PX, heads)
            .to_screen
    };
    let shot =
        Shot { to_screen, cell_px: to_screen.scale(), visible: window, area, shows_whole_field };
    Shot { visible: shot.cells_in(window).inset(-OVERHANG_CELLS), ..shot }
}
