//! What a room remembers of those who have left it.

use std::collections::VecDeque;

use tickwire_sim::{LeaveReason, PlayerId};

use crate::limits::{REMEMBERED_KICKS, REMEMBERED_LEAVERS};

#[derive(Clone, Default)]
pub struct Leavers {
    /// The latest, how many commands each had run, and why they left.
    latest: VecDeque<(PlayerId, u64, LeaveReason)>,
    kicked: VecDeque<PlayerId>,
}

impl Leavers {
    pub fn note(&mut self, id: PlayerId, ran: u64, reason: LeaveReason) {
        self.latest.push_back((id, ran, reason));
        self.kicked.extend((reason == LeaveReason::Kicked).then_some(id));
        self.latest.drain(..self.latest.len().saturating_sub(REMEMBERED_LEAVERS));
        self.kicked.drain(..self.kicked.len().saturating_sub(REMEMBERED_KICKS));
    }

    pub fn last_leave(&self, id: PlayerId) -> Option<(u64, LeaveReason)> {
        let found = self.latest.iter().rfind(|(leaver, ..)| *leaver == id);
        found.map(|&(_, ran, reason)| (ran, reason))
    }

    pub fn was_kicked(&self, id: PlayerId) -> bool {
        self.kicked.contains(&id)
    }
}
