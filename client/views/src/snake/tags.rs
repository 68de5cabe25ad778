//! What floats over a snake's head: its name, and the leader's crown. These are drawn in pixels,
//! so that they stay legible at any size of cell.

use tickwire_ui::{Colour, Point, Rect, Scene, Transform, theme};

use super::{camera::Shot, figure::Figure, palette};
use crate::labels::Labels;

const MAX_NAME_EMS: f32 = 10.0;
/// About the width of the word on the player's own badge, in bold, with its padding.
const YOU_EMS: f32 = 3.2;
const BLOCKED_EMS: f32 = 6.4;
/// Dark copies at these offsets keep a name legible over a bright body.
const OUTLINE_PX: [(i8, i8); 4] = [(-1, -1), (1, -1), (-1, 1), (1, 1)];

pub fn draw(scene: &mut Scene, figure: &Figure, leads: bool, shot: &Shot, labels: &mut Labels) {
    let head = shot.to_screen.apply(figure.spine.head());
    if !shot.area.inset(-shot.cell_px / 2.0).contains(head) {
        return;
    }
    let text_px = (shot.cell_px * 0.7).clamp(10.0, 15.0).round();
    let mut clearance_px = shot.cell_px * 0.55;
    if leads {
        let width_px = (shot.cell_px * 0.9).clamp(11.0, 44.0);
        let place = Transform::at(head - (0.0, shot.cell_px * 0.5)).scaled(width_px);
        scene.transformed(place, draw_crown);
        clearance_px += width_px * 0.75;
    }

    // With no room over the head, a tag goes under it.
    let over = head.y - clearance_px - text_px;
    let y = if over >= shot.area.y { over } else { head.y + shot.cell_px * 0.55 + text_px };
    let at = |width_ems: f32| {
        let half = width_ems * text_px / 2.0;
        Point::new(head.x.max(shot.area.x + half).min(shot.area.right() - half), y)
    };
    let skin = palette::of_skin(figure.snake);
    if figure.is_own {
        let (word, width_ems, colour) = match figure.is_alarmed() {
            true => ("BLOCKED", BLOCKED_EMS, palette::ALARM),
            false => ("YOU", YOU_EMS, Colour::WHITE),
        };
        let badge = Rect::around(at(width_ems), Point::new(width_ems, 1.4) * text_px);
        labels.claim(badge, 1.0);
        scene.rounded_rect(badge, text_px, colour.faded(0.88));
        scene.text(word, badge.centre(), text_px * 0.9, palette::INK).bold().centred();
    } else {
        let name = figure.snake.name();
        let width_ems = MAX_NAME_EMS.min(theme::text_width(name.as_str(), 1.0));
        let at = at(width_ems);
        let opacity = labels.claim(Rect::around(at, Point::new(width_ems, 1.3) * text_px), 1.0);
        let ink = skin.mix(Colour::WHITE, if figure.snake.is_away() { 0.2 } else { 0.6 });
        let outline = OUTLINE_PX.map(|offset| (offset, palette::INK));
        for (offset, colour) in outline.into_iter().chain([((0, 0), ink)]) {
            let text = scene.text(name, at + offset, text_px, colour.faded(opacity));
            text.centred().max_width(MAX_NAME_EMS * text_px);
        }
    }
}

/// One unit wide, standing on the origin.
fn draw_crown(scene: &mut Scene) {
    let corners = [
        (-0.4, 0.0),
        (-0.5, -0.6),
        (-0.22, -0.34),
        (0.0, -0.75),
        (0.22, -0.34),
        (0.5, -0.6),
        (0.4, 0.0),
    ];
    scene.line(corners.into_iter().chain([corners[0]]), 0.16, palette::INK);
    scene.polygon(corners, palette::GOLD);
    scene.rect(Rect::new(-0.4, -0.13, 0.8, 0.13), palette::GOLD.mix(palette::INK, 0.25));
}
