//! Reading a report.

use std::{collections::BTreeMap, io::Read};

use tickwire_protocol::{Account, Panic};
use tickwire_sim::{Invalid, Snapshot, Tick, TickEvents};

use crate::limits::{MAX_HELD_BYTES, MAX_REPORT_TICKS};
use crate::moments::{Moments, Opening};
use crate::{Error, annex::Annex, text};

pub enum Report {
    Desync(Box<Evidence>),
    Crash(Box<Opening>, BTreeMap<Tick, TickEvents>, Panic),
}

/// What a desync's report holds.
pub struct Evidence {
    pub opening: Opening,
    pub ticks: BTreeMap<Tick, TickEvents>,
    pub account: Account,
    pub own_state: Option<Snapshot>,
    pub room_state: Option<Snapshot>,
}

impl Report {
    pub fn read(report: impl Read) -> Result<Self, Error> {
        let mut moments = Moments::with_annex(text::decode(report)?.0);
        let opening = moments.next_part()?.expect("every log has a first part");
        let first = opening.snapshot.as_ref().map_or(0, |(checkpoint, _)| checkpoint.tick);
        let (mut ticks, mut text_bytes) = (BTreeMap::new(), 0);
        while let Some((tick, moment)) = moments.next_tick()? {
            text_bytes += moment.text_bytes;
            if text_bytes > MAX_HELD_BYTES {
                return Err(refusal(format!("it has over {} MiB of ticks", MAX_HELD_BYTES >> 20)));
            }
            ticks.insert(tick, moment.events);
        }
        if let Some(second) = moments.next_part()? {
            return Err(refusal(format!("it has a second header, on line {}", second.number)));
        }

        let Annex { account, own_state, room_state, panic } = moments.into_annex();
        if let Some(panic) = panic {
            if !(first + 1..=first + MAX_REPORT_TICKS).contains(&panic.tick) {
                return Err(refusal(format!(
                    "its crash is not within {MAX_REPORT_TICKS} ticks after tick {first}"
                )));
            }
            return Ok(Self::Crash(Box::new(opening), ticks, panic));
        }
        let mut account =
            account.ok_or_else(|| refusal("it has no `desync` line and no `crash` line".into()))?;
        account.agreed = account.agreed.max(first);
        let Account { tick, agreed, .. } = account;
        if tick <= agreed {
            return Err(refusal(format!("its failed check, {tick}, is not after tick {agreed}")));
        }
        if tick - first > MAX_REPORT_TICKS {
            return Err(refusal(format!("it spans more than {MAX_REPORT_TICKS} ticks")));
        }
        if account.own_hash == account.room_hash {
            return Err(refusal("the client's hash in it is the room's".into()));
        }
        Ok(Self::Desync(Box::new(Evidence { opening, ticks, account, own_state, room_state })))
    }
}

fn refusal(reason: String) -> Error {
    Error::NotAReport(Invalid::new(reason))
}
