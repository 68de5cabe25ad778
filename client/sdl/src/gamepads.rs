//! Gamepads, as the arrow keys and the space bar.

use std::collections::BTreeMap;

use sdl2::{
    GameControllerSubsystem, Sdl,
    controller::{Axis, Button, GameController},
    event::Event,
};
use tickwire_ui::{Input, Key};

/// How far, of 32,767, a stick must lean to press a key.
const PRESS_LEAN: i32 = 16_000;
/// The way that is pressed counts as leaning this much further, so that a tremor changes nothing.
const HOLD_BONUS: i32 = 5_000;
const KEYS: [Key; 5] = [Key::Up, Key::Down, Key::Left, Key::Right, Key::Space];

#[derive(Default)]
pub struct Gamepads {
    /// `None` on a system where SDL cannot look for gamepads. The keyboard works without.
    subsystem: Option<GameControllerSubsystem>,
    pads: BTreeMap<u32, Pad>,
}

#[derive(Default)]
struct Pad {
    /// SDL reports on a gamepad for as long as this is open.
    handle: Option<GameController>,
    buttons: Vec<Button>,
    stick: (i32, i32),
    leaning: Option<Key>,
}

impl Gamepads {
    pub fn new(sdl: &Sdl) -> Self {
        Self { subsystem: sdl.game_controller().ok(), pads: BTreeMap::new() }
    }

    /// Follows an event, and returns the keys that it lifts and presses.
    pub fn inputs(&mut self, event: &Event) -> Vec<Input> {
        let before = self.held();
        self.follow(event);
        let after = self.held();
        let lifted = before.iter().filter(|key| !after.contains(key));
        let pressed = after.iter().filter(|key| !before.contains(key));
        let pressed = pressed.map(|&key| Input::KeyDown { key, repeat: false });
        lifted.map(|&key| Input::KeyUp { key }).chain(pressed).collect()
    }

    fn follow(&mut self, event: &Event) {
        match *event {
            // SDL also sends this at the start, for each gamepad that is plugged in already.
            Event::ControllerDeviceAdded { which, .. } => {
                if let Some(Ok(handle)) = self.subsystem.as_ref().map(|pads| pads.open(which)) {
                    let pad = self.pad(handle.instance_id());
                    pad.handle = Some(handle);
                }
            }
            Event::ControllerDeviceRemoved { which, .. } => drop(self.pads.remove(&which)),
            Event::ControllerButtonDown { which, button, .. } => {
                self.pad(which).buttons.push(button)
            }
            Event::ControllerButtonUp { which, button, .. } => {
                self.pad(which).buttons.retain(|&held| held != button);
            }
            Event::ControllerAxisMotion { which, axis, value, .. } => {
                self.pad(which).lean(axis, value.into());
            }
            _ => {}
        }
    }

    fn pad(&mut self, id: u32) -> &mut Pad {
        self.pads.entry(id).or_default()
    }

    fn held(&self) -> Vec<Key> {
        KEYS.into_iter().filter(|&key| self.pads.values().any(|pad| pad.holds(key))).collect()
    }
}

impl Pad {
    /// A stick presses one arrow at a time, or a snake would turn twice on every diagonal.
    fn lean(&mut self, axis: Axis, value: i32) {
        match axis {
            Axis::LeftX => self.stick.0 = value,
            Axis::LeftY => self.stick.1 = value,
            _ => return,
        }
        let (x, y) = self.stick;
        self.leaning = [(Key::Up, -y), (Key::Down, y), (Key::Left, -x), (Key::Right, x)]
            .map(|(key, lean)| (key, lean + if self.leaning == Some(key) { HOLD_BONUS } else { 0 }))
            .into_iter()
            .filter(|&(_, lean)| lean >= PRESS_LEAN)
            .max_by_key(|&(_, lean)| lean)
            .map(|(key, _)| key);
    }

    fn holds(&self, key: Key) -> bool {
        let pressed = |button: &Button| match button {
            Button::DPadUp => key == Key::Up,
            Button::DPadDown => key == Key::Down,
            Button::DPadLeft => key == Key::Left,
            Button::DPadRight => key == Key::Right,
            Button::A | Button::Start => key == Key::Space,
            _ => false,
        };
        self.leaning == Some(key) || self.buttons.iter().any(pressed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn down(key: Key) -> Input {
        Input::KeyDown { key, repeat: false }
    }

    fn lean(axis: Axis, value: i16) -> Event {
        Event::ControllerAxisMotion { timestamp: 0, which: 3, axis, value }
    }

    fn press(button: Button) -> Event {
        Event::ControllerButtonDown { timestamp: 0, which: 3, button }
    }

    #[test]
    fn a_stick_presses_one_arrow_and_a_tremor_changes_nothing() {
        let mut pads = Gamepads::default();
        assert_eq!(pads.inputs(&lean(Axis::LeftX, 9_000)), []);
        assert_eq!(pads.inputs(&lean(Axis::LeftX, 17_000)), [down(Key::Right)]);
        assert_eq!(pads.inputs(&lean(Axis::LeftX, 15_000)), []);
        assert_eq!(pads.inputs(&lean(Axis::LeftY, -17_000)), []);
        let turned = pads.inputs(&lean(Axis::LeftY, i16::MIN));
        assert_eq!(turned, [Input::KeyUp { key: Key::Right }, down(Key::Up)]);
    }

    #[test]
    fn unplugging_lifts_what_was_held() {
        let mut pads = Gamepads::default();
        assert_eq!(pads.inputs(&press(Button::DPadLeft)), [down(Key::Left)]);
        assert_eq!(pads.inputs(&press(Button::A)), [down(Key::Space)]);
        assert_eq!(pads.inputs(&press(Button::Start)), []);
        let lifted = pads.inputs(&Event::ControllerDeviceRemoved { timestamp: 0, which: 3 });
        assert_eq!(lifted, [Key::Left, Key::Space].map(|key| Input::KeyUp { key }));
    }
}
