//! Keeps one lane's segments until they are acknowledged, and chooses what to send next.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;

use super::numbers::widen;
use super::pacer::Pacer;
use super::packet::{MAX_RUN_BYTES, Run, Segment};
use super::{MAX_SEGMENT_BYTES, WINDOW_BYTES, WINDOW_SEGMENTS};
use crate::Time;
use crate::wire::Lane;
use crate::wire::part::equal_pieces;

/// On a lossy link, how soon a packet is repeated if no other has followed it. At 30 ticks a
/// second the next tick comes first, so this adds nothing.
const QUICK_REPEAT: Duration = Duration::from_millis(36);

pub struct Sender {
    lane: Lane,
    /// The number of the first in `sent`. All before it are acknowledged.
    first: u64,
    sent: VecDeque<Sent>,
    sent_bytes: usize,
    /// The bytes in `sent` that are not acknowledged.
    flying_bytes: usize,
    /// One more than the highest number acknowledged.
    acknowledged_end: u64,
    unsent: VecDeque<Segment>,
    unsent_bytes: usize,
    pacer: Pacer,
}

struct Sent {
    segment: Segment,
    first_sent: Time,
    last_sent: Time,
    acknowledged: bool,
}

impl Sender {
    pub fn new(lane: Lane, peer_ack_delay: Duration) -> Self {
        Self {
            lane,
            first: 0,
            sent: VecDeque::new(),
            sent_bytes: 0,
            flying_bytes: 0,
            acknowledged_end: 0,
            unsent: VecDeque::new(),
            unsent_bytes: 0,
            pacer: Pacer::new(peer_ack_delay),
        }
    }

    pub fn push(&mut self, message: Bytes) {
        for (bytes, last) in equal_pieces(message, MAX_SEGMENT_BYTES) {
            let segment = Segment { bytes, continues: !last };
            self.unsent_bytes += segment.wire_bytes();
            self.unsent.push_back(segment);
        }
    }

    pub fn held_bytes(&self) -> usize {
        self.sent_bytes
            + self.unsent_bytes
            + (self.sent.len() + self.unsent.len()) * size_of::<Segment>()
    }

    pub fn handle_ack(&mut self, next: u16, ranges: &[(u16, u16)], now: Time) {
        let end = self.first + self.sent.len() as u64;
        let Some(next) = widen(next, self.first).filter(|next| *next <= end) else { return };
        let mut newest = self.acknowledge(self.first, next);
        let mut at = next;
        for &(missing, held) in ranges {
            let from = at + u64::from(missing);
            at = from + u64::from(held);
            newest = self.acknowledge(from.max(self.first), at.min(end)).or(newest);
        }
        // A segment that fills a gap was probably sent twice, so it says nothing about the delay.
        if let Some((number, sent)) = newest.filter(|(number, _)| *number >= self.acknowledged_end)
        {
            self.acknowledged_end = number + 1;
            self.pacer.handle_round_trip(now - sent, !self.unsent.is_empty(), now);
        }
        while let Some(sent) = self.sent.pop_front_if(|sent| sent.acknowledged) {
            self.first += 1;
            self.sent_bytes -= sent.segment.wire_bytes();
        }
    }

    /// Returns the last segment that this is news of, and when it was first sent.
    fn acknowledge(&mut self, from: u64, end: u64) -> Option<(u64, Time)> {
        let mut newest = None;
        for number in from..end {
            let sent = &mut self.sent[(number - self.first) as usize];
            if !std::mem::replace(&mut sent.acknowledged, true) {
                self.flying_bytes -= sent.segment.wire_bytes();
                newest = Some((number, sent.first_sent));
            }
        }
        newest
    }

    /// The segments of the next packet, if one is due.
    pub fn poll_run(&mut self, lossy: bool, now: Time) -> Option<Run> {
        if now < self.pacer.ready_at() {
            return None;
        }
        let (patience, quick) = self.patience(lossy);
        let overdue = self
            .sent
            .iter()
            .position(|sent| !sent.acknowledged && now >= sent.last_sent + patience);
        let mut start = overdue.or_else(|| self.may_send_new().then_some(self.sent.len()))?;

        // The bulk lane's parts go one to a packet, so that a loss costs that part alone.
        let (mut end, mut room) = (start, MAX_RUN_BYTES);
        while let Some(bytes) = self
            .size_at(end)
            .filter(|bytes| *bytes <= room && (self.lane == Lane::Live || end == start))
        {
            if end == self.sent.len() {
                self.launch(now);
            }
            (end, room) = (end + 1, room - bytes);
        }
        while self.lane == Lane::Live
            && start > 0
            && self.sent[start - 1].segment.wire_bytes() <= room
        {
            start -= 1;
            room -= self.sent[start].segment.wire_bytes();
        }

        self.pacer.handle_packet(MAX_RUN_BYTES - room, overdue.is_some() && !quick, now);
        let resend = |sent: &mut Sent| {
            sent.last_sent = now;
            sent.segment.clone()
        };
        let segments = self.sent.range_mut(start..end).map(resend).collect();
        Some(Run { lane: self.lane, first: (self.first + start as u64) as u16, segments })
    }

    pub fn next_due(&self, lossy: bool) -> Option<Time> {
        let due = if self.may_send_new() {
            Time::ZERO
        } else {
            let flying = self.sent.iter().filter(|sent| !sent.acknowledged);
            flying.map(|sent| sent.last_sent).min()? + self.patience(lossy).0
        };
        Some(due.max(self.pacer.ready_at()))
    }

    /// How long a segment waits to be sent again, and whether that is before it can be known lost.
    fn patience(&self, lossy: bool) -> (Duration, bool) {
        let quick = lossy && self.sent_bytes <= MAX_RUN_BYTES;
        (if quick { QUICK_REPEAT } else { self.pacer.loss_timeout() }, quick)
    }

    fn may_send_new(&self) -> bool {
        self.unsent.front().is_some_and(|next| {
            (self.sent.len() as u64) < WINDOW_SEGMENTS
                && self.sent_bytes + next.wire_bytes() <= WINDOW_BYTES
                && self.flying_bytes < self.pacer.window_bytes()
        })
    }

    /// The size of the segment at `index`, counting on into the unsent if one may go.
    fn size_at(&self, index: usize) -> Option<usize> {
        let sent = self.sent.get(index).map(|sent| &sent.segment);
        sent.or_else(|| self.unsent.front().filter(|_| self.may_send_new()))
            .map(Segment::wire_bytes)
    }

    fn launch(&mut self, now: Time) {
        if let Some(segment) = self.unsent.pop_front() {
            self.unsent_bytes -= segment.wire_bytes();
            self.sent_bytes += segment.wire_bytes();
            self.flying_bytes += segment.wire_bytes();
            self.sent.push_back(Sent {
                segment,
                first_sent: now,
                last_sent: now,
                acknowledged: false,
            });
        }
    }
}
