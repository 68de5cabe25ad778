//! The items and tools along the bottom.

use tickwire_client::Sight;
use tickwire_games::sandbox::{Item, Sandbox};
use tickwire_ui::{Device, Key, Point, Rect, Scene, Transform};

use super::hand::{Hand, TOOLS, Tool, is_hooked};
use super::{art, point};
use crate::ships::hud::{self, Hud};
use crate::ships::palette::{self, ALARM, EDGE, GOLD, MUTED};

const SLOT: Point = Point::new(64.0, 66.0);
const GAP: f32 = 5.0;
const MAX_HEIGHT_SHARE: f32 = 0.24;
const KEYS: [Key; TOOLS.len()] =
    [Key::Digit1, Key::Digit2, Key::Digit3, Key::Digit4, Key::E, Key::R];

/// Returns where each slot went, in pixels. A watcher has none.
pub fn draw(scene: &mut Scene, hud: Hud, sight: &Sight<Sandbox>, hand: &Hand) -> Vec<(Tool, Rect)> {
    let Some(seat) = sight.seat else { return Vec::new() };
    let count = TOOLS.len() as f32;
    // With a pointer, the minimap has one corner and the count the other.
    let room = if hud.is_touched { hud.row_width() } else { hud.area.width * 0.64 };
    let height = SLOT.y.min(hud.area.height * MAX_HEIGHT_SHARE);
    let pitch = (SLOT.x + GAP).min(room / count);
    let (left, y) = (hud.area.centre().x - (pitch * count - GAP) / 2.0, hud.area.bottom() - height);
    let mut slots = Vec::new();
    for (place, (tool, key)) in (0u8..).zip(TOOLS.into_iter().zip(KEYS)) {
        let slot = Rect::new(left + f32::from(place) * pitch, y, pitch - GAP, height);
        let (edge, ink) = if tool == hand.tool() { (GOLD, GOLD) } else { (EDGE, MUTED) };
        hud::panel(scene, slot, edge);
        let stand = Transform::at(slot.centre() - (0.0, 6.0))
            .scaled(((height - 16.0) / 46.0).clamp(0.1, 1.0));
        let label = match tool {
            Tool::Item(item) => {
                let (size, tilt) = if item == Item::Beam { (0.52, -0.7) } else { (0.95, 0.0) };
                let stand = stand.rotated(tilt).scaled(size);
                let paint = Some(palette::of_seat(seat));
                scene.transformed(stand, |scene| art::draw_item(scene, item.kind(), paint, 0.0));
                if tool == hand.tool() {
                    let joint = item.joint(hand.joint(item));
                    let at = stand.apply(point(joint.point));
                    let way = Point::from_angle(joint.facing.radians().to_f32() + tilt);
                    scene.line([at, at + way * 10.0], 2.0, GOLD);
                    art::draw_weld(scene, at);
                }
                ["crate", "beam", "disc"][item as usize]
            }
            Tool::Empty => {
                scene.outline(Rect::around(stand.apply(Point::ZERO), (28, 28)), 5.0, 1.5, EDGE);
                if is_hooked(sight) { "let go" } else { "laser" }
            }
            Tool::Hook => {
                scene.transformed(stand.rotated(-0.7).scaled(1.3).moved((5, 0)), art::draw_hook);
                "hook"
            }
            Tool::Remover => {
                for y in [-9, 9] {
                    scene.line([stand.apply((-9, y)), stand.apply((9, -y))], 4.0, ALARM);
                }
                "remove"
            }
        };
        if hand.device == Device::Keyboard {
            scene.text(scene.key_label(key), (slot.x + 6.0, y + 11.0), 11.0, ink).bold();
        }
        scene.text(label, (slot.centre().x, slot.bottom() - 10.0), 11.0, ink).centred();
        slots.push((tool, hud.to_px(slot.inset(-GAP / 2.0))));
    }
    slots
}
