//! What the player's input does: it selects, gives orders and moves the camera.

use tickwire_games::legion::{Command, Kind, Legion, Side, Town, Unit};
use tickwire_ui::{Button, Controls, Input, Key, Point, Rect};

use super::gestures::{Drag, Gesture, Gestures};
use super::hud::{Layout, Tool};
use super::marks::Marks;
use super::selection::{GROUPS, Selection};
use super::{camera::Camera, place, point};

/// A second click or key press within this time makes a double one.
const DOUBLE_S: f32 = 0.4;
/// How far a click or a tap can miss a unit.
const REACH_PX: f32 = 14.0;
const ZOOM_PER_NOTCH: f32 = 1.3;
const PAN_PX_PER_S: f32 = 900.0;
const GROUP_KEYS: [Key; GROUPS] = [
    Key::Digit1,
    Key::Digit2,
    Key::Digit3,
    Key::Digit4,
    Key::Digit5,
    Key::Digit6,
    Key::Digit7,
    Key::Digit8,
    Key::Digit9,
];
const PAN_KEYS: [([Key; 2], (f32, f32)); 4] = [
    ([Key::W, Key::Up], (0.0, -1.0)),
    ([Key::A, Key::Left], (-1.0, 0.0)),
    ([Key::S, Key::Down], (0.0, 1.0)),
    ([Key::D, Key::Right], (1.0, 0.0)),
];

/// A press that does more if it is repeated at once.
#[derive(Clone, Copy)]
enum Press {
    Unit(Kind, Point),
    Group(usize),
}

pub struct Commander {
    pub camera: Camera,
    pub layout: Layout,
    pub selection: Selection,
    pub gestures: Gestures,
    pub marks: Marks,
    /// With its age in seconds.
    last_press: Option<(Press, f32)>,
    /// Where the keys that are held push the camera.
    push: Point,
}

impl Commander {
    pub fn new(camera: Camera, layout: Layout) -> Self {
        let (selection, gestures, marks, last_press, push) = Default::default();
        Self { camera, layout, selection, gestures, marks, last_press, push }
    }

    /// Moves on by a frame.
    pub fn advance(&mut self, area: Rect, elapsed_s: f32) {
        self.camera.advance(area, elapsed_s);
        self.camera.pan(self.push * PAN_PX_PER_S * elapsed_s);
        let aged = self.last_press.map(|(press, age_s)| (press, age_s + elapsed_s));
        self.last_press = aged.filter(|(_, age_s)| *age_s < DOUBLE_S);
    }

    pub fn input(&mut self, input: Input, controls: &mut Controls<Legion>) {
        let held = PAN_KEYS.iter().filter(|(keys, _)| keys.iter().any(|&it| controls.is_held(it)));
        self.push = held.fold(Point::ZERO, |sum, &(_, way)| sum + way);

        let drag_from = |at| match controls.sight.seat {
            _ if self.layout.is_on_minimap(at) => Drag::Look,
            Some(_) => Drag::Box,
            None => Drag::Pan,
        };
        if let Some(gesture) = self.gestures.follow(input, controls.fingers(), drag_from) {
            self.gesture(gesture, controls);
        }
        match input {
            Input::Wheel { notches } => {
                self.camera.zoom(ZOOM_PER_NOTCH.powf(notches), controls.pointer())
            }
            Input::PointerDown { at, button: Button::Right } => self.order(at, controls),
            Input::KeyDown { key, repeat: false } => self.key(key, controls),
            _ => {}
        }
    }

    fn gesture(&mut self, gesture: Gesture, controls: &mut Controls<Legion>) {
        match gesture {
            Gesture::Pan(moved) => self.camera.pan(-moved),
            Gesture::Look(at) => self.camera.look_at(self.layout.to_minimap.undo(at)),
            Gesture::Pinch { middle, moved, factor } => {
                // Zooming comes first, since the whole map has no room to pan.
                self.camera.pinch(factor, middle - moved);
                self.camera.pan(-moved);
            }
            Gesture::Box(rect) => {
                let rect = self.camera.under(rect).inset(-0.3);
                self.select(controls, &|unit| rect.contains(place(unit.at)));
            }
            Gesture::Tap { at, .. } if self.layout.bar.contains(at) => {
                if let Some((tool, _)) = self.layout.tools().find(|(_, rect)| rect.contains(at)) {
                    self.use_tool(tool, controls);
                }
            }
            Gesture::Tap { at, is_touch } => self.tap(at, is_touch, controls),
        }
    }

    fn tap(&mut self, at: Point, is_touch: bool, controls: &mut Controls<Legion>) {
        match self.last_press.take() {
            Some((Press::Unit(kind, first), _)) if (at - first).length() < 2.0 * REACH_PX => {
                let seen = self.camera.seen();
                self.select(controls, &|unit| unit.kind == kind && seen.contains(place(unit.at)));
            }
            _ if is_touch && !self.selection.is_empty() => self.order(at, controls),
            _ => {
                let target = point(self.camera.to_screen().undo(at));
                let reach = self.reach(REACH_PX);
                let own =
                    game(controls).units().iter().filter(|it| Some(it.side) == side(controls));
                let near = own.filter(|unit| unit.at.is_within(target, reach));
                let hit = near.min_by_key(|unit| unit.at.distance_squared(target));
                self.last_press = hit.map(|unit| (Press::Unit(unit.kind, at), 0.0));
                self.select(controls, &|unit| hit.is_some_and(|hit| hit.id == unit.id));
            }
        }
    }

    fn key(&mut self, key: Key, controls: &mut Controls<Legion>) {
        match (key, GROUP_KEYS.iter().position(|it| *it == key), side(controls)) {
            (Key::E, ..) => self.use_tool(Tool::All, controls),
            (Key::H, ..) => self.use_tool(Tool::Halt, controls),
            (Key::Z, ..) => self.camera.zoom(ZOOM_PER_NOTCH.powi(2), None),
            (Key::X, ..) => self.camera.zoom(ZOOM_PER_NOTCH.powi(-2), None),
            // A browser keeps Ctrl with a digit for its tabs, so Shift does the same.
            (_, Some(group), _)
                if controls.is_held(Key::Shift) || controls.is_held(Key::Control) =>
            {
                self.selection.store(group)
            }
            (_, Some(group), Some(side)) => {
                self.selection.recall(group, game(controls), side);
                let last = self.last_press.replace((Press::Group(group), 0.0));
                if matches!(last, Some((Press::Group(last), _)) if last == group)
                    && let Some(leader) = self.selection.leader(game(controls))
                {
                    self.camera.look_at(place(leader.at));
                }
            }
            _ => {}
        }
    }

    fn use_tool(&mut self, tool: Tool, controls: &mut Controls<Legion>) {
        match tool {
            Tool::All => self.select(controls, &|_| true),
            Tool::Deselect => self.selection.clear(),
            Tool::Halt => {
                if let Some(units) = self.selection.id_set(game(controls)) {
                    controls.send(Command::Halt { units });
                    let leader = self.selection.leader(game(controls));
                    leader.into_iter().for_each(|it| self.marks.order(place(it.at), false));
                }
            }
        }
    }

    fn select(&mut self, controls: &Controls<Legion>, wanted: &dyn Fn(&Unit) -> bool) {
        if let Some(side) = side(controls) {
            self.selection.select(game(controls), side, controls.is_held(Key::Shift), wanted);
        }
    }

    /// Sends the selection to a place in the window or on the minimap. It attacks if an enemy or
    /// another side's town is there.
    fn order(&mut self, at: Point, controls: &mut Controls<Legion>) {
        let (game, own) = (game(controls), side(controls));
        let Some(units) = self.selection.id_set(game) else { return };
        let to_screen = match self.layout.is_on_minimap(at) {
            true => self.layout.to_minimap,
            false => self.camera.to_screen(),
        };
        let clicked = super::nearest(self.layout.world.inset(0.5), to_screen.undo(at));
        let (to, reach) = (point(clicked), super::length(1.0 + REACH_PX / 2.0 / to_screen.scale()));
        let is_target =
            |town: &&Town| Some(town.side) != own && town.at.is_within(to, reach.max(Town::RADIUS));
        let town = game.towns().iter().find(is_target);
        let is_attack = town.is_some()
            || controls.is_held(Key::Control)
            || game.units().iter().any(|it| Some(it.side) != own && it.at.is_within(to, reach));
        let (to, queue) = (town.map_or(to, |town| town.at), controls.is_held(Key::Shift));
        controls.send(match is_attack {
            true => Command::Attack { units, to, queue },
            false => Command::Move { units, to, queue },
        });
        self.marks.order(place(to), is_attack);
    }

    /// A length on screen in the game's units, but at least a soldier's size.
    fn reach(&self, length_px: f32) -> i32 {
        super::length((length_px / self.camera.scale()).max(0.6))
    }
}

fn game<'a>(controls: &Controls<'a, Legion>) -> &'a Legion {
    controls.sight.confirmed.after
}

fn side(controls: &Controls<Legion>) -> Option<Side> {
    controls.sight.seat.map(Side::from)
}
