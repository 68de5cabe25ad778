//! Turns whatever is held into an intent, and sends only what has changed.

use tickwire_games::sandbox::{Bearing, Command, Intent, Sandbox, Throttle};
use tickwire_games::ships::Turn;
use tickwire_sim::Tick;
use tickwire_ui::theme::{self, STICK_PX};
use tickwire_ui::{Button, Controls, Device, Finger, Input, Key, Point, Rect, Scene, Stick};

use super::{bearing, hand::Hand};

/// A stick that leans less only turns the vehicle, and less again has no direction.
const DRIVING_LEAN: f32 = 0.6;
const TURNING_LEAN: f32 = 0.2;
const MARGIN_PX: f32 = 6.0;
const REVERSE_PX: f32 = 64.0;
/// A command that has not shown in the prediction by then was refused, and is sent again.
const RESEND_TICKS: Tick = 30;

#[derive(Debug, Default)]
pub struct Levers {
    /// Where the controls for thumbs were last drawn.
    stick_px: Rect,
    reverse_px: Rect,
    /// What the latest commands add up to, and when the last went.
    sent: Option<(Intent, Tick)>,
    /// The tick of the last command. A direction is changed at most once in a tick.
    aimed: Option<Tick>,
}

impl Levers {
    /// Puts the controls in the lower corners, or above the bar if that leaves them no room.
    pub fn place(&mut self, area: Rect, first_slot: Option<Rect>) {
        let crowding = first_slot.filter(|slot| slot.x - area.x < STICK_PX + MARGIN_PX);
        let y = crowding.map_or(area.bottom(), |slot| slot.y) - STICK_PX / 2.0 - MARGIN_PX;
        self.stick_px = Rect::around((area.x + STICK_PX / 2.0 + MARGIN_PX, y), [STICK_PX; 2]);
        self.reverse_px = Rect::around((area.right() - REVERSE_PX * 0.7, y), [REVERSE_PX; 2]);
    }

    /// Whether an input is a finger that lands on one of the controls.
    pub fn takes(&self, input: Input) -> bool {
        let is_taken = |at| is_on(self.stick_px, at) || is_on(self.reverse_px, at);
        matches!(input, Input::FingerDown { at, .. } if is_taken(at))
    }

    pub fn draw(&self, scene: &mut Scene, fingers: &[Finger]) {
        theme::stick(scene, self.stick_px.centre(), holder(self.stick_px, fingers));
        theme::button(scene, self.reverse_px, "back", holder(self.reverse_px, fingers).is_some());
    }

    pub fn steer(&mut self, controls: &mut Controls<Sandbox>, hand: &Hand, aim: Option<Bearing>) {
        let moment = controls.sight.predicted;
        let Some(driver) = controls.sight.seat.and_then(|seat| moment.after.driver(seat)) else {
            return self.sent = None;
        };
        let recent = self.sent.filter(|&(_, when)| when.abs_diff(moment.tick) < RESEND_TICKS);
        let last = recent.map_or(driver.intent, |(intent, _)| intent);
        let mut wanted = self.read(controls, hand, aim);
        for (new, old) in [(&mut wanted.heading, last.heading), (&mut wanted.laser, last.laser)] {
            if self.aimed == Some(moment.tick) && new.is_some() && old.is_some() {
                *new = old;
            }
        }
        if wanted == last {
            return;
        }
        if wanted.throttle != last.throttle {
            controls.send(Command::Drive(wanted.throttle));
        }
        if (wanted.heading, wanted.turn) != (last.heading, last.turn) {
            controls.send(wanted.heading.map_or(Command::Turn(wanted.turn), Command::Face));
        }
        if wanted.laser != last.laser {
            controls.send(Command::Laser(wanted.laser));
        }
        (self.sent, self.aimed) = (Some((wanted, moment.tick)), Some(moment.tick));
    }

    fn read(&self, controls: &Controls<Sandbox>, hand: &Hand, aim: Option<Bearing>) -> Intent {
        let held = |letter, arrow| controls.is_held(letter) || controls.is_held(arrow);
        let thumb = holder(self.stick_px, controls.fingers()).map(Finger::lean);
        let lean = controls.stick(Stick::Left).or(thumb).filter(|it| it.length() >= TURNING_LEAN);
        let reverse =
            held(Key::S, Key::Down) || holder(self.reverse_px, controls.fingers()).is_some();
        let throttle = match (held(Key::W, Key::Up), reverse) {
            (false, true) => Throttle::Reverse,
            (true, false) => Throttle::Forward,
            _ if lean.is_some_and(|it| it.length() >= DRIVING_LEAN) => Throttle::Forward,
            _ => Throttle::Stop,
        };
        // In reverse, the tail goes the way that the stick leans.
        let way = lean.map(|lean: Point| bearing(if reverse { -lean } else { lean }));
        let heading = way.or(aim.filter(|_| controls.is_button_held(Button::Right)));
        let turn = match (held(Key::A, Key::Left), held(Key::D, Key::Right)) {
            _ if heading.is_some() || hand.device == Device::Gamepad => Turn::None,
            (true, false) => Turn::Left,
            (false, true) => Turn::Right,
            _ => Turn::None,
        };
        Intent { throttle, turn, heading, laser: aim.filter(|_| hand.is_firing) }
    }
}

fn holder(control: Rect, fingers: &[Finger]) -> Option<Finger> {
    fingers.iter().copied().find(|finger| is_on(control, finger.from))
}

/// The controls are discs, and a tap beside one is for the yard.
fn is_on(control: Rect, at: Point) -> bool {
    (at - control.centre()).length() <= control.width / 2.0
}
