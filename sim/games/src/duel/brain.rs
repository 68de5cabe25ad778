//! How the computer fights. It is deterministic, since a stand-in runs it inside the step.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::{Fixed, Vec2};
use tickwire_sim::{Buttons, Invalid, Rng};

use super::button::{DOWN, JUMP, LEFT, QUICK, RIGHT, SHIELD, SPECIAL, STRONG};
use super::stage::EDGE;
use super::{Act, Duel, Fighter, MoveKind, Style};

/// How well the computer fights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    /// It is slow, often does nothing, and never shields.
    Weak,
    /// It is a match for somebody who knows the buttons.
    #[default]
    Normal,
    /// It reacts within a few frames.
    Strong,
}

impl FromStr for Strength {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match text {
            "weak" => Ok(Self::Weak),
            "normal" => Ok(Self::Normal),
            "strong" => Ok(Self::Strong),
            _ => Err(Invalid::new("choose weak, normal or strong")),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Brain {
    strength: Strength,
    rng: Rng,
    /// What it has decided on, and the ticks until it thinks again.
    plan: (Buttons, u32),
    held: Buttons,
}

impl Brain {
    pub fn new(strength: Strength, seed: u64) -> Self {
        Self { strength, rng: Rng::new(seed), plan: Default::default(), held: Buttons::NONE }
    }

    /// Gives what it holds in this tick, and what it has just pressed.
    pub fn think(&mut self, duel: &Duel, own: &Fighter) -> (Buttons, Buttons) {
        let is_off_stage = own.at.x.abs() > Fixed::int(EDGE) || own.at.y > Fixed::ZERO;
        self.plan = match self.plan {
            (buttons, ticks @ 1..) => (buttons.without(JUMP | QUICK | STRONG | SPECIAL), ticks - 1),
            _ if is_off_stage => (self.recover(own), 3),
            _ => (self.attack(duel, own), self.pause()),
        };
        let outwards = towards(own.at.x);
        let held = match self.plan.0 {
            buttons if is_off_stage => buttons.without(outwards | DOWN) | towards(-own.at.x),
            // It goes by where it will soon be, since its buttons may take a while to count.
            buttons if (own.at.x + own.velocity.x / 5).abs() > Fixed::int(EDGE - 1) => {
                buttons.without(outwards)
            }
            buttons => buttons,
        };
        (held, held.without(std::mem::replace(&mut self.held, held)))
    }

    fn pause(&mut self) -> u32 {
        let least = [22, 9, 3][self.strength as usize];
        least + self.rng.below(least)
    }

    fn recover(&mut self, own: &Fighter) -> Buttons {
        let is_sinking = own.velocity.y > Fixed::ONE && own.at.y > Fixed::int(-3);
        let notices = self.strength != Strength::Weak || self.rng.chance(1, 4);
        if own.has_jump { JUMP } else { SPECIAL }.when(is_sinking && notices)
    }

    fn attack(&mut self, duel: &Duel, own: &Fighter) -> Buttons {
        let rivals = duel.fighters.iter().filter(|it| it.seat != own.seat && it.is_in());
        let Some(rival) = rivals.min_by_key(|it| (it.at - own.at).length_squared()) else {
            return towards(-own.at.x).when(own.at.x.abs() > Fixed::int(3));
        };
        let Vec2 { x, y } = rival.at - own.at + (rival.velocity - own.velocity) / 12;
        let (approach, is_level) = (towards(x), y.abs() < Fixed::ratio(3, 2));
        let is_within =
            |kind| x.abs() < Fixed::ratio(i32::from(own.style.data(kind).reach) + 40, 100);
        let turn = approach.when(x.signum() != own.way());
        let mut chance =
            |percents: [u32; 3]| self.rng.chance(percents[self.strength as usize], 100);
        if chance([45, 8, 0]) || rival.safe > 0 {
            Buttons::NONE
        } else if is_winding_up(rival) && is_level && x.abs() < Fixed::int(3) && chance([0, 30, 70])
        {
            SHIELD
        } else if is_level
            && is_within(MoveKind::Strong)
            && chance([15, 25, 5].map(|it| it + u32::from(rival.damage / 3)))
        {
            STRONG | turn
        } else if is_level && is_within(MoveKind::Quick) {
            QUICK | turn
        } else if suits_special(own, x.abs(), y) && chance([10, 20, 12]) {
            SPECIAL | approach
        } else {
            let climbs =
                y < Fixed::int(-2) && x.abs() < Fixed::int(4) && own.velocity.y > Fixed::int(-3);
            let is_safe = own.is_grounded || own.at.x.abs() < Fixed::int(EDGE - 2);
            approach.when(x.abs() > Fixed::ONE)
                | JUMP.when(climbs && is_safe)
                | DOWN.when(y > Fixed::int(2) && is_safe)
        }
    }
}

fn towards(x: Fixed) -> Buttons {
    if x < Fixed::ZERO { LEFT } else { RIGHT }
}

fn is_winding_up(fighter: &Fighter) -> bool {
    let Act::Move(kind @ (MoveKind::Strong | MoveKind::Special), frame) = fighter.act else {
        return false;
    };
    frame < fighter.style.data(kind).startup
}

fn suits_special(own: &Fighter, distance: Fixed, y: Fixed) -> bool {
    let is_level = y.abs() < Fixed::ONE;
    match own.style {
        Style::Cinder => is_level && distance > Fixed::int(4),
        Style::Boulder => y < -Fixed::ONE && distance < Fixed::int(2),
        Style::Gale => is_level && distance < Fixed::int(5) && own.at.x.abs() < Fixed::int(4),
    }
}
