//! A player.

use serde::{Deserialize, Serialize};
use tickwire_physics::{BodyId, RopeId};
use tickwire_sim::Seat;

use super::{ACTION_TICKS, Bearing, Intent, MAX_OWED_TICKS};

/// A seated player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Driver {
    /// Their seat.
    pub seat: Seat,
    /// What they drive.
    pub vehicle: BodyId,
    /// Whether their link is lost. The vehicle then idles.
    pub away: bool,
    /// What their commands add up to.
    pub intent: Intent,
    /// Where the turret last fired the laser or the hook.
    pub aim: Bearing,
    /// The rope from the vehicle to what the hook holds.
    pub rope: Option<RopeId>,
    /// How much longer the laser stays on, whatever their intent.
    pub(super) pulse_ticks: u8,
    /// What their latest acts still cost.
    pub(super) owed_ticks: u8,
}

impl Driver {
    pub(super) fn new(seat: Seat, vehicle: BodyId, aim: Bearing) -> Self {
        let intent = Intent::IDLE;
        Self { seat, vehicle, away: false, intent, aim, rope: None, pulse_ticks: 0, owed_ticks: 0 }
    }

    /// The intent that the vehicle follows.
    pub fn acting(&self) -> Intent {
        if self.away { Intent::IDLE } else { self.intent }
    }

    /// Whether the laser is on.
    pub fn is_firing(&self) -> bool {
        self.acting().laser.is_some() || self.pulse_ticks > 0
    }

    /// Pays for an act, unless too much is owed.
    pub(super) fn pay(&mut self) -> bool {
        let can_pay = self.owed_ticks <= MAX_OWED_TICKS - ACTION_TICKS;
        self.owed_ticks += if can_pay { ACTION_TICKS } else { 0 };
        can_pay
    }
}
