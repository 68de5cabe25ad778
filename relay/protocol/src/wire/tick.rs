//! A tick on the wire: a flag byte, then a seat and a code for each event.
//!
//! The tick's number is left out, since every tick is sent, in order. The codebook starts empty
//! after each sync tick. So one encoding serves every reader, those who join at a snapshot too.

use bytes::Bytes;
use tickwire_sim::{Event, Invalid, TickEvents};

use super::Codebook;
use super::codebook::SPELT_OUT;
use super::message::{put, take};

const TICK: u8 = 0x80;
const SYNC_TICK: u8 = 0x81;

const JOIN: u8 = SPELT_OUT + 1;
const AWAY: u8 = SPELT_OUT + 2;
const BACK: u8 = SPELT_OUT + 3;
const LEAVE: u8 = SPELT_OUT + 4;
const LOCK: u8 = SPELT_OUT + 5;
const PAUSE: u8 = SPELT_OUT + 6;

/// Writes or reads the consecutive ticks of a room, from tick 1 or from after a sync tick.
#[derive(Clone, Default)]
pub struct TickCodec {
    codebook: Codebook,
}

impl TickCodec {
    pub(super) fn is_tick(message: &[u8]) -> bool {
        matches!(message.first(), Some(&(TICK | SYNC_TICK)))
    }

    /// Writes the next tick.
    pub fn encode(&mut self, tick: &TickEvents) -> Bytes {
        let mut out = vec![if tick.sync { SYNC_TICK } else { TICK }];
        for event in &tick.events {
            out.push(event.seat().0);
            match event {
                Event::Do { command, .. } => self.codebook.encode(command, &mut out),
                Event::Join { name, id, .. } => put(&mut out, &(JOIN, name, id)),
                Event::Away { .. } => out.push(AWAY),
                Event::Back { .. } => out.push(BACK),
                Event::Leave { reason, .. } => put(&mut out, &(LEAVE, reason)),
                Event::Lock { locked, .. } => put(&mut out, &(LOCK, locked)),
                Event::Pause { paused, .. } => put(&mut out, &(PAUSE, paused)),
                _ => unreachable!("every event has a form on the wire"),
            }
        }
        self.end(tick.sync);
        out.into()
    }

    /// Reads the next tick.
    pub fn decode(&mut self, mut bytes: &[u8]) -> Result<TickEvents, Invalid> {
        let bytes = &mut bytes;
        let sync = take::<u8>(bytes)? == SYNC_TICK;
        let mut events = Vec::new();
        while !bytes.is_empty() {
            let seat = take(bytes)?;
            let code = bytes.first().copied().filter(|code| (JOIN..=PAUSE).contains(code));
            *bytes = &bytes[usize::from(code.is_some())..];
            events.push(match code {
                Some(JOIN) => Event::Join { seat, name: take(bytes)?, id: take(bytes)? },
                Some(AWAY) => Event::Away { seat },
                Some(BACK) => Event::Back { seat },
                Some(LOCK) => Event::Lock { seat, locked: take(bytes)? },
                Some(PAUSE) => Event::Pause { seat, paused: take(bytes)? },
                Some(_) => Event::Leave { seat, reason: take(bytes)? },
                None => Event::Do { seat, command: self.codebook.decode(bytes)? },
            });
        }
        self.end(sync);
        Ok(TickEvents { events, sync })
    }

    fn end(&mut self, sync: bool) {
        if sync {
            self.codebook = Codebook::default();
        }
    }
}
