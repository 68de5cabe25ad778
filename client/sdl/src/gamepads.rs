//! Each gamepad's buttons and sticks, as input.

use std::collections::BTreeMap;

use sdl2::{GameControllerSubsystem, Sdl, controller::GameController, event::Event};
use tickwire_ui::{Input, PadButton, Point, Stick};

use crate::poll::Polled;

/// How far, of 32,767, a trigger must be pulled to count as pressed.
const PRESS_PULL: i32 = 16_000;
/// A pressed trigger counts as pulled this much further, so that a tremor changes nothing.
const HOLD_BONUS: i32 = 5_000;
/// A worn stick rests up to this share of its travel from the middle.
const DEAD_ZONE: f32 = 0.25;
const STICKS: [Stick; 2] = [Stick::Left, Stick::Right];
/// In SDL's order.
#[rustfmt::skip]
const BUTTONS: [PadButton; 15] = {
    use PadButton::*;
    [A, B, X, Y, Back, Guide, Start, LeftStick, RightStick, LeftBumper, RightBumper, Up, Down, Left, Right]
};

#[derive(Default)]
pub struct Gamepads {
    /// `None` on a system where SDL cannot look for gamepads. The keyboard works without.
    subsystem: Option<GameControllerSubsystem>,
    /// By SDL's id.
    pads: BTreeMap<u32, Pad>,
}

#[derive(Default)]
struct Pad {
    number: u8,
    /// SDL reports on a gamepad for as long as this is open.
    handle: Option<GameController>,
    held: Vec<PadButton>,
    /// Left and right.
    sticks: [[i16; 2]; 2],
}

impl Gamepads {
    pub fn new(sdl: &Sdl) -> Self {
        Self { subsystem: sdl.game_controller().ok(), pads: BTreeMap::new() }
    }

    pub fn inputs(&mut self, event: &Polled) -> Vec<Input> {
        match *event {
            // SDL also sends this at the start, for each gamepad that is plugged in already.
            Polled::Other(Event::ControllerDeviceAdded { which, .. }) => {
                if let Some(Ok(handle)) = self.subsystem.as_ref().map(|pads| pads.open(which)) {
                    let pad = self.pad(handle.instance_id());
                    pad.handle = Some(handle);
                }
                Vec::new()
            }
            Polled::Other(Event::ControllerDeviceRemoved { which, .. }) => {
                self.pads.remove(&which).map(Pad::let_go).unwrap_or_default()
            }
            Polled::Button { which, number, is_down } => {
                let extra = || PadButton::Extra(number - BUTTONS.len() as u8);
                let button = BUTTONS.get(usize::from(number)).copied().unwrap_or_else(extra);
                Vec::from_iter(self.pad(which).press(button, is_down))
            }
            Polled::Axis { which, number, value } => {
                Vec::from_iter(self.pad(which).push(number, value))
            }
            Polled::Other(_) => Vec::new(),
        }
    }

    fn pad(&mut self, id: u32) -> &mut Pad {
        let is_free = |number: &u8| self.pads.values().all(|pad| pad.number != *number);
        let number = (0..u8::MAX).find(is_free).unwrap_or(u8::MAX);
        self.pads.entry(id).or_insert_with(|| Pad { number, ..Pad::default() })
    }
}

impl Pad {
    fn press(&mut self, button: PadButton, is_down: bool) -> Option<Input> {
        let (pad, was_down) = (self.number, self.held.contains(&button));
        self.held.retain(|held| *held != button);
        self.held.extend(is_down.then_some(button));
        let input =
            if is_down { Input::PadDown { pad, button } } else { Input::PadUp { pad, button } };
        (is_down != was_down).then_some(input)
    }

    /// SDL's axes are the left stick's, the right stick's, and then the triggers.
    fn push(&mut self, axis: u8, value: i16) -> Option<Input> {
        let axis = usize::from(axis);
        let Some(&stick) = STICKS.get(axis / 2) else {
            let trigger = *[PadButton::LeftTrigger, PadButton::RightTrigger].get(axis - 4)?;
            let bonus = if self.held.contains(&trigger) { HOLD_BONUS } else { 0 };
            return self.press(trigger, i32::from(value) + bonus >= PRESS_PULL);
        };
        let before = self.lean(stick);
        self.sticks[axis / 2][axis % 2] = value;
        let lean = self.lean(stick);
        (lean != before).then_some(Input::PadLean { pad: self.number, stick, lean })
    }

    fn lean(&self, stick: Stick) -> Point {
        let lean = Point::from(self.sticks[stick as usize]) / f32::from(i16::MAX);
        let share = ((lean.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).min(1.0);
        if share > 0.0 { lean * (share / lean.length()) } else { Point::ZERO }
    }

    fn let_go(self) -> Vec<Input> {
        let (pad, lean) = (self.number, Point::ZERO);
        let sticks = STICKS.into_iter().filter(|&stick| self.lean(stick) != lean);
        let buttons = self.held.iter().map(|&button| Input::PadUp { pad, button });
        buttons.chain(sticks.map(|stick| Input::PadLean { pad, stick, lean })).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn push(number: u8, value: i16) -> Polled {
        Polled::Axis { which: 3, number, value }
    }

    fn press(which: u32, number: u8) -> Polled {
        Polled::Button { which, number, is_down: true }
    }

    #[test]
    fn a_stick_has_a_dead_zone_and_a_trigger_does_not_flutter() {
        let mut pads = Gamepads::default();
        let aim = |lean| [Input::PadLean { pad: 0, stick: Stick::Right, lean }];
        assert_eq!(pads.inputs(&push(3, 7_000)), []);
        assert_eq!(pads.inputs(&push(3, i16::MAX)), aim(Point::new(0.0, 1.0)));
        assert_eq!(pads.inputs(&push(3, -300)), aim(Point::ZERO));
        let pulled = Input::PadDown { pad: 0, button: PadButton::RightTrigger };
        assert_eq!(pads.inputs(&push(5, 17_000)), [pulled]);
        assert_eq!(pads.inputs(&push(5, 15_000)), []);
        assert_eq!(pads.inputs(&push(9, i16::MAX)), []);
    }

    #[test]
    fn unplugging_lifts_what_was_held_and_frees_the_number() {
        let (mut pads, button) = (Gamepads::default(), PadButton::Extra(6));
        assert_eq!(pads.inputs(&press(3, 21)), [Input::PadDown { pad: 0, button }]);
        assert_eq!(pads.inputs(&press(4, 0)), [Input::PadDown { pad: 1, button: PadButton::A }]);
        let removal = Polled::Other(Event::ControllerDeviceRemoved { timestamp: 0, which: 3 });
        assert_eq!(pads.inputs(&removal), [Input::PadUp { pad: 0, button }]);
        assert_eq!(
            pads.inputs(&press(5, 6)),
            [Input::PadDown { pad: 0, button: PadButton::Start }]
        );
    }
}
