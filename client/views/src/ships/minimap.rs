//! The whole world, small, in a corner.

use tickwire_ui::{Colour, Rect, Scene, Transform};

use super::theme::{Setting, Theme};
use super::{
    fleet::Fleet,
    hud::{self, Hud},
    palette,
};

const SIDE: f32 = 160.0;

pub fn draw(scene: &mut Scene, hud: Hud, theme: &impl Theme, setting: &Setting, fleet: &Fleet) {
    let Setting { bounds, shot, .. } = *setting;
    let area = hud.area;
    let side = SIDE.min(area.width * 0.3).min(area.height * 0.3).max(24.0);
    let card = Rect::new(area.right() - side, hud.corner_y(side), side, side);
    hud::panel(scene, card, palette::EDGE);
    let to_map = Transform::fit(bounds.size(), card.inset(5.0));
    scene.transformed(to_map, |scene| {
        theme.draw_chart(scene, bounds);
        let (x, y) = (shot.visible.x.max(0.0), shot.visible.y.max(0.0));
        let width = (shot.visible.right().min(bounds.right()) - x).max(0.0);
        let height = (shot.visible.bottom().min(bounds.bottom()) - y).max(0.0);
        let seen = Rect::new(x, y, width, height);
        scene.outline(seen, 0.0, 1.0 / to_map.scale(), Colour::WHITE.faded(0.45));
    });
    let afloat = || fleet.figures().filter(|figure| figure.is_afloat());
    let dot = if afloat().count() > 64 { 1.4 } else { 2.4 };
    afloat().for_each(|figure| scene.circle(to_map.apply(figure.at), dot, figure.colour()));
    if let Some(figure) = afloat().find(|figure| shot.followed == Some(figure.seat)) {
        let place = Transform::at(to_map.apply(figure.at)).rotated(figure.radians);
        for (size, colour) in [(1.5, palette::INK), (1.0, Colour::WHITE)] {
            let corners = [(6, 0), (-4, 4), (-2, 0), (-4, -4)];
            scene.polygon(corners.map(|corner| place.scaled(size).apply(corner)), colour);
        }
    }
}
