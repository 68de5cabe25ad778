//! Gamepads, as keys and two sticks.

use std::collections::BTreeMap;

use sdl2::{
    GameControllerSubsystem, Sdl,
    controller::{Axis, Button, GameController},
    event::Event,
};
use tickwire_ui::{Device, Input, Key, Point, Stick};

/// How far, of 32,767, a trigger must be pulled to press its key.
const PRESS_PULL: i32 = 16_000;
/// A pressed trigger counts as pulled this much further, so that a tremor changes nothing.
const HOLD_BONUS: i32 = 5_000;
/// A worn stick rests up to this share of its travel from the middle.
const DEAD_ZONE: f32 = 0.25;
/// Shift is pressed before Tab, since the left bumper is both.
const KEYS: [Key; 8] =
    [Key::Up, Key::Down, Key::Left, Key::Right, Key::Space, Key::Menu, Key::Shift, Key::Tab];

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
    /// Left and right.
    sticks: [(i32, i32); 2],
    pulled: [bool; 2],
}

impl Gamepads {
    pub fn new(sdl: &Sdl) -> Self {
        Self { subsystem: sdl.game_controller().ok(), pads: BTreeMap::new() }
    }

    /// Follows an event, and returns the keys that it lifts and presses and the sticks that it moves.
    pub fn inputs(&mut self, event: &Event) -> Vec<Input> {
        let (before, leans) = (self.held(), self.leans());
        self.follow(event);
        let after = self.held();
        let lifted = before.iter().filter(|key| !after.contains(key));
        let pressed = after.iter().filter(|key| !before.contains(key));
        let pressed = pressed.map(|&key| Input::KeyDown { key, repeat: false });
        let moved = self.leans().into_iter().filter(|lean| !leans.contains(lean));
        let is_press = after.iter().any(|key| !before.contains(key));
        let using = is_press.then_some(Input::Using { device: Device::Gamepad });
        lifted.map(|&key| Input::KeyUp { key }).chain(using).chain(pressed).chain(moved).collect()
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

    /// Of several gamepads, the one that leans furthest counts.
    fn leans(&self) -> [Input; 2] {
        [Stick::Left, Stick::Right].map(|stick| {
            let leans = self.pads.values().map(|pad| Point::from(pad.sticks[stick as usize]));
            let furthest = leans.max_by(|a, b| a.length().total_cmp(&b.length()));
            let lean = furthest.unwrap_or_default() / f32::from(i16::MAX);
            let share = ((lean.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).min(1.0);
            let lean = if share > 0.0 { lean * (share / lean.length()) } else { Point::ZERO };
            Input::Lean { stick, lean }
        })
    }

    fn held(&self) -> Vec<Key> {
        KEYS.into_iter().filter(|&key| self.pads.values().any(|pad| pad.holds(key))).collect()
    }
}

impl Pad {
    fn lean(&mut self, axis: Axis, value: i32) {
        match axis {
            Axis::LeftX => self.sticks[0].0 = value,
            Axis::LeftY => self.sticks[0].1 = value,
            Axis::RightX => self.sticks[1].0 = value,
            Axis::RightY => self.sticks[1].1 = value,
            Axis::TriggerLeft | Axis::TriggerRight => {
                let pulled = &mut self.pulled[usize::from(axis == Axis::TriggerRight)];
                *pulled = value + if *pulled { HOLD_BONUS } else { 0 } >= PRESS_PULL;
            }
        }
    }

    fn holds(&self, key: Key) -> bool {
        let pressed = |button: &Button| match button {
            Button::DPadUp => key == Key::Up,
            Button::DPadDown => key == Key::Down,
            Button::DPadLeft => key == Key::Left,
            Button::DPadRight => key == Key::Right,
            Button::A => key == Key::Space,
            Button::Start => key == Key::Menu,
            Button::RightShoulder => key == Key::Tab,
            Button::LeftShoulder => matches!(key, Key::Shift | Key::Tab),
            _ => false,
        };
        let fires = key == Key::Space && self.pulled.contains(&true);
        fires || self.buttons.iter().any(pressed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn down(keys: &[Key]) -> Vec<Input> {
        let presses = keys.iter().map(|&key| Input::KeyDown { key, repeat: false });
        [Input::Using { device: Device::Gamepad }].into_iter().chain(presses).collect()
    }

    fn lean(axis: Axis, value: i16) -> Event {
        Event::ControllerAxisMotion { timestamp: 0, which: 3, axis, value }
    }

    fn press(button: Button) -> Event {
        Event::ControllerButtonDown { timestamp: 0, which: 3, button }
    }

    #[test]
    fn the_right_stick_aims_a_trigger_fires_and_start_asks_for_the_menu() {
        let mut pads = Gamepads::default();
        let aim = |lean| [Input::Lean { stick: Stick::Right, lean }];
        assert_eq!(pads.inputs(&lean(Axis::RightY, 7_000)), []);
        assert_eq!(pads.inputs(&lean(Axis::RightY, i16::MAX)), aim(Point::new(0.0, 1.0)));
        assert_eq!(pads.inputs(&lean(Axis::RightY, -300)), aim(Point::ZERO));
        assert_eq!(pads.inputs(&lean(Axis::TriggerRight, 17_000)), down(&[Key::Space]));
        assert_eq!(pads.inputs(&lean(Axis::TriggerRight, 15_000)), []);
        assert_eq!(pads.inputs(&press(Button::Start)), down(&[Key::Menu]));
        assert_eq!(pads.inputs(&press(Button::LeftShoulder)), down(&[Key::Shift, Key::Tab]));
    }

    #[test]
    fn unplugging_lifts_what_was_held() {
        let mut pads = Gamepads::default();
        assert_eq!(pads.inputs(&press(Button::DPadLeft)), down(&[Key::Left]));
        assert_eq!(pads.inputs(&press(Button::A)), down(&[Key::Space]));
        assert_eq!(pads.inputs(&lean(Axis::TriggerLeft, i16::MAX)), []);
        let lifted = pads.inputs(&Event::ControllerDeviceRemoved { timestamp: 0, which: 3 });
        assert_eq!(lifted, [Key::Left, Key::Space].map(|key| Input::KeyUp { key }));
    }
}
