//! What a room knows about one connection.

use std::collections::VecDeque;

use tickwire_protocol::wire::{Codebook, Ping};
use tickwire_protocol::{Ticket, Time};
use tickwire_sim::{Name, PlayerId, Tick};

use super::audience::OpenPings;
use super::uploads::Upload;
use super::vote::Reputation;
use crate::ConnectionId;
use crate::allowance::Allowance;
use crate::limits::{FAILURE_MEMORY, MAX_FAILURES, REQUEST_AT_MOST_EVERY, SILENCE_UNTIL_AWAY};

pub struct Member {
    pub connection: ConnectionId,
    /// Rises in order of arrival.
    pub arrival: u64,
    /// The id of its hello's key, which tells an account's devices apart, and that hello's dial.
    pub dial: Option<(PlayerId, u32)>,
    /// One that the relay has checked.
    pub ticket: Option<Ticket>,
    /// The name under which it last chatted.
    pub chat_name: Option<Name>,
    pub chat: Allowance,
    /// Limits how often this client can claim a result.
    pub claims: Allowance,
    pub heard: Time,
    pub messages: Allowance,
    pub ping: Option<Ping>,
    pub open_pings: OpenPings,
    pub codebook: Codebook,
    /// The local player whose messages these are.
    pub local: u8,
    pub progress: Progress,
    /// Whether it would rather have the next snapshot than go on catching up.
    pub wants_newer_base: bool,
    /// Rises whenever the client is made to start or simulate again.
    pub round: u32,
    /// The round in which it was last made to start.
    pub started_round: u32,
    /// The base that it started from, if it did.
    pub base: Option<(u64, Tick)>,
    /// Reports up to this tick are about ticks that closed before the client took part.
    pub answers_after: Tick,
    /// The highest tick that it is known to have got through.
    pub passed: Tick,
    /// The tick that it was last asked that about.
    pub probed: Option<Tick>,
    /// Whether it has said goodbye, and only waits for its last commands to run.
    pub is_leaving: bool,
    pub upload: Option<Upload>,
    /// Whether it has ever kept the room waiting for an upload.
    pub stalled_upload: bool,
    pub next_lateness: Time,
    /// The share of the room's rate that it says it can keep up with.
    pub speed_percent: u8,
    pub has_asked_for_map: bool,
    failures: VecDeque<Time>,
    next_request: Time,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    CatchingUp,
    CaughtUp,
    /// It failed the check at `tick`, and waits for a snapshot from then or later.
    Wrong {
        tick: Tick,
        patience_ends: Time,
    },
    /// It could load none of the room's snapshots, and waits for another.
    Stuck,
    /// The game crashed in this tick. It waits for a later snapshot, or for the room to go back.
    Crashed(Tick),
    /// It is sent the stream late, and has no part in checks, uploads or crashes.
    Delayed,
    /// The same, and it waits for the next snapshot to be let out.
    DelayedAndWrong,
}

impl Member {
    pub fn new(connection: ConnectionId, arrival: u64, now: Time) -> Self {
        Self {
            connection,
            arrival,
            dial: None,
            ticket: None,
            chat_name: None,
            chat: Allowance::default(),
            claims: Allowance::default(),
            heard: now,
            messages: Allowance::default(),
            ping: None,
            open_pings: OpenPings::default(),
            codebook: Codebook::default(),
            local: 0,
            progress: Progress::CatchingUp,
            wants_newer_base: false,
            round: 0,
            started_round: 0,
            base: None,
            answers_after: 0,
            passed: 0,
            probed: None,
            is_leaving: false,
            upload: None,
            stalled_upload: false,
            next_lateness: now,
            speed_percent: 100,
            has_asked_for_map: false,
            failures: VecDeque::new(),
            next_request: now,
        }
    }

    /// The same client on a new connection, which does not clear its record.
    pub fn reconnected(self, connection: ConnectionId, now: Time) -> Self {
        let Self { arrival, failures, next_request, stalled_upload, chat, claims, .. } = self;
        let new = Self::new(connection, arrival, now);
        Self { failures, next_request, stalled_upload, chat, claims, ..new }
    }

    pub fn tickets_name(&self) -> Option<Name> {
        self.ticket.as_ref()?.claims().name.clone()
    }

    pub fn is_delayed(&self) -> bool {
        matches!(self.progress, Progress::Delayed | Progress::DelayedAndWrong)
    }

    pub fn is_silent(&self, now: Time) -> bool {
        now - self.heard >= SILENCE_UNTIL_AWAY
    }

    /// Whether it holds, or is on its way to, a state that is not known to be wrong.
    pub fn is_sound(&self) -> bool {
        matches!(self.progress, Progress::CatchingUp | Progress::CaughtUp)
    }

    pub fn has_state(&self) -> bool {
        !matches!(self.progress, Progress::Stuck | Progress::Crashed(_)) && !self.is_delayed()
    }

    pub fn awaits_snapshot(&self) -> bool {
        self.progress == Progress::Stuck
            || (self.progress == Progress::CatchingUp && self.wants_newer_base)
    }

    pub fn crashed_at(&self) -> Option<Tick> {
        if let Progress::Crashed(tick) = self.progress { Some(tick) } else { None }
    }

    /// Whether it runs the ticks as they come, rightly or not.
    pub fn keeps_up(&self) -> bool {
        matches!(self.progress, Progress::CaughtUp | Progress::Wrong { .. })
    }

    pub fn may_vote(&self, now: Time) -> bool {
        self.keeps_up() && !self.is_silent(now)
    }

    pub fn reputation(&self, now: Time) -> Reputation {
        match self.progress {
            Progress::Wrong { .. } => Reputation::Wrong,
            _ if self.keeps_failing(now) => Reputation::Poor,
            _ => Reputation::Good,
        }
    }

    pub fn note_failure(&mut self, now: Time) {
        self.failures.push_front(now);
        self.failures.truncate(MAX_FAILURES);
    }

    pub fn keeps_failing(&self, now: Time) -> bool {
        self.failures.get(MAX_FAILURES - 1).is_some_and(|first| now - *first < FAILURE_MEMORY)
    }

    /// Whether to grant a request that costs the whole room something.
    pub fn may_request(&mut self, now: Time) -> bool {
        let granted = now >= self.next_request && !self.keeps_failing(now);
        if granted {
            self.next_request = now + REQUEST_AT_MOST_EVERY;
        }
        granted
    }
}
