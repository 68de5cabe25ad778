//! Slowing a room when most of its players cannot keep up.

use tickwire_protocol::Time;
use tickwire_protocol::wire::ToClient;
use tickwire_protocol::wire::limits::MIN_SPEED_PERCENT;
use tickwire_sim::PlayerId;

use super::{Clock, Room};
use crate::limits::SPEED_AT_MOST_EVERY;

impl Room {
    /// The share of its rate at which it runs.
    pub fn speed_percent(&self) -> u8 {
        self.clock.as_ref().map_or(100, Clock::speed_percent)
    }

    /// A client says what it can keep up with.
    pub(super) fn handle_speed(&mut self, id: PlayerId, percent: u8, now: Time) {
        if let Some(member) = self.members.get_mut(&id) {
            member.speed_percent = percent.clamp(MIN_SPEED_PERCENT, 100);
            self.next_speed_review.get_or_insert(now);
        }
    }

    /// Call it just after the tick that was `due`, since clients count the new speed from a tick.
    pub(super) fn tend_speed(&mut self, due: Time, now: Time) {
        if self.next_speed_review.take_if(|review| now >= *review).is_none() {
            return;
        }
        // Somebody's coming or going can change the majority too.
        if self.members.values().any(|member| member.speed_percent < 100) {
            self.next_speed_review = Some(now + SPEED_AT_MOST_EVERY);
        }
        let (old, new, room) = (self.speed_percent(), self.bearable_speed(now), &self.header.room);
        if new == old || self.clock.is_none() {
            return;
        } else if old == 100 {
            tracing::warn!(%room, percent = new, "most players cannot keep up, so the room slows");
        } else if new == 100 {
            tracing::info!(%room, "the room is back at full speed");
        }
        self.clock = Some(Clock::at_speed(&self.header, due, new));
        self.send_to_all(ToClient::Speed(new).encode());
    }

    /// The highest that at least half of the seated connections keep up with.
    fn bearable_speed(&self, now: Time) -> u8 {
        let referee = self.terms.referee.and_then(|id| self.members.get(&id));
        if referee.is_some_and(|it| it.may_vote(now) && it.speed_percent == 100) {
            return 100;
        }
        let seated = self.seated_connections();
        let present = seated.iter().filter_map(|id| self.members.get(id));
        // One that has just connected again says what it can keep up with before its first ping.
        let present = present.filter(|member| member.ping.is_some() && !member.is_silent(now));
        let mut speeds = Vec::from_iter(present.map(|member| member.speed_percent));
        speeds.sort_unstable();
        speeds.get(speeds.len() / 2).copied().unwrap_or(100)
    }
}
