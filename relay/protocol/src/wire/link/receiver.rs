//! Puts one lane's segments back in order.

use std::collections::BTreeMap;

use bytes::Bytes;
use tickwire_sim::Invalid;

use super::packet::{Arrival, Segment, take_segment};
use super::{WINDOW_BYTES, WINDOW_SEGMENTS};

/// A packet holds one range of each lane for this much of its size. The largest then has enough for
/// a full window at heavy loss.
const PACKET_BYTES_PER_RANGE: usize = 12;

pub struct Receiver {
    next: u64,
    /// Segments that have overtaken `next`.
    early: BTreeMap<u64, Segment>,
    early_bytes: usize,
    /// The start of a message that has more segments to come.
    unfinished: Vec<u8>,
    max_message_bytes: usize,
}

impl Receiver {
    pub fn new(max_message_bytes: usize) -> Self {
        Self {
            next: 0,
            early: BTreeMap::new(),
            early_bytes: 0,
            unfinished: Vec::new(),
            max_message_bytes,
        }
    }

    pub fn next(&self) -> u64 {
        self.next
    }

    pub fn held_bytes(&self) -> usize {
        self.early_bytes + self.early.len() * size_of::<(u64, Segment)>() + self.unfinished.len()
    }

    pub fn has_gaps(&self) -> bool {
        !self.early.is_empty()
    }

    /// Returns how many of the payload's bytes were news.
    pub fn handle_run(
        &mut self,
        run: &Arrival,
        take: &mut impl FnMut(&[u8]),
    ) -> Result<usize, Invalid> {
        let Some(first) = run.first.widen(self.next) else { return Ok(0) };
        let (mut payload, mut new_bytes) = (&run.payload[..], 0);
        for number in first.. {
            if payload.is_empty() {
                break;
            }
            let (bytes, continues) = take_segment(&mut payload)?;
            if number < self.next {
                continue;
            }
            new_bytes += bytes.len() + 1;
            if number == self.next {
                self.deliver(bytes, continues, take)?;
                while let Some(segment) = self.early.remove(&self.next) {
                    self.early_bytes -= segment.bytes.len();
                    self.deliver(&segment.bytes, segment.continues, take)?;
                }
            } else if number < self.next + WINDOW_SEGMENTS
                && self.early_bytes + bytes.len() <= WINDOW_BYTES
                && !self.early.contains_key(&number)
            {
                self.early_bytes += bytes.len();
                self.early
                    .insert(number, Segment { bytes: Bytes::copy_from_slice(bytes), continues });
            }
        }
        Ok(new_bytes)
    }

    fn deliver(
        &mut self,
        bytes: &[u8],
        continues: bool,
        take: &mut impl FnMut(&[u8]),
    ) -> Result<(), Invalid> {
        self.next += 1;
        if !continues && self.unfinished.is_empty() {
            take(bytes);
            return Ok(());
        }
        if self.unfinished.len() + bytes.len() > self.max_message_bytes {
            return Err(Invalid::new(format_args!(
                "a message was over {} bytes",
                self.max_message_bytes
            )));
        }
        self.unfinished.extend_from_slice(bytes);
        if !continues {
            take(&std::mem::take(&mut self.unfinished));
        }
        Ok(())
    }

    /// From `next` on, how many segments are missing and how many then held, over and over.
    pub fn held_ranges(&self, packet_bytes: usize) -> Vec<(u16, u16)> {
        let mut ranges: Vec<(u16, u16)> = Vec::new();
        let mut expected = self.next;
        for &number in self.early.keys() {
            match ranges.last_mut() {
                Some((_, held)) if number == expected => *held += 1,
                _ => ranges.push(((number - expected) as u16, 1)),
            }
            expected = number + 1;
        }
        ranges.truncate(packet_bytes / PACKET_BYTES_PER_RANGE);
        ranges
    }
}
