//! A tick on the wire. The long form is a flag byte, then a seat and a code for each event. The
//! short form has only commands of known shapes, each with its seat and its code in one byte.
//!
//! The tick's number is left out, since every tick is sent, in order. The codebook starts empty
//! after each sync tick. So one encoding serves every reader, those who join at a snapshot too.
//!
//! A large command is spread over the ticks before its own, so that no tick takes long to arrive.

use std::collections::BTreeMap;

use bytes::Bytes;
use tickwire_sim::{Event, Invalid, Plain, Seat, TickEvents};

use super::Codebook;
use super::codebook::SPELT_OUT;
use super::encoding::{malformed, put, take};
use super::limits::{MAX_COMMAND_BYTES, SMALL_COMMAND_BYTES};

/// Lower first bytes are those of other messages.
const TICK: u8 = 0x1e;
const SYNC_TICK: u8 = 0x1f;
const FIRST_SHORT: u8 = 0x20;

const JOIN: u8 = SPELT_OUT + 1;
const AWAY: u8 = SPELT_OUT + 2;
const BACK: u8 = SPELT_OUT + 3;
const LEAVE: u8 = SPELT_OUT + 4;
const LOCK: u8 = SPELT_OUT + 5;
const PAUSE: u8 = SPELT_OUT + 6;
const DATA: u8 = SPELT_OUT + 7;
/// Some of a command that a later tick will have, after an offset.
const PIECE: u8 = SPELT_OUT + 8;
/// A command, less its pieces.
const REST: u8 = SPELT_OUT + 9;
/// A length and that many bytes follow this and each higher code, so that a reader can skip it.
const ACCOUNT: u8 = SPELT_OUT + 10;
/// This and all higher codes are for later releases.
const FIRST_UNKNOWN: u8 = SPELT_OUT + 11;

/// Writes or reads the consecutive ticks of a room, from tick 1 or from after a sync tick.
#[derive(Clone, Default)]
pub struct TickCodec {
    codebook: Codebook,
    /// One more than the highest seat since the last sync.
    seats: u16,
    /// What has gone ahead of each seat's next large command, since the last sync.
    pieces: BTreeMap<Seat, Vec<u8>>,
    /// The pieces that the next tick is to start with, as they go on the wire.
    unsent: Vec<u8>,
}

impl TickCodec {
    /// Whether a message to a client is a tick.
    pub fn is_tick(message: &[u8]) -> bool {
        message.first().is_none_or(|first| *first >= TICK)
    }

    /// Whether a message is a sync tick.
    pub fn is_sync(message: &[u8]) -> bool {
        message.first() == Some(&SYNC_TICK)
    }

    /// How many bytes of `command` have yet to go ahead of its tick.
    pub fn bytes_to_send(&self, seat: Seat, command: &Plain) -> usize {
        let sent = self.pieces.get(&seat).filter(|sent| command.as_bytes().starts_with(sent));
        command.as_bytes().len() - sent.map_or(0, Vec::len)
    }

    /// Has the next tick carry up to `max_bytes` more of a command that a later one will have.
    pub fn send_ahead(&mut self, seat: Seat, command: &Plain, max_bytes: usize) {
        let (all, left) = (command.as_bytes(), self.bytes_to_send(seat, command));
        let offset = all.len() - left;
        let bytes = &all[offset..][..left.min(max_bytes)];
        put(&mut self.unsent, &(seat, PIECE, offset, bytes));
        self.add_piece(seat, offset, bytes).expect("it continues what has been sent");
    }

    fn add_piece(&mut self, seat: Seat, offset: usize, bytes: &[u8]) -> Result<(), Invalid> {
        let kept = self.pieces.entry(seat).or_default();
        if offset > kept.len() || offset + bytes.len() > MAX_COMMAND_BYTES {
            return Err(malformed());
        }
        kept.truncate(offset);
        kept.extend_from_slice(bytes);
        Ok(())
    }

    fn encode_command(&mut self, seat: Seat, command: &Plain, out: &mut Vec<u8>) {
        let all = command.as_bytes();
        if all.len() <= SMALL_COMMAND_BYTES {
            return self.codebook.encode(command, out);
        }
        let offset = all.len() - self.bytes_to_send(seat, command);
        put(out, &(REST, offset, &all[offset..]));
        self.pieces.remove(&seat);
    }

    /// Writes the next tick.
    pub fn encode(&mut self, tick: &TickEvents) -> Bytes {
        self.encode_short(tick).unwrap_or_else(|| self.encode_long(tick)).into()
    }

    fn encode_short(&self, tick: &TickEvents) -> Option<Vec<u8>> {
        let mut out = (!tick.sync && self.unsent.is_empty())
            .then(|| Vec::with_capacity(3 * tick.events.len()))?;
        for event in &tick.events {
            let Event::Do { seat, command } = event else { return None };
            (command.as_bytes().len() <= SMALL_COMMAND_BYTES).then_some(())?;
            let seat = Some(u16::from(seat.0)).filter(|seat| *seat < self.seats)?;
            let both = u16::from(self.codebook.code_of(command)?) * self.seats + seat;
            out.push(FIRST_SHORT.checked_add(both.try_into().ok()?)?);
            Codebook::put_integers(command, &mut out);
        }
        Some(out)
    }

    fn encode_long(&mut self, tick: &TickEvents) -> Vec<u8> {
        let mut out = vec![if tick.sync { SYNC_TICK } else { TICK }];
        out.append(&mut self.unsent);
        for event in &tick.events {
            out.push(event.seat().0);
            match event {
                Event::Do { seat, command } => self.encode_command(*seat, command, &mut out),
                Event::Join { name, id, .. } => put(&mut out, &(JOIN, name, id)),
                Event::Away { .. } => out.push(AWAY),
                Event::Back { .. } => out.push(BACK),
                Event::Leave { reason, .. } => put(&mut out, &(LEAVE, reason)),
                Event::Lock { locked, .. } => put(&mut out, &(LOCK, locked)),
                Event::Pause { paused, .. } => put(&mut out, &(PAUSE, paused)),
                Event::Data { data, .. } => put(&mut out, &(DATA, data.as_bytes())),
                Event::Account { account, .. } => put(&mut out, &(ACCOUNT, account.as_str())),
                _ => unreachable!("every event has a form on the wire"),
            }
        }
        self.learn(tick);
        out
    }

    /// Reads the next tick.
    pub fn decode(&mut self, mut bytes: &[u8]) -> Result<TickEvents, Invalid> {
        match bytes.first() {
            Some(&(TICK | SYNC_TICK)) => self.decode_long(&mut bytes),
            _ => self.decode_short(&mut bytes),
        }
    }

    fn decode_short(&self, bytes: &mut &[u8]) -> Result<TickEvents, Invalid> {
        let mut events = Vec::new();
        while let Some(byte) = bytes.split_off_first() {
            let both = u16::from(byte.checked_sub(FIRST_SHORT).ok_or_else(malformed)?);
            let code = both.checked_div(self.seats).ok_or_else(malformed)?;
            let (seat, command) =
                (Seat((both % self.seats) as u8), self.codebook.fill(code as u8, bytes)?);
            events.push(Event::Do { seat, command });
        }
        Ok(TickEvents { events, sync: false })
    }

    fn decode_long(&mut self, bytes: &mut &[u8]) -> Result<TickEvents, Invalid> {
        let sync = take::<u8>(bytes)? == SYNC_TICK;
        let mut events = Vec::new();
        while !bytes.is_empty() {
            let seat = take(bytes)?;
            let code = bytes.first().copied().filter(|code| *code >= JOIN);
            *bytes = &bytes[usize::from(code.is_some())..];
            events.push(match code {
                Some(JOIN) => Event::Join { seat, name: take(bytes)?, id: take(bytes)? },
                Some(AWAY) => Event::Away { seat },
                Some(BACK) => Event::Back { seat },
                Some(LOCK) => Event::Lock { seat, locked: take(bytes)? },
                Some(PAUSE) => Event::Pause { seat, paused: take(bytes)? },
                Some(DATA) => Event::Data { seat, data: Plain::from_bytes(take(bytes)?)? },
                Some(ACCOUNT) => Event::Account { seat, account: take::<&str>(bytes)?.parse()? },
                Some(code @ (PIECE | REST)) => {
                    self.add_piece(seat, take(bytes)?, take(bytes)?)?;
                    if code == PIECE {
                        continue;
                    }
                    let whole = self.pieces.remove(&seat).unwrap_or_default();
                    Event::Do { seat, command: Plain::from_bytes(&whole)? }
                }
                Some(FIRST_UNKNOWN..) => {
                    take::<&[u8]>(bytes)?;
                    continue;
                }
                Some(_) => Event::Leave { seat, reason: take(bytes)? },
                None => Event::Do { seat, command: self.codebook.decode(bytes)? },
            });
        }
        if !joins_are_whole(&events) {
            return Err(malformed());
        }
        let tick = TickEvents { events, sync };
        self.learn(&tick);
        Ok(tick)
    }

    fn learn(&mut self, tick: &TickEvents) {
        let seats = tick.events.iter().map(|event| u16::from(event.seat().0) + 1);
        self.seats = seats.fold(self.seats, u16::max);
        if tick.sync {
            *self = Self::default();
        }
    }
}

/// Whether each `Account` and `Data` event comes right after its seat's join, once and in that order.
/// A log has no other place for them, so a recording would differ from what was played.
fn joins_are_whole(events: &[Event<Plain>]) -> bool {
    events.chunk_by(|_, next| next.is_part_of_join()).all(|group| match group {
        [only] => !only.is_part_of_join(),
        [Event::Join { seat, .. }, parts @ ..] => {
            matches!(parts, [_] | [Event::Account { .. }, Event::Data { .. }])
                && parts.iter().all(|part| part.seat() == *seat)
        }
        _ => false,
    })
}
