//! An input as a list of steps in time.
//!
//! Steps lie between separators rather than after lengths, so that a mutation which inserts or
//! removes bytes spoils one step and not all that follow.

use std::time::Duration;

use tickwire_protocol::Time;

const SEPARATOR: [u8; 2] = [0xf5, 0x7a];
/// A wait of up to this is in milliseconds. Longer ones count in `LONG_WAIT`s.
const MAX_SHORT_WAIT: u8 = 200;
/// 55 of them outlast every timeout of a connection.
const LONG_WAIT: Duration = Duration::from_millis(300);

pub struct Step<'a> {
    /// The time that passes first.
    pub wait: Duration,
    pub action: u8,
    /// Picks a connection, a lane or a size, as the action needs.
    pub choice: u8,
    pub bytes: &'a [u8],
}

pub fn steps(mut input: &[u8]) -> impl Iterator<Item = Step<'_>> {
    std::iter::from_fn(move || {
        let (&[wait, action, choice], rest) = input.split_first_chunk()?;
        let end = rest.windows(2).position(|pair| pair == SEPARATOR).unwrap_or(rest.len());
        input = rest.get(end + SEPARATOR.len()..).unwrap_or_default();
        let wait = match wait.saturating_sub(MAX_SHORT_WAIT) {
            0 => Duration::from_millis(wait.into()),
            long => LONG_WAIT * long.into(),
        };
        Some(Step { wait, action, choice, bytes: &rest[..end] })
    })
}

/// In every target, the action that only lets time pass.
pub const IDLE: u8 = 0;

/// Writes a seed.
#[derive(Default)]
pub struct Script {
    pub bytes: Vec<u8>,
    now: Time,
}

impl Script {
    pub fn push(&mut self, at: Time, action: u8, choice: u8, bytes: &[u8]) {
        let mut wait_ms = (at - self.now).as_millis();
        self.now = self.now.max(at);
        while wait_ms > u128::from(MAX_SHORT_WAIT) {
            self.bytes.extend([MAX_SHORT_WAIT, IDLE, 0].iter().chain(&SEPARATOR));
            wait_ms -= u128::from(MAX_SHORT_WAIT);
        }
        self.bytes.extend([wait_ms as u8, action, choice].iter().chain(bytes).chain(&SEPARATOR));
    }
}
