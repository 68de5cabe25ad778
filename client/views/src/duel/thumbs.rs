//! The stick and the buttons on a touch screen.

use tickwire_games::duel::button::{DOWN, JUMP, LEFT, QUICK, RIGHT, SHIELD, SPECIAL, STRONG};
use tickwire_sim::Buttons;
use tickwire_ui::{Finger, Point, Rect, Scene, theme};

const SIDE_PX: f32 = 62.0;
/// From the area's bottom right corner.
const BUTTONS: [(Buttons, &str, Point); 5] = [
    (JUMP, "jump", Point::new(-34.0, -36.0)),
    (QUICK, "quick", Point::new(-104.0, -44.0)),
    (STRONG, "strong", Point::new(-102.0, -114.0)),
    (SPECIAL, "special", Point::new(-34.0, -106.0)),
    (SHIELD, "shield", Point::new(-34.0, -176.0)),
];
/// How much of an upright screen's foot they take.
pub const HEIGHT_PX: f32 = 210.0;

/// The buttons that a stick stands for, on the screen or on a gamepad.
pub fn leaning(lean: Point) -> Buttons {
    LEFT.when(lean.x < -0.3) | RIGHT.when(lean.x > 0.3) | DOWN.when(lean.y > 0.65)
}

pub fn held(area: Rect, fingers: &[Finger]) -> Buttons {
    let stick = stick(area, fingers).map_or(Buttons::NONE, |finger| leaning(finger.lean()));
    fingers.iter().filter_map(|finger| button_at(area, finger.from)).fold(stick, |all, it| all | it)
}

pub fn draw(scene: &mut Scene, area: Rect, fingers: &[Finger]) {
    theme::stick(scene, Point::new(area.x + 70.0, area.bottom() - 74.0), stick(area, fingers));
    for (button, label, offset) in BUTTONS {
        let face = Rect::around(corner(area) + offset, (SIDE_PX, SIDE_PX));
        theme::button(scene, face, label, held(area, fingers).has(button));
    }
}

fn corner(area: Rect) -> Point {
    Point::new(area.right(), area.bottom())
}

fn stick(area: Rect, fingers: &[Finger]) -> Option<Finger> {
    fingers.iter().copied().find(|finger| finger.from.x < area.centre().x)
}

/// The nearest button, so that a thumb that misses still presses one.
fn button_at(area: Rect, at: Point) -> Option<Buttons> {
    let distances =
        BUTTONS.map(|(button, _, offset)| (button, (corner(area) + offset - at).length()));
    let (button, distance) = distances.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
    (distance < SIDE_PX && at.x >= area.centre().x).then_some(button)
}
