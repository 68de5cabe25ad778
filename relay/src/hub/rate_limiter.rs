//! Rate limits for each address: on handshakes, hellos, new rooms and wrong passwords.

use std::collections::BTreeMap;
use std::time::Duration;

use tickwire_protocol::Time;

use crate::allowance::{Allowance, Rate};
use crate::limits::MAX_ADDRESSES;
use crate::places::Source;
use crate::{Cause, Limits, Rejection};

const MINUTE: Duration = Duration::from_mins(1);
/// An address may replace all its connections once in this time. Old records are swept as often.
const TURNOVER_TIME: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Handshake,
    Hello,
    NewRoom,
    WrongPassword,
}

pub struct RateLimiter {
    /// In the order of [`Action`], as is each record.
    rates: [Rate; 4],
    /// Addresses that do not fit in the map share the record under `None`.
    records: BTreeMap<Option<Source>, [Allowance; 4]>,
    next_sweep: Time,
}

impl RateLimiter {
    pub fn new(limits: &Limits) -> Self {
        let connections = Rate { count: limits.connections_per_address as u32, per: TURNOVER_TIME };
        let rates = [
            connections,
            connections,
            Rate { count: limits.new_rooms_per_minute, per: MINUTE },
            Rate { count: limits.wrong_passwords_per_minute, per: MINUTE },
        ];
        Self { rates, records: BTreeMap::new(), next_sweep: Time::ZERO }
    }

    /// Counts an action, or refuses it if the address is over its limit.
    pub fn allow(&mut self, action: Action, source: Source, now: Time) -> Result<(), Rejection> {
        if source == Source::LOCAL && action != Action::WrongPassword {
            return Ok(());
        }
        let rate = self.rates[action as usize];
        self.record(source, now)[action as usize]
            .spend(rate, now)
            .then_some(())
            .ok_or_else(|| too_many(action, source))
    }

    /// Judges a password. Once too many were wrong the right one is refused too, or the answer
    /// would still tell a guesser.
    pub fn judge(&mut self, is_right: bool, source: Source, now: Time) -> Result<(), Rejection> {
        let action = Action::WrongPassword;
        let rate = self.rates[action as usize];
        if !is_right {
            self.allow(action, source, now)?;
            Err(Cause::Password.because(format_args!("{} gave a wrong password", source.ip())))
        } else if self.record(source, now)[action as usize].has_some(rate, now) {
            Ok(())
        } else {
            Err(too_many(action, source))
        }
    }

    fn record(&mut self, source: Source, now: Time) -> &mut [Allowance; 4] {
        if now >= self.next_sweep {
            self.next_sweep = now + TURNOVER_TIME;
            self.records.retain(|_, record| !record.iter().all(|left| left.is_whole(now)));
        }
        let has_space =
            self.records.len() < MAX_ADDRESSES || self.records.contains_key(&Some(source));
        self.records.entry(has_space.then_some(source)).or_default()
    }
}

fn too_many(action: Action, source: Source) -> Rejection {
    let what = match action {
        Action::Handshake | Action::Hello => "connections",
        Action::NewRoom => "new rooms",
        Action::WrongPassword => "wrong passwords",
    };
    Cause::Rate.because(format_args!(
        "too many {what} have come from {}: try again in a minute",
        source.ip()
    ))
}
