//! The title, which stands over the field while nobody plays.

use tickwire_ui::{Colour, Point, Rect, Scene, Transform, theme};

use super::palette;

/// The picture's own size. It is fitted into the window.
const SIZE: Point = Point::new(320.0, 220.0);
const MAX_SCALE: f32 = 1.6;
const SEGMENTS: u8 = 40;
const WIDTH: f32 = 22.0;

/// Draws in pixels.
pub fn draw(scene: &mut Scene, area: Rect, clock_s: f32) {
    let room = Rect::around(area.centre(), (area.width.min(SIZE.x * MAX_SCALE), area.height));
    scene.transformed(Transform::fit(SIZE, room), |scene| {
        scene.glow(SIZE / 2.0, 170.0, theme::ACCENT.faded(0.16));
        scene.text("Snake", (SIZE.x / 2.0, 62.0), 56.0, theme::TEXT).bold().centred();
        let along = |segment: u8| {
            let share = f32::from(segment) / f32::from(SEGMENTS);
            let sway = (share * 11.0 + clock_s * 3.0).sin() * 20.0 * (1.05 - share * share);
            Point::new(36.0 + 196.0 * share, 150.0 + sway)
        };
        scene.line((0..=SEGMENTS).map(along), WIDTH, theme::ACCENT);
        scene.line((0..=SEGMENTS).map(along), WIDTH * 0.3, theme::ACCENT.mix(Colour::WHITE, 0.4));
        let head = along(SEGMENTS);
        scene.circle(head, WIDTH * 0.68, theme::ACCENT);
        for side in [-7.0, 7.0] {
            scene.circle(head + (4.0, side), 5.5, Colour::WHITE);
            scene.circle(head + (6.0, side), 2.8, palette::INK);
        }
        let apple = Point::new(282.0, 152.0);
        scene.line([apple, apple + (4.0, -19.0)], 3.0, theme::ACCENT);
        scene.circle(apple, 13.0, palette::APPLE);
    });
}
