//! Sending commands at a person's pace, and learning how late they land.

use tickwire_sim::geometry::Angle;
use tickwire_sim::{Think, Tick};

use crate::ships::{Command, Intent, ShipGame, Steering};

// A bot earns one credit a tick and pays for every command, which holds it to three a second.
const COST: i32 = 10;
/// Bounds the burst at the start of a fight.
const MAX_CREDIT: i32 = 90;
/// It goes into debt down to here for a switch or a sharp turn.
const MIN_CREDIT: i32 = -40;
/// With this much saved it makes even the smallest correction.
const SPARE_CREDIT: i32 = 60;

const SHARP_TURN: Angle = Angle::degrees(25);
const COURSE_TOLERANCE: Angle = Angle::degrees(10);
const AIM_TOLERANCE: Angle = Angle::degrees(2);

/// A command that has not shown after this long was dropped or refused.
const PATIENCE_TICKS: u8 = 30;

#[derive(Debug, Default)]
pub(super) struct Helm {
    /// The ship's intent once every command sent has landed.
    intent: Option<Intent>,
    credit: i32,
    now: Tick,
    sent_at: Tick,
    /// An aim that is being timed, and when it was sent.
    timed: Option<(Steering, Tick)>,
    /// How long the last two timed aims took to show.
    lags_ticks: [u8; 2],
}

impl Helm {
    pub fn observe(&mut self, shown: Intent, now: Tick) {
        let since = |then: Tick| u8::try_from(now.abs_diff(then)).unwrap_or(u8::MAX);
        self.credit = (self.credit + i32::from(since(self.now))).min(MAX_CREDIT);
        self.now = now;
        if let Some((steering, sent_at)) = self.timed {
            if steering == shown.steering {
                self.lags_ticks = [self.lags_ticks[1], since(sent_at).min(PATIENCE_TICKS)];
            }
            self.timed.take_if(|_| steering == shown.steering || since(sent_at) > PATIENCE_TICKS);
        }
        if self.intent.is_none() || since(self.sent_at) > PATIENCE_TICKS {
            self.intent = Some(shown);
        }
    }

    pub fn intent(&self) -> Option<Intent> {
        self.intent
    }

    /// The lesser of two, so that one slow command does not mislead the next.
    pub fn lag_ticks(&self) -> i32 {
        self.lags_ticks[0].min(self.lags_ticks[1]).max(1).into()
    }

    /// Turns towards `aim`, if the difference is worth a command.
    pub fn steer<G: ShipGame>(&mut self, aim: Angle, precise: bool, think: &mut Think<G>) {
        let error = self.intent.and_then(Intent::aim).map_or(Angle::HALF, |old| old.distance(aim));
        let tolerance = if precise { AIM_TOLERANCE } else { COURSE_TOLERANCE };
        let affordable = error > tolerance && self.credit >= COST;
        if error > SHARP_TURN || affordable || self.credit >= SPARE_CREDIT {
            self.ask(Command::aim(aim), think);
        }
    }

    /// Sends a command, if it changes anything and can be paid for.
    pub fn ask<G: ShipGame>(&mut self, command: Command, think: &mut Think<G>) {
        let Some(before) = self.intent else { return };
        let mut after = before;
        after.apply(command);
        if after != before && self.credit - COST >= MIN_CREDIT {
            think.send(command);
            (self.intent, self.sent_at) = (Some(after), self.now);
            self.credit -= COST;
            if after.steering != before.steering {
                self.timed.get_or_insert((after.steering, self.now));
            }
        }
    }
}
