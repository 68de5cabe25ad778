//! When to dial, when a link counts as lost, and when to give up.

use std::time::Duration;

use tickwire_protocol::Time;
use tickwire_protocol::wire::limits::PING_INTERVAL;
use tickwire_sim::Invalid;

use crate::Failure;

/// How long any one attempt may take.
const DIAL_TIME: Duration = Duration::from_secs(5);
/// How long a lost connection is tried for: enough for a relay to restart.
const RECONNECT_TIME: Duration = Duration::from_secs(60);
/// The pause after an attempt that failed.
const REDIAL_PAUSE: Duration = Duration::from_millis(250);
/// A link that worked is replaced at once, unless it is as young as this.
const SHORTEST_LINK: Duration = Duration::from_millis(50);
/// Pongs come five times a second, so this much silence is a dead link. It is short enough for a
/// new link to be up within the grace time.
const SILENCE_UNTIL_LOST: Duration = Duration::from_millis(2500);

pub struct Session {
    state: State,
    /// Since when there has been no working link.
    down_since: Option<Time>,
    connect_time: Duration,
    was_up: bool,
    dials: u32,
    last_error: Invalid,
}

enum State {
    None { dial_at: Time },
    Dialling { since: Time },
    Up { since: Time, heard: Time },
}

pub enum Action {
    Dial,
    GiveUp(Failure),
}

impl Session {
    pub fn new(connect_time: Duration, now: Time) -> Self {
        let last_error = Invalid::new("it did not answer");
        Self {
            state: State::None { dial_at: now },
            down_since: Some(now),
            connect_time,
            was_up: false,
            dials: 0,
            last_error,
        }
    }

    /// Has the message about a relay that never answers say which.
    pub fn name_relay(&mut self, name: impl FnOnce() -> String) {
        if self.dials == 1 {
            self.last_error = Invalid::new(format_args!("{}: it did not answer", name()));
        }
    }

    pub fn dials(&self) -> u32 {
        self.dials
    }

    pub fn is_up(&self) -> bool {
        matches!(self.state, State::Up { .. })
    }

    /// Whether the link is up, and no answer to a ping is overdue.
    pub fn is_lively(&self, now: Time) -> bool {
        matches!(self.state, State::Up { heard, .. } if now - heard < PING_INTERVAL * 3)
    }

    /// Whether messages that arrive belong to a link that still counts.
    pub fn has_link(&self) -> bool {
        !matches!(self.state, State::None { .. })
    }

    pub fn was_up(&self) -> bool {
        self.was_up
    }

    /// The relay has welcomed the client. Returns whether that replaces a lost link.
    pub fn welcomed(&mut self, now: Time) -> bool {
        self.state = State::Up { since: now, heard: now };
        let was_up = std::mem::replace(&mut self.was_up, true);
        self.down_since.take().is_some() && was_up
    }

    /// The relay has asked for a saved game before its welcome, which can take a while to send.
    pub fn allow_for_upload(&mut self, now: Time) {
        self.state = State::Dialling { since: now + RECONNECT_TIME };
        self.down_since = Some(now + RECONNECT_TIME);
    }

    /// The relay has answered, so the time for a first connection starts again.
    pub fn keep_trying(&mut self, now: Time) {
        self.down_since = Some(now);
    }

    /// The lost link did its job, so the next dial need not wait as after a failure.
    pub fn hurry(&mut self, now: Time) {
        if let State::None { dial_at } = &mut self.state {
            *dial_at = now + SHORTEST_LINK;
        }
    }

    pub fn heard(&mut self, now: Time) {
        if let State::Up { heard, .. } = &mut self.state {
            *heard = now;
        }
    }

    pub fn lost(&mut self, why: Invalid, now: Time) {
        let dial_at = match self.state {
            State::None { .. } => return,
            State::Dialling { .. } => now + REDIAL_PAUSE,
            State::Up { since, .. } => since + SHORTEST_LINK,
        };
        self.state = State::None { dial_at };
        self.down_since = Some(self.down_since.map_or(now, |since| since.min(now)));
        self.last_error = why;
    }

    pub fn poll(&mut self, now: Time) -> Option<Action> {
        match self.state {
            State::Up { heard, .. } if now - heard >= SILENCE_UNTIL_LOST => {
                self.lost(Invalid::new("the relay fell silent"), now);
            }
            State::Up { .. } => return None,
            _ if self.down_since.is_some_and(|since| now - since >= self.patience()) => {
                let failure = if self.was_up { Failure::Lost } else { Failure::Unreachable };
                return Some(Action::GiveUp(failure(self.last_error.clone())));
            }
            State::Dialling { since } if now - since < DIAL_TIME => return None,
            State::None { dial_at } if now < dial_at => return None,
            State::Dialling { .. } | State::None { .. } => {}
        }
        self.state = State::Dialling { since: now };
        self.dials = self.dials.saturating_add(1);
        Some(Action::Dial)
    }

    fn patience(&self) -> Duration {
        if self.was_up { RECONNECT_TIME } else { self.connect_time }
    }
}
