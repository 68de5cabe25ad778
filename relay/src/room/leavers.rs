//! What a room remembers of those who have left it.

use std::collections::VecDeque;

use tickwire_sim::{Event, Invalid, LeaveReason, PlayerId, Roster, TickEvents};

use crate::limits::{REMEMBERED_KICKS, REMEMBERED_LEAVERS};

/// Who left, how many of their commands had run, and why.
pub type Leave = (PlayerId, u64, LeaveReason);

#[derive(Clone, Default)]
pub struct Leavers {
    latest: VecDeque<Leave>,
    kicked: VecDeque<PlayerId>,
}

impl Leavers {
    pub fn note(&mut self, id: PlayerId, ran: u64, reason: LeaveReason) {
        self.latest.push_back((id, ran, reason));
        self.kicked.extend((reason == LeaveReason::Kicked).then_some(id));
        self.latest.drain(..self.latest.len().saturating_sub(REMEMBERED_LEAVERS));
        self.kicked.drain(..self.kicked.len().saturating_sub(REMEMBERED_KICKS));
    }

    /// Applies a tick to `roster`, and notes who leaves in it.
    pub fn follow(&mut self, roster: &mut Roster, tick: &TickEvents) -> Result<(), Invalid> {
        for event in &tick.events {
            if let Event::Leave { seat, reason } = event
                && let Some(player) = roster.get(*seat)
            {
                self.note(player.id, player.commands, *reason);
            }
            if !roster.apply(event) {
                return Err(Invalid::new("an event does not fit the seats"));
            }
        }
        Ok(())
    }

    /// The kicked, and the latest leavers.
    pub fn lists(&self) -> (Vec<PlayerId>, Vec<Leave>) {
        (self.kicked.clone().into(), self.latest.clone().into())
    }

    pub fn from_lists(kicked: Vec<PlayerId>, latest: Vec<Leave>) -> Self {
        Self { kicked: kicked.into(), latest: latest.into() }
    }

    pub fn last_leave(&self, id: PlayerId) -> Option<(u64, LeaveReason)> {
        let found = self.latest.iter().rfind(|(leaver, ..)| *leaver == id);
        found.map(|&(_, ran, reason)| (ran, reason))
    }

    /// It holds for all of a connection's players, or one could come back as another.
    pub fn was_kicked(&self, id: PlayerId) -> bool {
        self.kicked.iter().any(|kicked| kicked.local_number(id).is_some())
    }
}
