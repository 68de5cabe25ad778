//! SDL's events for the keyboard, the mouse and a touch screen, as input.

use sdl2::{
    event::{Event, WindowEvent},
    keyboard::{Keycode, Scancode},
    mouse::MouseButton,
};
use tickwire_ui::{Button, Input, Key, Point};

/// The USB usages of the keys that type something, which SDL's scancodes share.
const TYPING_KEYS: std::ops::RangeInclusive<u16> = 4..=56;

/// What each key types under the player's layout, which can change at any time.
pub fn keyboard() -> Vec<(Key, char)> {
    let typed = |usage: u16| {
        let code = Keycode::from_scancode(Scancode::from_i32(usage.into())?)?.into_i32();
        let character = char::from_u32(code.try_into().ok()?).filter(|it| !it.is_control())?;
        Some((*Key::of_usage(usage).first()?, character))
    };
    TYPING_KEYS.filter_map(typed).collect()
}

/// `window` is its size in logical pixels, since SDL gives a finger's place as a share of that.
pub fn inputs(event: &Event, window: Point) -> Vec<Input> {
    let keys = |scancode: Scancode| Key::of_usage(scancode as u16).into_iter();
    match *event {
        Event::KeyDown { scancode: Some(scancode), repeat, .. } => {
            keys(scancode).map(|key| Input::KeyDown { key, repeat }).collect()
        }
        Event::KeyUp { scancode: Some(scancode), .. } => {
            keys(scancode).map(|key| Input::KeyUp { key }).collect()
        }
        _ => Vec::from_iter(pointing(event, window)),
    }
}

fn pointing(event: &Event, window: Point) -> Option<Input> {
    let place = |x: f32, y: f32| Point::new(x * window.x, y * window.y);
    Some(match *event {
        Event::FingerDown { finger_id, x, y, .. } => {
            Input::FingerDown { finger: finger_id.cast_unsigned(), at: place(x, y) }
        }
        Event::FingerMotion { finger_id, x, y, .. } => {
            Input::FingerMove { finger: finger_id.cast_unsigned(), at: place(x, y) }
        }
        Event::FingerUp { finger_id, x, y, .. } => {
            Input::FingerUp { finger: finger_id.cast_unsigned(), at: place(x, y) }
        }
        Event::MouseMotion { x, y, .. } => Input::PointerMove { at: (x, y).into() },
        Event::MouseButtonDown { mouse_btn, x, y, .. } => {
            Input::PointerDown { at: (x, y).into(), button: button(mouse_btn)? }
        }
        Event::MouseButtonUp { mouse_btn, x, y, .. } => {
            Input::PointerUp { at: (x, y).into(), button: button(mouse_btn)? }
        }
        Event::MouseWheel { precise_y, .. } if precise_y != 0.0 => {
            Input::Wheel { notches: precise_y }
        }
        Event::Window { win_event: WindowEvent::FocusLost, .. } => Input::FocusLost,
        _ => return None,
    })
}

fn button(button: MouseButton) -> Option<Button> {
    match button {
        MouseButton::Left => Some(Button::Left),
        MouseButton::Middle => Some(Button::Middle),
        MouseButton::Right => Some(Button::Right),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use sdl2::keyboard::Mod;

    use super::*;

    #[test]
    fn a_key_is_known_by_its_place_and_not_its_label() {
        let azerty_z = Event::KeyDown {
            timestamp: 0,
            window_id: 1,
            keycode: Some(Keycode::Z),
            scancode: Some(Scancode::W),
            keymod: Mod::NOMOD,
            repeat: true,
        };
        assert_eq!(inputs(&azerty_z, Point::ZERO), [Input::KeyDown { key: Key::W, repeat: true }]);
    }

    #[test]
    fn a_finger_is_placed_in_the_window() {
        let (x, y, dx, dy, pressure) = (0.25, 0.5, 0.0, 0.0, 1.0);
        let touch =
            Event::FingerDown { timestamp: 0, touch_id: 1, finger_id: 9, x, y, dx, dy, pressure };
        let down = Input::FingerDown { finger: 9, at: Point::new(100.0, 400.0) };
        assert_eq!(inputs(&touch, Point::new(400.0, 800.0)), [down]);
    }
}
