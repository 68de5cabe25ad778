//! The tool that the player holds, where they point it, and what a click does with it.

use tickwire_client::Sight;
use tickwire_games::sandbox::{Bearing, Command, Item, Plan, Sandbox, Site};
use tickwire_ui::{Button, Controls, Device, Input, Key, Point, Rect, Stick, Transform};

use super::figures::{Figure, Figures};
use super::{METRE, bearing, metres};

/// An item is welded to what is this near to the cursor.
const WELD_GAP: f32 = 0.9 * METRE;
/// A click this near to a beam is surely meant for it.
const PICK_GAP: f32 = 0.3 * METRE;
/// How far from the vehicle the right stick points, at rest and at full lean.
const STICK_REACH: (f32, f32) = (1.6 * METRE, 11.0 * METRE);
const DIGITS: [Key; 10] = {
    use Key::{Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9};
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0]
};

/// A slot of the bar. The last two do for a finger or a gamepad what E and R do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    Item(Item),
    /// Fires the laser, or lets go of the rope.
    #[default]
    Empty,
    Hook,
    Remover,
}

pub const TOOLS: [Tool; 6] = [
    Tool::Item(Item::Crate),
    Tool::Item(Item::Beam),
    Tool::Item(Item::Disc),
    Tool::Empty,
    Tool::Hook,
    Tool::Remover,
];

#[derive(Debug, Default)]
pub struct Hand {
    /// These five are as in the last frame, which is what the player acts on.
    pub to_screen: Transform,
    pub device: Device,
    pub area: Rect,
    pub slots_px: Vec<(Tool, Rect)>,
    pub panels_px: [Rect; 2],
    /// Whether the press that turned the laser on is still held.
    pub is_firing: bool,
    selected: Tool,
    is_removing: bool,
    /// The connection point of each item.
    joints: [u8; Item::ALL.len()],
    /// What a touchpad has turned, short of a notch.
    notches: f32,
    /// The finger that points.
    finger: Option<u64>,
    cursor_px: Option<Point>,
}

impl Hand {
    pub fn tool(&self) -> Tool {
        if self.is_removing { Tool::Remover } else { self.selected }
    }

    pub fn joint(&self, item: Item) -> u8 {
        self.joints[item as usize]
    }

    /// The place in the world that the player points at.
    pub fn target(&self) -> Option<Point> {
        self.cursor_px.map(|at| self.to_screen.undo(at))
    }

    pub fn is_over_panel(&self) -> bool {
        let slots = self.slots_px.iter().map(|(_, slot)| slot);
        self.cursor_px
            .is_some_and(|at| slots.chain(&self.panels_px).any(|panel| panel.contains(at)))
    }

    /// From the player's vehicle to the target.
    pub fn aim(&self, sight: &Sight<Sandbox>, figures: &Figures) -> Option<Bearing> {
        Some(bearing(self.target()? - figures.vehicle(sight.seat?)?.at()))
    }

    /// What a click would build.
    pub fn plan(&self, item: Item, figures: &Figures) -> Option<Plan> {
        let at = self.target()?;
        let site = match figures.nearest(at, WELD_GAP) {
            Some(Figure { piece, place, .. }) => {
                Site::On(piece.id, piece.kind.nearest_socket(metres(place.undo(at))).0)
            }
            None => {
                let decimetres = |units: f32| (units / METRE * 10.0).round() as i16;
                Site::Ground(decimetres(at.x), decimetres(at.y))
            }
        };
        Some(Plan { item, joint: self.joint(item), site })
    }

    /// What a click would remove.
    pub fn pick<'a>(&self, figures: &'a Figures) -> Option<&'a Figure> {
        figures.nearest(self.target()?, PICK_GAP)
    }

    /// Takes note of what is held, and of where it points.
    pub fn follow(&mut self, controls: &Controls<Sandbox>, figures: &Figures) {
        let finger = controls.fingers().iter().find(|it| Some(it.id) == self.finger);
        let is_pressed = controls.is_button_held(Button::Left) || controls.is_held(Key::Space);
        self.is_removing = controls.is_held(Key::R);
        self.is_firing &= self.tool() == Tool::Empty && (is_pressed || finger.is_some());
        let vehicle = controls.sight.seat.and_then(|seat| figures.vehicle(seat));
        self.cursor_px = match (finger, self.device, controls.pointer()) {
            (Some(finger), ..) => Some(finger.at),
            (_, Device::Touch, _) => None,
            (_, Device::Keyboard, Some(pointer)) => Some(pointer),
            _ => vehicle.map(|vehicle| {
                let lean = controls.stick(Stick::Right);
                let radians = lean.map_or(vehicle.place.angle(), Point::angle);
                let far = lean.map_or(0.0, |lean| lean.length().powi(2));
                let reach = STICK_REACH.0 + (STICK_REACH.1 - STICK_REACH.0) * far;
                self.to_screen.apply(vehicle.at() + Point::from_angle(radians) * reach)
            }),
        };
    }

    pub fn input(&mut self, input: Input, controls: &mut Controls<Sandbox>, figures: &Figures) {
        if controls.sight.seat.is_none() {
            return;
        }
        self.follow(controls, figures);
        match input {
            Input::PointerDown { at, button: Button::Left } | Input::FingerDown { at, .. } => {
                self.cursor_px = Some(at);
                match (self.slot_at(at), input) {
                    (Some(tool), _) if tool == self.selected => self.turn(1),
                    (Some(tool), _) => self.selected = tool,
                    _ if self.is_over_panel() => {}
                    // A finger has no hover, so it shows the ghost first and acts as it lifts.
                    (None, Input::FingerDown { finger, .. }) => {
                        self.finger = Some(finger);
                        if self.tool() == Tool::Empty {
                            self.act(controls, figures);
                        }
                    }
                    (None, _) => self.act(controls, figures),
                }
            }
            Input::FingerUp { finger, at } if self.finger == Some(finger) => {
                (self.finger, self.cursor_px) = (None, Some(at));
                // The shell's bars are above and below the area.
                let is_in_yard = (self.area.y..self.area.bottom()).contains(&at.y);
                if self.tool() != Tool::Empty && is_in_yard && !self.is_over_panel() {
                    self.act(controls, figures);
                }
            }
            Input::FocusLost => self.finger = None,
            Input::Wheel { notches } => {
                self.notches += notches;
                self.turn(self.notches as i32);
                self.notches = self.notches.fract();
            }
            _ => input.pressed().into_iter().for_each(|key| self.press(key, controls, figures)),
        }
    }

    fn press(&mut self, key: Key, controls: &mut Controls<Sandbox>, figures: &Figures) {
        match key {
            Key::Space => self.act(controls, figures),
            Key::E => self.throw(controls, figures),
            Key::Left if self.device == Device::Gamepad => self.turn(-1),
            Key::Right if self.device == Device::Gamepad => self.turn(1),
            Key::Tab => {
                let now = TOOLS.iter().position(|&it| it == self.selected).unwrap_or_default();
                let step = if controls.is_held(Key::Shift) { TOOLS.len() - 1 } else { 1 };
                self.selected = TOOLS[(now + step) % TOOLS.len()];
            }
            _ => {
                if let Some(slot) = DIGITS.iter().position(|&digit| digit == key) {
                    self.selected = Item::ALL.get(slot).map_or(Tool::Empty, |&it| Tool::Item(it));
                }
            }
        }
    }

    fn act(&mut self, controls: &mut Controls<Sandbox>, figures: &Figures) {
        let command = match self.tool() {
            Tool::Item(item) => self.plan(item, figures).map(Command::Build),
            Tool::Remover => self.pick(figures).map(|figure| Command::Remove(figure.piece.id)),
            Tool::Empty if is_hooked(controls.sight) => Some(Command::Release),
            Tool::Empty => return self.is_firing = true,
            Tool::Hook => {
                self.selected = Tool::Empty;
                return self.throw(controls, figures);
            }
        };
        command.into_iter().for_each(|command| controls.send(command));
    }

    fn throw(&self, controls: &mut Controls<Sandbox>, figures: &Figures) {
        if let Some(aim) = self.aim(controls.sight, figures) {
            controls.send(Command::Grapple(aim));
        }
    }

    /// Moves on through the selected item's connection points.
    fn turn(&mut self, steps: i32) {
        if let Tool::Item(item) = self.selected {
            let (joint, count) = (&mut self.joints[item as usize], item.joints().len() as i32);
            *joint = (i32::from(*joint) + steps % count).rem_euclid(count) as u8;
        }
    }

    fn slot_at(&self, at: Point) -> Option<Tool> {
        self.slots_px.iter().find(|(_, slot)| slot.contains(at)).map(|&(tool, _)| tool)
    }
}

pub fn is_hooked(sight: &Sight<Sandbox>) -> bool {
    sight
        .seat
        .and_then(|seat| sight.predicted.after.driver(seat))
        .is_some_and(|it| it.rope.is_some())
}
