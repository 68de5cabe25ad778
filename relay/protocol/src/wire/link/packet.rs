//! A packet's bytes. `docs/protocol.md` draws them.

use bytes::Bytes;
use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec_with_limit};
use serde::{Deserialize, Serialize};
use tickwire_sim::Invalid;

use super::{MAX_PACKET_BYTES, MAX_SEGMENT_BYTES};
use crate::wire::Lane;
use crate::wire::message::{malformed, put, take};

const LIVE: u8 = 1;
const BULK: u8 = 2;
const DEFLATED: u8 = 4;
const SEES_LOSS: u8 = 8;
const SELECTIVE: u8 = 16;
const KNOWN_FLAGS: u8 = 31;

/// Deflate does not pay for its tables, or its time, on less than this.
const MIN_DEFLATED_BYTES: usize = 96;
/// Trying costs far more than sending, so after a poor result this many packets go as they are.
const DEFLATE_REST_PACKETS: u8 = 128;
/// What is left for segments after the flags and three numbers.
pub const MAX_RUN_BYTES: usize = MAX_PACKET_BYTES - 7;

pub struct Packet {
    pub number: u16,
    /// The first segment of the other end's live lane that has not arrived.
    pub live_next: u16,
    /// Asks the other end to repeat itself sooner.
    pub sees_loss: bool,
    pub selective: Option<Selective>,
    pub run: Option<Run>,
}

/// The segments held beyond each lane's first gap, as counts of missing and then of held ones.
#[derive(Serialize, Deserialize)]
pub struct Selective {
    pub live: Vec<(u16, u16)>,
    pub bulk_next: u16,
    pub bulk: Vec<(u16, u16)>,
}

/// Consecutive segments of one lane.
pub struct Run {
    pub lane: Lane,
    pub first: u16,
    pub segments: Vec<Segment>,
}

#[derive(Clone)]
pub struct Segment {
    pub bytes: Bytes,
    /// Whether the next segment belongs to the same message.
    pub continues: bool,
}

impl Segment {
    pub fn wire_bytes(&self) -> usize {
        self.bytes.len() + if self.bytes.len() < 64 { 1 } else { 2 }
    }
}

impl Run {
    pub fn bytes(&self) -> usize {
        self.segments.iter().map(Segment::wire_bytes).sum()
    }
}

impl Packet {
    pub fn short_number(bytes: &[u8]) -> Option<u16> {
        Some(u16::from_le_bytes(*bytes.get(1..)?.first_chunk()?))
    }

    /// `rest` counts down the packets for which deflate is not worth trying.
    pub fn encode(&self, rest: &mut u8) -> Vec<u8> {
        let mut out = Vec::with_capacity(32 + self.run.as_ref().map_or(0, Run::bytes));
        let flags = if self.sees_loss { SEES_LOSS } else { 0 };
        put(&mut out, &(flags, self.number.to_le_bytes(), self.live_next.to_le_bytes()));
        if let Some(selective) = &self.selective {
            out[0] |= SELECTIVE;
            put(&mut out, selective);
        }
        let Some(run) = &self.run else { return out };
        out[0] |= if run.lane == Lane::Live { LIVE } else { BULK };
        out.extend(run.first.to_le_bytes());
        let start = out.len();
        for segment in &run.segments {
            put(&mut out, &((segment.bytes.len() as u16) << 1 | u16::from(segment.continues)));
            out.extend_from_slice(&segment.bytes);
        }
        // The bulk lane's snapshots are gzipped already.
        if run.lane == Lane::Live && out.len() - start >= MIN_DEFLATED_BYTES {
            if *rest > 0 {
                *rest -= 1;
                return out;
            }
            let deflated = compress_to_vec(&out[start..], 1);
            if deflated.len() > (out.len() - start) * 3 / 4 {
                *rest = DEFLATE_REST_PACKETS;
            }
            if deflated.len() < out.len() - start {
                out[0] |= DEFLATED;
                out.splice(start.., deflated);
            }
        }
        out
    }

    pub fn decode(mut bytes: &[u8]) -> Result<Self, Invalid> {
        let too_long = bytes.len() > MAX_PACKET_BYTES;
        let bytes = &mut bytes;
        let (flags, number, live_next): (u8, [u8; 2], [u8; 2]) = take(bytes)?;
        let selective = (flags & SELECTIVE != 0).then(|| take(bytes)).transpose()?;
        let run = match flags & (LIVE | BULK | !KNOWN_FLAGS) {
            _ if too_long => return Err(malformed()),
            0 => None,
            LIVE => Some(Run::decode(Lane::Live, bytes, flags & DEFLATED != 0)?),
            BULK => Some(Run::decode(Lane::Bulk, bytes, flags & DEFLATED != 0)?),
            _ => return Err(malformed()),
        };
        let (number, live_next) = (u16::from_le_bytes(number), u16::from_le_bytes(live_next));
        Ok(Self { number, live_next, sees_loss: flags & SEES_LOSS != 0, selective, run })
    }
}

impl Run {
    fn decode(lane: Lane, bytes: &mut &[u8], deflated: bool) -> Result<Self, Invalid> {
        let first = u16::from_le_bytes(take(bytes)?);
        let inflated =
            deflated.then(|| decompress_to_vec_with_limit(bytes, MAX_PACKET_BYTES)).transpose();
        let inflated = inflated.map_err(|_| malformed())?;
        let mut rest = inflated.as_deref().unwrap_or(bytes);
        let mut segments = Vec::new();
        while !rest.is_empty() {
            let head: u16 = take(&mut rest)?;
            let length = Some(usize::from(head >> 1)).filter(|length| *length <= MAX_SEGMENT_BYTES);
            let segment =
                length.and_then(|length| rest.split_off(..length)).ok_or_else(malformed)?;
            segments
                .push(Segment { bytes: Bytes::copy_from_slice(segment), continues: head & 1 != 0 });
        }
        Ok(Self { lane, first, segments })
    }
}
