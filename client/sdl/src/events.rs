//! SDL's events for the keyboard, the mouse and a touch screen, as input.

use sdl2::{
    event::{Event, WindowEvent},
    keyboard::Scancode,
    mouse::MouseButton,
};
use tickwire_ui::{Button, Input, Key, Point};

/// `window` is its size in logical pixels, since SDL gives a finger's place as a share of that.
pub fn input(event: &Event, window: Point) -> Option<Input> {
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
        Event::KeyDown { scancode, repeat, .. } => Input::KeyDown { key: key(scancode?)?, repeat },
        Event::KeyUp { scancode, .. } => Input::KeyUp { key: key(scancode?)? },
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

fn key(scancode: Scancode) -> Option<Key> {
    let function = scancode as i32 - Scancode::F1 as i32 + 1;
    Some(match scancode {
        Scancode::A => Key::A,
        Scancode::B => Key::B,
        Scancode::C => Key::C,
        Scancode::D => Key::D,
        Scancode::E => Key::E,
        Scancode::F => Key::F,
        Scancode::G => Key::G,
        Scancode::H => Key::H,
        Scancode::I => Key::I,
        Scancode::J => Key::J,
        Scancode::K => Key::K,
        Scancode::L => Key::L,
        Scancode::M => Key::M,
        Scancode::N => Key::N,
        Scancode::O => Key::O,
        Scancode::P => Key::P,
        Scancode::Q => Key::Q,
        Scancode::R => Key::R,
        Scancode::S => Key::S,
        Scancode::T => Key::T,
        Scancode::U => Key::U,
        Scancode::V => Key::V,
        Scancode::W => Key::W,
        Scancode::X => Key::X,
        Scancode::Y => Key::Y,
        Scancode::Z => Key::Z,
        Scancode::Num0 | Scancode::Kp0 => Key::Digit0,
        Scancode::Num1 | Scancode::Kp1 => Key::Digit1,
        Scancode::Num2 | Scancode::Kp2 => Key::Digit2,
        Scancode::Num3 | Scancode::Kp3 => Key::Digit3,
        Scancode::Num4 | Scancode::Kp4 => Key::Digit4,
        Scancode::Num5 | Scancode::Kp5 => Key::Digit5,
        Scancode::Num6 | Scancode::Kp6 => Key::Digit6,
        Scancode::Num7 | Scancode::Kp7 => Key::Digit7,
        Scancode::Num8 | Scancode::Kp8 => Key::Digit8,
        Scancode::Num9 | Scancode::Kp9 => Key::Digit9,
        Scancode::Up => Key::Up,
        Scancode::Down => Key::Down,
        Scancode::Left => Key::Left,
        Scancode::Right => Key::Right,
        Scancode::Space => Key::Space,
        Scancode::Escape => Key::Escape,
        Scancode::Tab => Key::Tab,
        Scancode::Backspace => Key::Backspace,
        Scancode::Delete => Key::Delete,
        Scancode::Home => Key::Home,
        Scancode::End => Key::End,
        Scancode::PageUp => Key::PageUp,
        Scancode::PageDown => Key::PageDown,
        Scancode::Comma => Key::Comma,
        Scancode::Period => Key::Period,
        Scancode::LeftBracket => Key::LeftBracket,
        Scancode::RightBracket => Key::RightBracket,
        Scancode::Return | Scancode::KpEnter => Key::Enter,
        Scancode::LShift | Scancode::RShift => Key::Shift,
        Scancode::LCtrl | Scancode::RCtrl => Key::Control,
        Scancode::LAlt | Scancode::RAlt => Key::Alt,
        Scancode::Minus | Scancode::KpMinus => Key::Minus,
        Scancode::Equals | Scancode::KpPlus => Key::Plus,
        _ if (1..=12).contains(&function) => Key::Function(function as u8),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use sdl2::keyboard::{Keycode, Mod};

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
        assert_eq!(
            input(&azerty_z, Point::ZERO),
            Some(Input::KeyDown { key: Key::W, repeat: true })
        );
    }

    #[test]
    fn a_finger_is_placed_in_the_window() {
        let (x, y, dx, dy, pressure) = (0.25, 0.5, 0.0, 0.0, 1.0);
        let touch =
            Event::FingerDown { timestamp: 0, touch_id: 1, finger_id: 9, x, y, dx, dy, pressure };
        let down = Input::FingerDown { finger: 9, at: Point::new(100.0, 400.0) };
        assert_eq!(input(&touch, Point::new(400.0, 800.0)), Some(down));
    }

    #[test]
    fn function_keys_end_at_twelve() {
        let keys =
            [Scancode::CapsLock, Scancode::F1, Scancode::F12, Scancode::PrintScreen].map(key);
        assert_eq!(keys, [None, Some(Key::Function(1)), Some(Key::Function(12)), None]);
    }
}
