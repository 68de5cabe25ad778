//! What a client knows of its room.

use std::time::Duration;

use tickwire_protocol::wire::{Lateness, Lineage, Start, Welcome};
use tickwire_protocol::{Header, Time};
use tickwire_sim::{PlayerId, StateHash, Tick};

use crate::clock::Clock;
use crate::pace::{Load, Pace};

/// What is known once a relay has welcomed the client.
pub struct Room {
    pub header: Header,
    pub lineage: Lineage,
    pub player: PlayerId,
    pub clock: Clock,
    pub round: u32,
    pub phase: Phase,
    /// Whether the relay has been told, in this round, that the client is caught up.
    pub told_caught_up: bool,
    /// Whether it asks for its seats before it has caught up.
    pub sits_early: bool,
    pub next_ping: Time,
    pub last_tick_arrived: Time,
    /// When the latest command is next repeated, and until when, in a room with slack.
    pub nudges: Option<(Time, Time)>,
    /// The highest tick ever run. Ticks up to it have shown their effects.
    pub furthest: Tick,
    pub out_of_step: bool,
    /// Whether the game has crashed in this round.
    pub has_crashed: bool,
    pub pace: Option<Pace>,
    pub load: Load,
    /// The share of its rate at which the room runs.
    pub speed_percent: u8,
    /// The state that the relay has asked for, while it is being zipped.
    pub upload: Option<(Tick, StateHash)>,
    pub lateness: Vec<Lateness>,
    /// The relay wants to know when this tick has run.
    pub probe: Option<Tick>,
    /// The game has crashed in prediction, which rests until this tick is confirmed.
    pub predict_from: Tick,
}

pub enum Phase {
    /// There is no state to run the inbox on: its `Start`, or else its snapshot, is yet to come.
    Loading(Option<Start>),
    CatchingUp {
        from: Tick,
        to: Tick,
    },
    Live,
}

impl Room {
    pub fn new(Welcome { header, lineage, head, player, .. }: Welcome, now: Time) -> Self {
        Self {
            clock: Clock::new(header.rate, head, now),
            header,
            lineage,
            player,
            round: 0,
            phase: Phase::Loading(None),
            told_caught_up: false,
            sits_early: false,
            next_ping: now,
            last_tick_arrived: now,
            nudges: None,
            furthest: 0,
            out_of_step: false,
            has_crashed: false,
            pace: None,
            load: Load::new(now),
            speed_percent: 100,
            upload: None,
            lateness: Vec::new(),
            probe: None,
            predict_from: 0,
        }
    }

    pub fn slack(&self) -> Duration {
        Duration::from_millis(self.header.slack_ms.into())
    }

    pub fn begin_round(&mut self, round: u32) {
        self.round = round;
        (self.told_caught_up, self.has_crashed) = (false, false);
    }
}
