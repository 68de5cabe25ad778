//! What each tick needs of a room's members, kept together so that it need not visit them.

use smallvec::SmallVec;
use tickwire_protocol::Time;
use tickwire_protocol::wire::limits::MAX_OPEN_PINGS;
use tickwire_sim::Invalid;

use crate::ConnectionId;

#[derive(Default)]
pub struct Audience {
    connections: SmallVec<[ConnectionId; 8]>,
    /// The unanswered pings, and the phases at which they came.
    pings: SmallVec<[(ConnectionId, u8); 4]>,
    /// How many times the room has answered its pings.
    answers: u64,
    /// No member can count as silent before this time.
    pub all_heard_until: Time,
    /// False if no member has a wrong state, or waits for a snapshot that it can load.
    pub may_need_repair: bool,
}

/// A member's unanswered pings. `count` is valid while `answers` equals that of the [`Audience`].
#[derive(Default)]
pub struct OpenPings {
    answers: u64,
    count: usize,
}

impl Audience {
    pub fn add(&mut self, connection: ConnectionId) {
        self.connections.push(connection);
        self.all_heard_until = Time::ZERO;
    }

    pub fn remove(&mut self, connection: ConnectionId) {
        self.connections.retain(|other| *other != connection);
        self.pings.retain(|(from, _)| *from != connection);
    }

    pub fn connections(&self) -> &[ConnectionId] {
        &self.connections
    }

    pub fn note_ping(
        &mut self,
        from: ConnectionId,
        open: &mut OpenPings,
        phase: u8,
    ) -> Result<(), Invalid> {
        let count = if open.answers == self.answers { open.count + 1 } else { 1 };
        if count > MAX_OPEN_PINGS {
            return Err(Invalid::new("pings were sent faster than they are answered"));
        }
        *open = OpenPings { answers: self.answers, count };
        self.pings.push((from, phase));
        Ok(())
    }

    pub fn take_pings(&mut self) -> impl Iterator<Item = (ConnectionId, u8)> {
        self.answers += 1;
        self.pings.drain(..)
    }
}
