//! Which part of the field is on screen, and how large.

use std::cmp::Reverse;

use tickwire_games::snake::Field;
use tickwire_sim::Seat;
use tickwire_ui::{Point, Rect, Transform};

use super::figure::Figure;

/// If the whole field would need smaller cells than this, the camera follows one snake.
const MIN_CELL_PX: f32 = 6.5;
const FOLLOWING_CELL_PX: f32 = 18.0;
/// Keeps a tiny field from filling the window with one head.
const MAX_CELL_PX: f32 = 96.0;
/// Room round the field for its wall, and for the tags of snakes on the top row.
const BORDER_PX: f32 = 14.0;
/// A snake's glow and the rounding of a stretch of its body reach this far past a cell.
const OVERHANG_CELLS: f32 = 2.5;
/// The camera closes about two thirds of the way to its mark in this time.
const LAG_S: f32 = 0.2;
/// A spectator stays with a snake until another is this much longer, so near ties do not pull
/// the camera to and fro.
const LOYALTY_CELLS: u32 = 5;

#[derive(Debug, Default)]
pub struct Camera {
    followed: Option<Seat>,
    centre: Option<Point>,
}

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

impl Camera {
    pub fn follow(
        &mut self,
        field: &Field,
        figures: &[Figure],
        area: Rect,
        window: Rect,
        elapsed_s: f32,
    ) -> Shot {
        let (size, room) = (Point::from((field.width(), field.height())), area.inset(BORDER_PX));
        let fitting_px = (room.width / size.x).min(room.height / size.y).min(MAX_CELL_PX);
        let shows_whole_field = fitting_px >= MIN_CELL_PX;
        let cell_px = if shows_whole_field { fitting_px } else { FOLLOWING_CELL_PX };

        let mark = self.mark(figures).unwrap_or(size / 2.0);
        let reach = room.size() / cell_px / 2.0;
        let within_walls = |point: Point| {
            let axis = |at: f32, reach: f32, side: f32| {
                let reach = reach.min(side / 2.0);
                at.max(reach).min(side - reach)
            };
            Point::new(axis(point.x, reach.x, size.x), axis(point.y, reach.y, size.y))
        };
        let mark = within_walls(mark);
        // Panning to a mark that is off screen would be a blur, so the camera cuts to it.
        let from = self.centre.filter(|&centre| Rect::around(centre, reach * 2.0).contains(mark));
        let centre = within_walls(from.unwrap_or(mark).mix(mark, 1.0 - (-elapsed_s / LAG_S).exp()));
        self.centre = Some(centre);

        let to_screen = Transform::at(area.centre()).scaled(cell_px).moved(-centre);
        let shot = Shot { to_screen, cell_px, visible: window, area, shows_whole_field };
        Shot { visible: shot.cells_in(window).inset(-OVERHANG_CELLS), ..shot }
    }

    /// The player's own head, or else about the longest snake's.
    fn mark(&mut self, figures: &[Figure]) -> Option<Point> {
        let figure = figures.iter().min_by_key(|figure| {
            let loyalty = u32::from(self.followed == Some(figure.snake.seat())) * LOYALTY_CELLS;
            Reverse((figure.is_own, figure.snake.length() + loyalty))
        })?;
        self.followed = Some(figure.snake.seat());
        Some(figure.spine.head())
    }
}
