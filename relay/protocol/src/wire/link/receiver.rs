//! Puts one lane's segments back in order.

use std::collections::{BTreeMap, VecDeque};

use bytes::Bytes;
use tickwire_sim::Invalid;

use super::numbers::widen;
use super::packet::{Run, Segment};
use super::{WINDOW_BYTES, WINDOW_SEGMENTS};

/// Enough for a full window at heavy loss, and few enough to fit a packet.
const MAX_RANGES: usize = 96;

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

    pub fn has_gaps(&self) -> bool {
        !self.early.is_empty()
    }

    pub fn handle_run(&mut self, run: Run, messages: &mut VecDeque<Bytes>) -> Result<(), Invalid> {
        let Some(first) = widen(run.first, self.next) else { return Ok(()) };
        for (number, segment) in (first..).zip(run.segments) {
            if number == self.next {
                self.deliver(segment, messages)?;
                while let Some(segment) = self.early.remove(&self.next) {
                    self.early_bytes -= segment.bytes.len();
                    self.deliver(segment, messages)?;
                }
            } else if (self.next..self.next + WINDOW_SEGMENTS).contains(&number)
                && self.early_bytes + segment.bytes.len() <= WINDOW_BYTES
                && !self.early.contains_key(&number)
            {
                self.early_bytes += segment.bytes.len();
                self.early.insert(number, segment);
            }
        }
        Ok(())
    }

    fn deliver(&mut self, segment: Segment, messages: &mut VecDeque<Bytes>) -> Result<(), Invalid> {
        self.next += 1;
        if !segment.continues && self.unfinished.is_empty() {
            messages.push_back(segment.bytes);
            return Ok(());
        }
        if self.unfinished.len() + segment.bytes.len() > self.max_message_bytes {
            return Err(Invalid::new(format_args!(
                "a message was over {} bytes",
                self.max_message_bytes
            )));
        }
        self.unfinished.extend_from_slice(&segment.bytes);
        if !segment.continues {
            messages.push_back(std::mem::take(&mut self.unfinished).into());
        }
        Ok(())
    }

    /// From `next` on, how many segments are missing and how many then held, over and over.
    pub fn held_ranges(&self) -> Vec<(u16, u16)> {
        let mut ranges: Vec<(u16, u16)> = Vec::new();
        let mut expected = self.next;
        for &number in self.early.keys() {
            match ranges.last_mut() {
                Some((_, held)) if number == expected => *held += 1,
                _ => ranges.push(((number - expected) as u16, 1)),
            }
            expected = number + 1;
        }
        ranges.truncate(MAX_RANGES);
        ranges
    }
}
