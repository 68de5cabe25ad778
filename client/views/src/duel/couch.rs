//! Which of the people at this screen holds which device, and what they do in the lobby.

use tickwire_games::duel::button::{DOWN, JUMP, LEFT, QUICK, RIGHT, SHIELD, SPECIAL, STRONG};
use tickwire_games::duel::{Command, Duel, Entrant, Phase, Style};
use tickwire_sim::{Buttons, Game, Seat};
use tickwire_ui::{Button, Controls, Input, Key, PadButton, Rect, Scene, Sight, Stick};

use super::lobby::{Choice, Target};
use super::thumbs;

const PLAYERS: usize = Duel::SEATS as usize;
const BUTTONS: [Buttons; 8] = [LEFT, RIGHT, JUMP, DOWN, QUICK, STRONG, SPECIAL, SHIELD];
const LEFT_KEYS: [Key; 8] = [Key::A, Key::D, Key::W, Key::S, Key::F, Key::G, Key::H, Key::T];
const RIGHT_KEYS: [Key; 8] =
    [Key::Left, Key::Right, Key::Up, Key::Down, Key::Comma, Key::Period, Key::Slash, Key::L];
const PAD: [(PadButton, Buttons); 12] = [
    (PadButton::Left, LEFT),
    (PadButton::Right, RIGHT),
    (PadButton::Up, JUMP),
    (PadButton::Down, DOWN),
    (PadButton::A, JUMP),
    (PadButton::X, QUICK),
    (PadButton::Y, STRONG),
    (PadButton::B, SPECIAL),
    (PadButton::LeftBumper, SHIELD),
    (PadButton::RightBumper, SHIELD),
    (PadButton::LeftTrigger, SHIELD),
    (PadButton::RightTrigger, SHIELD),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Device {
    /// The left of the keyboard, the pointer and the touch screen.
    Main,
    RightKeys,
    Pad(u8),
}

/// Half of a keyboard that two share.
#[derive(Clone, Copy)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    /// Its keys for moving, as they are written on this keyboard.
    pub fn label(self, scene: &Scene) -> String {
        match self {
            Self::Left => [Key::W, Key::A, Key::S, Key::D].map(|key| scene.key_label(key)).concat(),
            Self::Right => "arrows".into(),
        }
    }

    pub fn ready_key(self) -> &'static str {
        match self {
            Self::Left => "Space",
            Self::Right => "Enter",
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Person {
    device: Option<Device>,
    /// What they last chose, which they bring to their next seat.
    style: Option<Style>,
    held: Buttons,
    had_seat: bool,
}

/// By the number of the local player.
#[derive(Default)]
pub struct Couch {
    people: [Person; PLAYERS],
    /// Where the game was last drawn, which places the buttons for thumbs.
    pub area: Rect,
}

impl Couch {
    pub fn style(&self, local: u8) -> Style {
        let chosen = self.people.get(usize::from(local)).and_then(|person| person.style);
        chosen.unwrap_or(Style::ALL[usize::from(local) % Style::ALL.len()])
    }

    /// The seats of the left and the right of the keyboard, while two share it.
    pub fn sharers(&self, sight: &Sight<Duel>) -> Option<[Seat; 2]> {
        // Those who have pressed nothing yet get the two sides in order.
        let seated = self.people.iter().zip(sight.seats);
        let mut waiting = seated.filter_map(|(it, seat)| seat.filter(|_| it.device.is_none()));
        let mut seat_of = |device| match self.holder(device) {
            Some(local) => sight.seats[usize::from(local)],
            None => waiting.next(),
        };
        Some([seat_of(Device::Main)?, seat_of(Device::RightKeys)?])
    }

    pub fn side(&self, sight: &Sight<Duel>, seat: Seat) -> Option<Side> {
        let mut sides = self.sharers(sight)?.into_iter().zip([Side::Left, Side::Right]);
        sides.find(|it| it.0 == seat).map(|it| it.1)
    }

    pub fn buttons(&self, controls: &Controls<Duel>, local: u8) -> Buttons {
        let keys = |keys: [Key; 8]| {
            join(keys.into_iter().zip(BUTTONS).map(|(key, it)| it.when(controls.is_held(key))))
        };
        match self.people.get(usize::from(local)).and_then(|person| person.device) {
            // One who is alone at the keyboard has both sides of it.
            Some(Device::Main) => {
                let rival = self.holder(Device::RightKeys).and_then(|it| entrant(controls, it));
                let other_side = keys(RIGHT_KEYS).when(rival.is_none());
                // The thumbs' controls are on screen only in a fight. Elsewhere a finger taps.
                let is_fighting = matches!(controls.sight.predicted.after.phase, Phase::Fight(_));
                keys(LEFT_KEYS)
                    | other_side
                    | thumbs::held(self.area, controls.fingers()).when(is_fighting)
            }
            Some(Device::RightKeys) => keys(RIGHT_KEYS),
            Some(Device::Pad(pad)) => {
                let buttons = PAD.map(|(button, it)| it.when(controls.is_pad_held(pad, button)));
                join(buttons) | thumbs::leaning(controls.pad_stick(pad, Stick::Left))
            }
            None => Buttons::NONE,
        }
    }

    pub fn input(&mut self, input: Input, controls: &mut Controls<Duel>, targets: &[Target]) {
        let (device, confirms) = match input {
            Input::KeyDown { key, repeat: false } => {
                let is_right = key == Key::Enter || RIGHT_KEYS.contains(&key);
                (
                    if is_right { Device::RightKeys } else { Device::Main },
                    matches!(key, Key::Space | Key::Enter),
                )
            }
            Input::PadDown { pad, button } => (Device::Pad(pad), button == PadButton::A),
            Input::PadLean { pad, .. } => (Device::Pad(pad), false),
            Input::FingerDown { at, .. } | Input::PointerDown { at, button: Button::Left } => {
                let target = targets.iter().find(|target| target.rect.contains(at));
                return self.tap(target.map(|target| target.choice), controls);
            }
            _ => return self.steer(controls),
        };
        // Enter is next to the arrows. A slip must not hand them to a new player during a fight.
        let is_fighting = matches!(controls.sight.predicted.after.phase, Phase::Fight(_))
            && self.holder(Device::Main).is_some_and(|it| entrant(controls, it).is_some());
        let confirms = confirms && !(is_fighting && device == Device::RightKeys);
        match self.holder(device).or_else(|| self.adopt(device, controls)) {
            Some(local) if confirms => self.confirm(local, controls),
            None if confirms => self.seat(device, controls),
            _ => {}
        }
        self.steer(controls);
    }

    /// Turns the presses since the last call into choices, while no fight is on.
    pub fn steer(&mut self, controls: &mut Controls<Duel>) {
        for local in 0..Duel::SEATS {
            let (held, entrant) = (self.buttons(controls, local), entrant(controls, local));
            let person = &mut self.people[usize::from(local)];
            let pressed = held.without(std::mem::replace(&mut person.held, held));
            if std::mem::replace(&mut person.had_seat, entrant.is_some()) && entrant.is_none() {
                person.device = None;
            }
            if entrant.is_none() || !matches!(controls.sight.predicted.after.phase, Phase::Lobby(_))
            {
                continue;
            }
            let turn = pressed.axis(LEFT, RIGHT);
            if turn != 0 {
                let next = (self.style(local) as i32 + turn).rem_euclid(Style::ALL.len() as i32);
                self.choose(local, Style::ALL[next as usize], controls);
            } else if pressed.has(QUICK) {
                self.confirm(local, controls);
            } else if pressed.has(SHIELD) {
                controls.stand(local);
            }
        }
    }

    fn tap(&mut self, choice: Option<Choice>, controls: &mut Controls<Duel>) {
        let holder = self.holder(Device::Main).or_else(|| self.adopt(Device::Main, controls));
        match (holder.filter(|&local| entrant(controls, local).is_some()), choice) {
            (Some(local), Some(Choice::Fighter(style))) => self.choose(local, style, controls),
            (Some(local), Some(Choice::Ready)) => self.confirm(local, controls),
            (Some(_), None) => {}
            (None, _) => {
                if let (Some(Choice::Fighter(style)), Some(local)) =
                    (choice, holder.or(self.free()))
                {
                    self.people[usize::from(local)].style = Some(style);
                }
                self.seat(Device::Main, controls);
            }
        }
    }

    fn holder(&self, device: Device) -> Option<u8> {
        (0..).zip(self.people).find(|(_, person)| person.device == Some(device)).map(|it| it.0)
    }

    fn free(&self) -> Option<u8> {
        (0..).zip(self.people).find(|(_, it)| it.device.is_none() && !it.had_seat).map(|it| it.0)
    }

    /// Gives `device` to somebody who was seated from the menu or the command line, and has none.
    fn adopt(&mut self, device: Device, controls: &Controls<Duel>) -> Option<u8> {
        let is_waiting = |local: &u8| {
            self.people[usize::from(*local)].device.is_none() && entrant(controls, *local).is_some()
        };
        let (local, device) =
            match (device, &Vec::from_iter((0..Duel::SEATS).filter(is_waiting))[..]) {
                (Device::RightKeys, &[alone]) if self.holder(Device::Main).is_none() => {
                    (alone, Device::Main)
                }
                (Device::RightKeys, &[_, second, ..]) if self.holder(Device::Main).is_none() => {
                    (second, device)
                }
                (_, waiting) => (*waiting.first()?, device),
            };
        self.people[usize::from(local)].device = Some(device);
        Some(local)
    }

    fn seat(&mut self, device: Device, controls: &mut Controls<Duel>) {
        if let Some(local) = self.holder(device).or(self.free()) {
            self.people[usize::from(local)].device = Some(device);
            controls.sit(local);
        }
    }

    fn choose(&mut self, local: u8, style: Style, controls: &mut Controls<Duel>) {
        self.people[usize::from(local)].style = Some(style);
        controls.send_as(local, Command::Choose(style));
    }

    fn confirm(&mut self, local: u8, controls: &mut Controls<Duel>) {
        match entrant(controls, local) {
            Some(_) if matches!(controls.sight.predicted.after.phase, Phase::Fight(_)) => {}
            Some(entrant) => controls.send_as(local, Command::Ready(!entrant.is_ready)),
            // The room was full when they last asked.
            None => controls.sit(local),
        }
    }
}

fn entrant(controls: &Controls<Duel>, local: u8) -> Option<Entrant> {
    controls.sight.predicted.after.entrant(controls.sight.seats[usize::from(local)]?).copied()
}

fn join(buttons: impl IntoIterator<Item = Buttons>) -> Buttons {
    buttons.into_iter().fold(Buttons::NONE, |all, more| all | more)
}
