//! Turns keys, the pointer, fingers and a gamepad into commands, sending only what has changed.

use std::f32::consts::TAU;

use tickwire_games::ships::{Class, Command, Intent, ShipGame, Steering, Turn};
use tickwire_sim::Tick;
use tickwire_ui::{Button, Controls, Input, Key, Point, Rect, Stick};

use super::{
    own_ship,
    thumbs::{THUMB_PX, Thumbs},
};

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
    /// Where each class on offer was last drawn.
    pub cards_px: Vec<(Class, Rect)>,
    pub map_px: Option<Rect>,
    /// The one that the player has last chosen.
    pub class: Option<Class>,
    pub thumbs: Thumbs,
    /// Whether the pointer's button went down on the game, and not on a card, and is still down.
    clicking: bool,
    /// Whether the pointer was used more lately than a turning key or a stick.
    follows_pointer: bool,
    /// What the latest commands add up to, and when the last went.
    sent: Option<(Intent, Tick)>,
    aimed: Option<Tick>,
}

impl Helm {
    pub fn input<G: ShipGame>(&mut self, input: Input, controls: &mut Controls<G>) {
        if let Input::PointerDown { at, button: Button::Left } | Input::FingerDown { at, .. } =
            input
        {
            if let Some(&(class, _)) = self.cards_px.iter().find(|(_, card)| card.contains(at)) {
                return self.choose(class, controls);
            } else if self.map_px.is_some_and(|map| map.contains(at)) {
                return;
            }
        }
        self.thumbs.follow(input, controls.fingers());
        match input {
            // Movements are frequent, so they are handled once in each frame.
            Input::PointerMove { .. } => return self.follows_pointer = true,
            Input::Lean { .. } | Input::FingerMove { .. } => return self.follows_pointer = false,
            Input::PointerDown { button, .. } => {
                self.follows_pointer = true;
                self.clicking |= button == Button::Left;
            }
            Input::FingerDown { .. } => self.follows_pointer = false,
            _ => {}
        }
        self.steer(controls);
        let classes = controls.sight.assets.classes();
        let chosen = own_ship(controls.sight).map(|ship| ship.intent().class).or(self.class);
        let place = match input.pressed() {
            Some(Key::Tab) => {
                classes.iter().position(|&it| chosen.is_none_or(|chosen| it == chosen)).map(|now| {
                    let step = if controls.is_held(Key::Shift) { classes.len() - 1 } else { 1 };
                    (now + step) % classes.len()
                })
            }
            key => CLASS_KEYS.iter().position(|&it| Some(it) == key),
        };
        if let Some(&class) = place.and_then(|it| classes.get(it)).filter(|_| classes.len() > 1) {
            self.choose(class, controls);
        }
    }

    fn choose<G: ShipGame>(&mut self, class: Class, controls: &mut Controls<G>) {
        self.class = Some(class);
        if controls.sight.seat.is_some() {
            controls.send(Command::Choose(class));
        }
    }

    pub fn steer<G: ShipGame>(&mut self, controls: &mut Controls<G>) {
        self.clicking &= controls.is_button_held(Button::Left);
        let Some(ship) = own_ship(controls.sight) else {
            return (self.sent, self.thumbs.tap) = (None, None);
        };
        let tick = controls.sight.predicted.tick;
        let recent = self.sent.filter(|&(_, when)| when.abs_diff(tick) < RESEND_TICKS);
        let last = recent.map_or(ship.intent(), |(intent, _)| intent);
        let mut wanted = last;
        let lean = controls.stick(Stick::Left).or(self.thumbs.lean(controls.fingers()));
        // A tap waits for the gun, and then has a tick's one aim to itself. Otherwise its shot would
        // go the way that the other finger is sailing.
        let is_ready = ship.reload_ticks() <= 1 && self.aimed != Some(tick);
        let tap = self.thumbs.tap.take_if(|_| is_ready || !ship.is_alive());
        let way = tap.zip(self.ship_px).map(|(tap, ship)| tap - ship);
        wanted.steering = match way.or(controls.stick(Stick::Right)).or(lean) {
            Some(way) => towards(way),
            None => self.steering(controls, last.steering),
        };
        wanted.fire = controls.is_held(Key::Space) || self.clicking || self.thumbs.fires();
        wanted.thrust = lean.is_some_and(|it| it.length() >= THRUST_LEAN)
            || controls.is_held(Key::Up)
            || controls.is_held(Key::W)
            || controls.is_button_held(Button::Right);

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
        if tap.is_some() && !wanted.fire {
            self.aimed = Some(tick);
            controls.send(Command::Fire(true));
            controls.send(Command::Fire(false));
        }
        if wanted != last {
            self.sent = Some((wanted, tick));
        }
    }

    /// All of `area`, or the part above the cards if they leave no room at their sides.
    pub fn room_for_thumbs(&self, area: Rect) -> Rect {
        match self.cards_px.first() {
            Some((_, card)) if card.x - area.x < THUMB_PX => {
                Rect { height: card.y - area.y, ..area }
            }
            _ => area,
        }
    }

    fn steering<G: ShipGame>(&mut self, controls: &Controls<G>, last: Steering) -> Steering {
        let held = |keys: [Key; 2]| keys.into_iter().any(|key| controls.is_held(key));
        let (left, right) = (held([Key::A, Key::Left]), held([Key::D, Key::Right]));
        if left != right {
            self.follows_pointer = false;
            return Steering::Turn(if left { Turn::Left } else { Turn::Right });
        }
        let pointer = controls.pointer().filter(|_| self.follows_pointer);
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
