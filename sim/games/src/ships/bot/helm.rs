//! Sending commands at a person's pace.

use tickwire_sim::geometry::Angle;
use tickwire_sim::{Think, Tick};

use crate::ships::{Command, Intent, ShipGame};

// A bot earns one credit a tick and pays for every command, which holds it to three a second.
const COST: i32 = 10;
/// Bounds the burst at the start of a fight.
const MAX_CREDIT: i32 = 90;
/// It goes into debt down to here for a switch or a sharp turn.
const MIN_CREDIT: i32 = -40;
/// And down to here to get out of a shot's way.
const MIN_DODGE_CREDIT: i32 = -70;
/// With this much saved it makes even the smallest correction.
const SPARE_CREDIT: i32 = 60;

const SHARP_TURN: Angle = Angle::degrees(25);
const COURSE_TOLERANCE: Angle = Angle::degrees(10);
const AIM_TOLERANCE: Angle = Angle::degrees(2);

/// What a pilot wants of its ship.
pub(super) struct Plan {
    pub aim: Angle,
    pub purpose: Purpose,
    pub thrust: bool,
    pub fire: bool,
}

/// Why a pilot wants a heading, which says how exact it must be and what it may cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Travel,
    Shoot,
    Dodge,
}

#[derive(Debug, Default)]
pub(super) struct Helm {
    /// The ship's intent once every command sent has landed.
    intent: Option<Intent>,
    credit: i32,
    now: Tick,
    lag_ticks: u8,
}

impl Helm {
    pub fn observe<G: ShipGame>(&mut self, mut intent: Intent, think: &Think<G>) {
        let short = |ticks: Tick| u8::try_from(ticks).unwrap_or(u8::MAX);
        let earned = short(think.tick().abs_diff(self.now));
        self.credit = (self.credit + i32::from(earned)).min(MAX_CREDIT);
        think.in_flight().for_each(|(_, command)| intent.apply(command));
        (self.intent, self.now) = (Some(intent), think.tick());
        self.lag_ticks = short(think.lag_ticks());
    }

    pub fn intent(&self) -> Option<Intent> {
        self.intent
    }

    pub fn lag_ticks(&self) -> i32 {
        self.lag_ticks.into()
    }

    /// Sends what the plan changes, as far as that is worth its cost.
    pub fn follow<G: ShipGame>(&mut self, plan: &Plan, think: &mut Think<G>) {
        let floor = if plan.purpose == Purpose::Dodge { MIN_DODGE_CREDIT } else { MIN_CREDIT };
        self.send(Command::Thrust(plan.thrust), floor, think);

        let held = self.intent.and_then(Intent::aim);
        let error = held.map_or(Angle::HALF, |held| held.distance(plan.aim));
        let tolerance =
            if plan.purpose == Purpose::Shoot { AIM_TOLERANCE } else { COURSE_TOLERANCE };
        let affordable = error > tolerance && self.credit >= COST;
        if error > SHARP_TURN || affordable || self.credit >= SPARE_CREDIT {
            self.send(Command::aim(plan.aim), floor, think);
        }
        self.send(Command::Fire(plan.fire), floor, think);
    }

    /// Sends a command, if it changes anything and can be paid for.
    pub fn ask<G: ShipGame>(&mut self, command: Command, think: &mut Think<G>) {
        self.send(command, MIN_CREDIT, think);
    }

    fn send<G: ShipGame>(&mut self, command: Command, floor: i32, think: &mut Think<G>) {
        let Some(before) = self.intent else { return };
        let mut after = before;
        after.apply(command);
        if after != before && self.credit - COST >= floor {
            think.send(command);
            self.intent = Some(after);
            self.credit -= COST;
        }
    }
}
