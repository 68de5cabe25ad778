//! Turns keys, the pointer and a gamepad into commands, sending only what has changed.

use std::f32::consts::TAU;

use tickwire_games::ships::{Command, Intent, ShipGame, Steering, Turn};
use tickwire_sim::Tick;
use tickwire_ui::{Button, Controls, Input, Key, Point, Stick};

use super::{own_ship, pointer::Pointer};

const CLASS_KEYS: [Key; 4] = [Key::Digit1, Key::Digit2, Key::Digit3, Key::Digit4];
/// Closer to the ship than this, the pointer's direction would whirl.
const DEAD_ZONE_PX: f32 = 12.0;
/// A stick that leans less only turns the ship.
const THRUST_LEAN: f32 = 0.6;
/// A command that has not shown in the prediction by then was refused, and is sent again.
const RESEND_TICKS: Tick = 30;

#[derive(Debug, Default)]
pub struct Helm {
    /// Where the player's ship was last drawn.
    pub ship_px: Option<Point>,
    pointer: Pointer,
    /// Whether the pointer was used more lately than a turning key or a stick.
    follows_pointer: bool,
    /// What the latest commands add up to, and when the last went.
    sent: Option<(Intent, Tick)>,
    aimed: Option<Tick>,
}

impl Helm {
    pub fn input<G: ShipGame>(&mut self, input: Input, controls: &mut Controls<G>) {
        let tapped = self.pointer.follow(input);
        match input {
            // These come in floods, so they wait for the frame.
            Input::PointerMove { .. } => return self.follows_pointer = true,
            Input::Lean { .. } => return self.follows_pointer = false,
            Input::PointerDown { .. } => self.follows_pointer = true,
            _ => {}
        }
        self.steer(controls);
        let Some(ship) = own_ship(controls.sight) else { return };
        if tapped && !controls.is_held(Key::Space) {
            controls.send(Command::Fire(true));
            controls.send(Command::Fire(false));
        }
        let classes = controls.sight.assets.classes();
        let place = match input.pressed() {
            Some(Key::Tab) => classes.iter().position(|&it| it == ship.intent().class).map(|now| {
                let step = if controls.is_held(Key::Shift) { classes.len() - 1 } else { 1 };
                (now + step) % classes.len()
            }),
            key => CLASS_KEYS.iter().position(|&it| Some(it) == key),
        };
        if let Some(&class) = place.and_then(|it| classes.get(it)).filter(|_| classes.len() > 1) {
            controls.send(Command::Choose(class));
        }
    }

    pub fn steer<G: ShipGame>(&mut self, controls: &mut Controls<G>) {
        let Some(ship) = own_ship(controls.sight) else { return self.sent = None };
        let tick = controls.sight.predicted.tick;
        let recent = self.sent.filter(|&(_, when)| when.abs_diff(tick) < RESEND_TICKS);
        let last = recent.map_or(ship.intent(), |(intent, _)| intent);
        let mut wanted = last;
        wanted.steering = self.steering(controls, last.steering);
        wanted.fire = controls.is_held(Key::Space) || self.pointer.fires();
        let lean = controls.stick(Stick::Left);
        wanted.thrust = lean.map_or(controls.is_held(Key::Up), |it| it.length() >= THRUST_LEAN)
            || controls.is_held(Key::W)
            || controls.is_button_held(Button::Right)
            || self.pointer.sails();

        match wanted.steering {
            same if same == last.steering => {}
            Steering::Turn(turn) => controls.send(Command::Turn(turn)),
            Steering::Aim(_) if self.aimed == Some(tick) => wanted.steering = last.steering,
            Steering::Aim(bearing) => {
                self.aimed = Some(tick);
                controls.send(Command::Aim(bearing));
            }
        }
        if wanted.thrust != last.thrust {
            controls.send(Command::Thrust(wanted.thrust));
        }
        if wanted.fire != last.fire {
            controls.send(Command::Fire(wanted.fire));
        }
        if wanted != last {
            self.sent = Some((wanted, tick));
        }
    }

    fn steering<G: ShipGame>(&mut self, controls: &Controls<G>, last: Steering) -> Steering {
        // The left stick also presses the arrows, so it comes before them.
        if let Some(lean) = controls.stick(Stick::Right).or(controls.stick(Stick::Left)) {
            return towards(lean);
        }
        let held = |keys: [Key; 2]| keys.into_iter().any(|key| controls.is_held(key));
        let (left, right) = (held([Key::A, Key::Left]), held([Key::D, Key::Right]));
        if left != right {
            self.follows_pointer = false;
            return Steering::Turn(if left { Turn::Left } else { Turn::Right });
        }
        let pointer = controls.pointer().filter(|_| self.follows_pointer && self.pointer.points());
        match (pointer.zip(self.ship_px).map(|(pointer, ship)| pointer - ship), last) {
            (Some(way), _) if way.length() >= DEAD_ZONE_PX => towards(way),
            (_, Steering::Aim(_)) => last,
            (_, Steering::Turn(_)) => Steering::Turn(Turn::None),
        }
    }
}

fn towards(way: Point) -> Steering {
    Steering::Aim((way.angle() / TAU * 256.0).round().rem_euclid(256.0) as u8)
}
