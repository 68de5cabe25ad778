//! The floor and its walls, and the map of a field that is too large for the window.

use tickwire_games::snake::Field;
use tickwire_ui::{Colour, Point, Rect, Scene, Transform};

use super::{camera::Shot, centre, figure::Figure, palette};

const WALL_PX: f32 = 4.0;
/// Between the outermost cells and the wall, so that a head beside it does not overlap it.
const SKIRT_PX: f32 = 2.0;
const MAP_SIDE_PX: f32 = 150.0;
const MAP_PADDING_PX: f32 = 6.0;

/// Draws in cells.
pub fn draw(scene: &mut Scene, field: &Field, shot: &Shot) {
    let whole = Rect::new(0.0, 0.0, field.width().into(), field.height().into());
    let walls = whole.inset(-shot.cells(WALL_PX + SKIRT_PX));
    let corner = shot.cells(WALL_PX * 2.5);
    scene.rounded_rect(walls, corner, palette::FLOOR);

    let (shown, line) = (overlap(whole, shot.visible), shot.cells(1.0));
    for x in (1..field.width()).map(f32::from).filter(|x| (shown.x..shown.right()).contains(x)) {
        scene.rect(Rect { x: x - line / 2.0, width: line, ..shown }, palette::GRID);
    }
    for y in (1..field.height()).map(f32::from).filter(|y| (shown.y..shown.bottom()).contains(y)) {
        scene.rect(Rect { y: y - line / 2.0, height: line, ..shown }, palette::GRID);
    }
    scene.outline(walls, corner, shot.cells(WALL_PX), palette::WALL);
}

pub fn map_side_px(area: Rect) -> f32 {
    MAP_SIDE_PX.min(area.width.min(area.height) * 0.3).max(1.0)
}

/// Draws in pixels, at the bottom left of the free area: the apples, the heads, and what is shown.
pub fn draw_map(scene: &mut Scene, field: &Field, figures: &[Figure], shot: &Shot) {
    let size = Point::from((field.width(), field.height()));
    let scale = map_side_px(shot.area) / size.x.max(size.y);
    let inner = shot.area.inset(MAP_PADDING_PX);
    let to_map = Transform::at((inner.x, inner.bottom() - size.y * scale)).scaled(scale);
    let on_map = |cells: Rect| Rect::around(to_map.apply(cells.centre()), cells.size() * scale);

    let whole = Rect::new(0.0, 0.0, size.x, size.y);
    let panel = on_map(whole).inset(-MAP_PADDING_PX);
    scene.rounded_rect(panel, MAP_PADDING_PX, palette::INK.faded(0.8));
    scene.outline(panel, MAP_PADDING_PX, 1.0, palette::WALL);
    let shown = on_map(overlap(whole, shot.cells_in(shot.area)));
    scene.rounded_rect(shown, 2.0, Colour::WHITE.faded(0.12));
    for &apple in field.apples() {
        scene.circle(to_map.apply(centre(apple)), 1.5, palette::APPLE);
    }
    for figure in figures {
        let head = to_map.apply(figure.spine.head());
        if figure.is_own {
            scene.circle(head, 4.0, Colour::WHITE);
        }
        scene.circle(head, 2.4, palette::of_skin(figure.snake));
    }
}

fn overlap(first: Rect, second: Rect) -> Rect {
    let (x, y) = (first.x.max(second.x), first.y.max(second.y));
    let (right, bottom) = (first.right().min(second.right()), first.bottom().min(second.bottom()));
    Rect::new(x, y, (right - x).max(0.0), (bottom - y).max(0.0))
}
