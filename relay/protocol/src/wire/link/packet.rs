//! A packet's bytes. `docs/protocol.md` draws them.

use std::borrow::Cow;

use bytes::Bytes;
use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec_with_limit};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tickwire_sim::Invalid;

use super::numbers::Low;
use super::{MAX_PACKET_BYTES, MAX_SEGMENT_BYTES};
use crate::wire::Lane;
use crate::wire::encoding::{malformed, put, take};

const LIVE: u8 = 1;
const BULK: u8 = 2;
const DEFLATED: u8 = 4;
const SEES_LOSS: u8 = 8;
const SELECTIVE: u8 = 16;
const ACKNOWLEDGES: u8 = 32;
const BRIEF: u8 = 64;
const KNOWN_FLAGS: u8 = 127;

/// Deflate does not pay for its tables, or its time, on less than this.
const MIN_DEFLATED_BYTES: usize = 96;
/// Trying costs far more than sending, so after a poor result this many packets go as they are.
const DEFLATE_REST_PACKETS: u8 = 128;
/// The most that comes before the segments: the flags and three numbers.
pub const HEAD_BYTES: usize = 7;

/// What a packet says besides its number and its segments.
pub struct Head {
    /// The first segment of the other end's live lane that has not arrived.
    pub live_next: Option<u16>,
    /// Asks the other end to repeat itself sooner.
    pub sees_loss: bool,
    pub selective: Option<Selective>,
}

/// The segments held beyond each lane's first gap, as counts of missing and then of held ones.
#[derive(Serialize, Deserialize)]
pub struct Selective {
    pub live: Vec<(u16, u16)>,
    pub bulk_next: u16,
    pub bulk: Vec<(u16, u16)>,
}

pub struct Segment {
    pub bytes: Bytes,
    /// Whether the next segment belongs to the same message.
    pub continues: bool,
}

/// Consecutive segments of one lane, on their way out.
pub struct Departure<'a> {
    pub lane: Lane,
    pub first: u64,
    /// Whether the other end can tell `first` and the packet's number from a byte of each.
    pub is_brief: bool,
    pub payload: &'a [u8],
}

/// The same as they have arrived.
pub struct Arrival<'a> {
    pub lane: Lane,
    pub first: Low,
    pub payload: Cow<'a, [u8]>,
}

/// `rest` counts down the packets for which deflate is not worth trying.
#[inline]
pub fn write(number: u64, head: &Head, run: Option<Departure>, rest: &mut u8, out: &mut Vec<u8>) {
    let flag = |bit, is_set: bool| if is_set { bit } else { 0 };
    let (flags_at, is_brief) = (out.len(), run.as_ref().is_some_and(|run| run.is_brief));
    let put_number = |out: &mut Vec<u8>, number: u64| match is_brief {
        true => out.push(number as u8),
        false => out.extend_from_slice(&(number as u16).to_le_bytes()),
    };
    out.push(
        run.as_ref().map_or(0, |run| if run.lane == Lane::Live { LIVE } else { BULK })
            | flag(SEES_LOSS, head.sees_loss)
            | flag(SELECTIVE, head.selective.is_some())
            | flag(ACKNOWLEDGES, head.live_next.is_some())
            | flag(BRIEF, is_brief),
    );
    put_number(out, number);
    head.live_next.iter().for_each(|next| out.extend_from_slice(&next.to_le_bytes()));
    head.selective.iter().for_each(|selective| put(out, selective));
    let Some(run) = run else { return };
    put_number(out, run.first);
    let start = out.len();
    out.extend_from_slice(run.payload);
    // The bulk lane's snapshots are gzipped already.
    if run.lane == Lane::Live
        && out.len() - start >= MIN_DEFLATED_BYTES
        && deflate(out, start, rest)
    {
        out[flags_at] |= DEFLATED;
    }
}

/// Returns whether it has replaced what follows `start`.
#[inline(never)]
fn deflate(out: &mut Vec<u8>, start: usize, rest: &mut u8) -> bool {
    if *rest > 0 {
        *rest -= 1;
        return false;
    }
    let (deflated, length) = (compress_to_vec(&out[start..], 1), out.len() - start);
    if deflated.len() > length * 3 / 4 {
        *rest = DEFLATE_REST_PACKETS;
    }
    let is_smaller = deflated.len() < length;
    if is_smaller {
        out.splice(start.., deflated);
    }
    is_smaller
}

fn take_number(flags: u8, bytes: &mut &[u8]) -> Result<Low, Invalid> {
    Ok(match flags & BRIEF {
        0 => Low::Word(u16::from_le_bytes(take(bytes)?)),
        _ => Low::Byte(take(bytes)?),
    })
}

/// How much of a packet with these flags is not encrypted: they and its number, which is the nonce.
pub fn clear_bytes(flags: u8) -> usize {
    if flags & BRIEF == 0 { 3 } else { 2 }
}

pub fn number(bytes: &[u8]) -> Option<Low> {
    let (flags, mut rest) = bytes.split_first()?;
    take_number(*flags, &mut rest).ok()
}

pub fn read(mut bytes: &[u8]) -> Result<(Head, Option<Arrival<'_>>), Invalid> {
    let too_long = bytes.len() > MAX_PACKET_BYTES;
    let flags: u8 = take(&mut bytes)?;
    take_number(flags, &mut bytes)?;
    let live_next = (flags & ACKNOWLEDGES != 0).then(|| take(&mut bytes)).transpose()?;
    let selective = (flags & SELECTIVE != 0).then(|| take(&mut bytes)).transpose()?;
    let (live_next, sees_loss) = (live_next.map(u16::from_le_bytes), flags & SEES_LOSS != 0);
    let head = Head { live_next, sees_loss, selective };
    let lane = match flags & (LIVE | BULK | !KNOWN_FLAGS) {
        _ if too_long => return Err(malformed()),
        0 => return Ok((head, None)),
        LIVE => Lane::Live,
        BULK => Lane::Bulk,
        _ => return Err(malformed()),
    };
    let first = take_number(flags, &mut bytes)?;
    let payload = match flags & DEFLATED {
        0 => bytes.into(),
        _ => decompress_to_vec_with_limit(bytes, MAX_PACKET_BYTES).map_err(|_| malformed())?.into(),
    };
    Ok((head, Some(Arrival { lane, first, payload })))
}

#[inline]
pub fn put_segment(bytes: &[u8], continues: bool, payload: &mut SmallVec<[u8; 64]>) {
    match bytes.len() << 1 | usize::from(continues) {
        head @ ..0x80 => payload.push(head as u8),
        head => payload.extend_from_slice(&[head as u8 | 0x80, (head >> 7) as u8]),
    }
    // Many ticks are empty.
    if !bytes.is_empty() {
        payload.extend_from_slice(bytes);
    }
}

/// Takes a segment off the front of a payload, and says whether its message goes on.
pub fn take_segment<'a>(payload: &mut &'a [u8]) -> Result<(&'a [u8], bool), Invalid> {
    let head: u16 = take(payload)?;
    let length = Some(usize::from(head >> 1)).filter(|length| *length <= MAX_SEGMENT_BYTES);
    let bytes = length.and_then(|length| payload.split_off(..length)).ok_or_else(malformed)?;
    Ok((bytes, head & 1 != 0))
}
