//! The whole world, small, in a corner.

use tickwire_sim::Seat;
use tickwire_ui::{Colour, Point, Rect, Scene, Shot, Transform};

use crate::ships::hud::{self, Hud};
use crate::ships::palette;

const WIDTH: f32 = 160.0;
const PADDING: f32 = 5.0;

/// A player on the map.
#[derive(Clone, Copy)]
pub struct Mark {
    pub seat: Seat,
    pub at: Point,
    pub radians: f32,
    pub colour: Colour,
}

/// `chart` draws the ground, in the world's units. Returns where the map went.
pub fn draw(
    scene: &mut Scene,
    hud: Hud,
    (bounds, shot): (Rect, &Shot),
    marks: &[Mark],
    chart: impl FnOnce(&mut Scene),
) -> Rect {
    let (area, tallness) = (hud.area, bounds.height / bounds.width);
    let width = WIDTH.min(area.width * 0.3).min(area.height * 0.3 / tallness).max(24.0);
    let height = (width - 2.0 * PADDING) * tallness + 2.0 * PADDING;
    let card = Rect::new(area.right() - width, hud.corner_y(height), width, height);
    hud::panel(scene, card, palette::EDGE);
    let to_map = Transform::fit(bounds.size(), card.inset(PADDING));
    scene.transformed(to_map, |scene| {
        chart(scene);
        let (x, y) = (shot.visible.x.max(0.0), shot.visible.y.max(0.0));
        let width = (shot.visible.right().min(bounds.right()) - x).max(0.0);
        let height = (shot.visible.bottom().min(bounds.bottom()) - y).max(0.0);
        let seen = Rect::new(x, y, width, height);
        scene.outline(seen, 0.0, 1.0 / to_map.scale(), Colour::WHITE.faded(0.45));
    });
    let dot = if marks.len() > 64 { 1.4 } else { 2.4 };
    marks.iter().for_each(|mark| scene.circle(to_map.apply(mark.at), dot, mark.colour));
    if let Some(mark) = marks.iter().find(|mark| shot.followed == Some(mark.seat)) {
        let place = Transform::at(to_map.apply(mark.at)).rotated(mark.radians);
        for (size, colour) in [(1.5, palette::INK), (1.0, Colour::WHITE)] {
            let corners = [(6, 0), (-4, 4), (-2, 0), (-4, -4)];
            scene.polygon(corners.map(|corner| place.scaled(size).apply(corner)), colour);
        }
    }
    card
}
