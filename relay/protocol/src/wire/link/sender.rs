//! Keeps one lane's segments until they are acknowledged, and chooses what to send next.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;
use smallvec::SmallVec;

use super::acks::{Delays, PROMPT_BYTES};
use super::numbers::Low;
use super::pacer::Pacer;
use super::packet::{Departure, HEAD_BYTES, Segment, put_segment};
use super::{MAX_PACKET_BYTES, MAX_SEGMENT_BYTES, WINDOW_BYTES, WINDOW_SEGMENTS};
use crate::Time;
use crate::wire::Lane;
use crate::wire::part::equal_pieces;

/// On a lossy link, how soon a packet is repeated if no other has followed it. At 30 ticks a
/// second the next tick comes first, so this adds nothing.
const QUICK_REPEAT: Duration = Duration::from_millis(36);
/// A number that is less than this far from what the other end has seen is told by its low byte.
const BRIEF_REACH: u64 = 100;
/// A lane that has been sending for this long with nothing acknowledged has stalled.
const STALL_US: u32 = 2_000_000;
/// The most of that which one packet counts for, so that a frozen process does not blame its path.
const STALL_STEP_US: u32 = 400_000;
/// What a segment is counted as besides its bytes.
const ENTRY_BYTES: usize = size_of::<Segment>();

/// A relay's time goes mostly on fetching each client's memory, so the few ticks that a sound link
/// has in flight are held in place, and as they go on the wire.
pub struct Sender {
    lane: Lane,
    /// What a packet has room for.
    max_run_bytes: usize,
    /// The number of the first in `entries`. All before it are acknowledged.
    first: u64,
    /// Those that have been sent, and then about a packet's worth that have not.
    entries: SmallVec<[Entry; 10]>,
    sent_count: usize,
    /// The bytes of `entries`, from `wire_start` on.
    wire: SmallVec<[u8; 64]>,
    wire_start: usize,
    sent_bytes: usize,
    /// Those of them that are not acknowledged.
    flying_bytes: usize,
    /// What follows `entries`. It shares its bytes with other links.
    backlog: VecDeque<Segment>,
    backlog_bytes: usize,
    /// One more than the highest number acknowledged.
    acknowledged_end: u64,
    /// The other end has had a packet with this number, or a later one.
    heard_packet: u32,
    /// When its latest packet went.
    last_sent: Time,
    /// Whether that had every segment in flight. Their own times are then not kept up.
    sent_all: bool,
    /// How much longer than the pacer allows for the other end may sit on a small acknowledgement.
    laziness_us: u32,
    /// How long it has been sending since a segment was last acknowledged.
    unheard_us: u32,
    pacer: Pacer,
}

/// Numbers and times are kept as their low bits, which no segment waits long enough to confuse.
#[derive(Clone, Copy, Default)]
struct Entry {
    bytes: u16,
    acknowledged: bool,
    first_packet: u32,
    first_sent_us: u32,
    last_sent_us: u32,
}

fn micros_since(then_us: u32, now: Time) -> u64 {
    (now.as_micros() as u32).wrapping_sub(then_us).into()
}

impl Sender {
    pub fn new(lane: Lane, peer_delays: Delays, packet_bytes: usize) -> Self {
        Self {
            lane,
            max_run_bytes: packet_bytes - HEAD_BYTES,
            first: 0,
            entries: SmallVec::new(),
            sent_count: 0,
            wire: SmallVec::new(),
            wire_start: 0,
            sent_bytes: 0,
            flying_bytes: 0,
            backlog: VecDeque::new(),
            backlog_bytes: 0,
            acknowledged_end: 0,
            heard_packet: 0,
            last_sent: Time::ZERO,
            sent_all: true,
            laziness_us: (peer_delays.lazy - peer_delays.prompt).as_micros() as u32,
            unheard_us: 0,
            pacer: Pacer::new(peer_delays.prompt),
        }
    }

    #[inline]
    pub fn push(&mut self, message: &Bytes) {
        let unsent_bytes = self.wire.len() - self.wire_start - self.sent_bytes;
        if self.backlog.is_empty() && unsent_bytes + message.len() <= self.max_segment_bytes() {
            self.enter(message, false);
        } else {
            self.push_to_backlog(message);
        }
    }

    fn max_segment_bytes(&self) -> usize {
        MAX_SEGMENT_BYTES - (MAX_PACKET_BYTES - HEAD_BYTES - self.max_run_bytes)
    }

    #[cold]
    fn push_to_backlog(&mut self, message: &Bytes) {
        for (bytes, last) in equal_pieces(message.clone(), self.max_segment_bytes()) {
            self.backlog_bytes += bytes.len();
            self.backlog.push_back(Segment { bytes, continues: !last });
        }
        self.draw_on_backlog();
    }

    #[inline]
    fn enter(&mut self, bytes: &[u8], continues: bool) {
        let start = self.wire.len();
        put_segment(bytes, continues, &mut self.wire);
        self.entries.push(Entry { bytes: (self.wire.len() - start) as u16, ..Entry::default() });
    }

    /// Sees to it that the next segment to send, if there is one, is in `entries`.
    fn draw_on_backlog(&mut self) {
        if self.sent_count == self.entries.len()
            && let Some(Segment { bytes, continues }) = self.backlog.pop_front()
        {
            self.backlog_bytes -= bytes.len();
            self.enter(&bytes, continues);
            if self.backlog.is_empty() {
                self.backlog = VecDeque::new();
            }
        }
    }

    #[inline]
    pub fn held_bytes(&self) -> usize {
        let count = self.entries.len() + self.backlog.len();
        self.wire.len() - self.wire_start + self.backlog_bytes + count * ENTRY_BYTES
    }

    pub fn handle_ack(&mut self, next: u16, ranges: &[(u16, u16)], now: Time) {
        let end = self.first + self.sent_count as u64;
        let Some(next) = Low::Word(next).widen(self.first).filter(|next| *next <= end) else {
            return;
        };
        let flying_bytes = self.flying_bytes;
        let mut newest = self.acknowledge(self.first, next);
        let mut at = next;
        for &(missing, held) in ranges {
            let from = at + u64::from(missing);
            at = from + u64::from(held);
            newest = self.acknowledge(from.max(self.first), at.min(end)).or(newest);
        }
        if newest.is_some() {
            self.unheard_us = 0;
        }
        // A segment that fills a gap was probably sent twice, so it says nothing about the delay.
        if let Some((number, entry)) = newest.filter(|(number, _)| *number >= self.acknowledged_end)
        {
            (self.acknowledged_end, self.heard_packet) = (number + 1, entry.first_packet);
            // Nor does an acknowledgement that was in no hurry.
            if self.laziness_us == 0 || flying_bytes - self.flying_bytes >= PROMPT_BYTES {
                let wants_more = self.sent_count < self.entries.len();
                self.pacer.handle_round_trip(
                    micros_since(entry.first_sent_us, now),
                    wants_more,
                    now,
                );
            }
        }
        self.forget_acknowledged();
    }

    /// Returns the last segment that this is news of.
    fn acknowledge(&mut self, from: u64, end: u64) -> Option<(u64, Entry)> {
        let mut newest = None;
        for number in from..end {
            let entry = &mut self.entries[(number - self.first) as usize];
            if !std::mem::replace(&mut entry.acknowledged, true) {
                self.flying_bytes -= usize::from(entry.bytes);
                newest = Some((number, *entry));
            }
        }
        newest
    }

    fn forget_acknowledged(&mut self) {
        let count = self.entries.iter().take_while(|entry| entry.acknowledged).count();
        let bytes = self.bytes_before(count);
        self.entries.drain(..count);
        (self.first, self.sent_count) = (self.first + count as u64, self.sent_count - count);
        (self.wire_start, self.sent_bytes) = (self.wire_start + bytes, self.sent_bytes - bytes);
        let kept_bytes = self.wire.len() - self.wire_start;
        if kept_bytes <= self.wire_start.max(self.max_run_bytes) {
            self.wire.copy_within(std::mem::take(&mut self.wire_start).., 0);
            self.wire.truncate(kept_bytes);
        }
        if kept_bytes <= self.wire.inline_size()
            && self.entries.len() <= self.entries.inline_size() / 2
        {
            self.entries.shrink_to_fit();
            self.wire.shrink_to_fit();
        }
    }

    fn bytes_before(&self, index: usize) -> usize {
        self.entries[..index].iter().map(|entry| usize::from(entry.bytes)).sum()
    }

    /// The segments of the next packet, which has the number `packet`, if one is due.
    #[inline]
    pub fn poll_run(&mut self, packet: u64, lossy: bool, now: Time) -> Option<Departure<'_>> {
        if self.entries.is_empty() || now < self.pacer.ready_at() {
            return None;
        }
        let fits =
            self.wire.len() - self.wire_start <= self.max_run_bytes && self.backlog.is_empty();
        if self.lane == Lane::Live && self.sent_all && fits {
            self.poll_whole_run(packet, lossy, now)
        } else {
            self.poll_chosen_run(packet, lossy, now)
        }
    }

    /// What [`poll_chosen_run`](Self::poll_chosen_run) comes to when there is nothing to choose.
    #[inline]
    fn poll_whole_run(&mut self, packet: u64, lossy: bool, now: Time) -> Option<Departure<'_>> {
        let (patience_us, quick) = self.patience_us(lossy);
        let waited_us = now.as_micros().saturating_sub(self.last_sent.as_micros());
        let is_overdue = self.sent_count > 0 && waited_us >= patience_us;
        let (count, length) = (self.entries.len(), self.wire.len() - self.wire_start);
        if !is_overdue && self.sent_count == count {
            return None;
        }
        self.note_unheard(now);
        for entry in &mut self.entries[self.sent_count..] {
            (entry.first_packet, entry.first_sent_us) = (packet as u32, now.as_micros() as u32);
        }
        self.flying_bytes += length - self.sent_bytes;
        (self.sent_count, self.sent_bytes, self.last_sent) = (count, length, now);
        self.pacer.handle_packet(length, is_overdue && !quick, now);
        let (is_brief, payload) = (self.is_brief(packet), &self.wire[self.wire_start..]);
        Some(Departure { lane: self.lane, first: self.first, is_brief, payload })
    }

    #[inline(never)]
    fn poll_chosen_run(&mut self, packet: u64, lossy: bool, now: Time) -> Option<Departure<'_>> {
        if self.sent_all {
            let sent_us = self.last_sent.as_micros() as u32;
            self.entries[..self.sent_count].iter_mut().for_each(|it| it.last_sent_us = sent_us);
        }
        let (patience_us, quick) = self.patience_us(lossy);
        let overdue = self.entries[..self.sent_count].iter().position(|entry| {
            !entry.acknowledged && micros_since(entry.last_sent_us, now) >= patience_us
        });
        let mut start = overdue.or_else(|| self.may_send_new().then_some(self.sent_count))?;
        self.note_unheard(now);

        // The bulk lane's parts go one to a packet, so that a loss costs that part alone.
        let (mut end, mut room, now_us) = (start, self.max_run_bytes, now.as_micros() as u32);
        while (end < self.sent_count || self.may_send_new())
            && (self.lane == Lane::Live || end == start)
            && let Some(left) = room.checked_sub(self.entries[end].bytes.into())
        {
            if end == self.sent_count {
                self.launch(packet as u32, now_us);
            }
            (end, room) = (end + 1, left);
        }
        while self.lane == Lane::Live
            && start > 0
            && let Some(left) = room.checked_sub(self.entries[start - 1].bytes.into())
        {
            (start, room) = (start - 1, left);
        }

        let (from, length) =
            (self.wire_start + self.bytes_before(start), self.max_run_bytes - room);
        self.pacer.handle_packet(length, overdue.is_some() && !quick, now);
        self.entries[start..end].iter_mut().for_each(|entry| entry.last_sent_us = now_us);
        (self.last_sent, self.sent_all) = (now, (start, end) == (0, self.sent_count));
        let is_brief = self.lane == Lane::Live && self.sent_all && self.is_brief(packet);
        let (first, payload) = (self.first + start as u64, &self.wire[from..from + length]);
        Some(Departure { lane: self.lane, first, is_brief, payload })
    }

    /// A packet is about to go.
    #[inline]
    fn note_unheard(&mut self, now: Time) {
        if self.flying_bytes > 0 {
            let waited_us = (now - self.last_sent).as_micros().min(STALL_STEP_US.into());
            self.unheard_us = self.unheard_us.saturating_add(waited_us as u32);
        }
    }

    pub fn forget_stall(&mut self) {
        self.unheard_us = 0;
    }

    pub fn is_stalled(&self) -> bool {
        self.unheard_us >= STALL_US
    }

    fn is_brief(&self, packet: u64) -> bool {
        let unheard = (packet as u32).wrapping_sub(self.heard_packet).into();
        (self.sent_count as u64).max(unheard) < BRIEF_REACH
    }

    #[inline]
    pub fn next_due(&self, lossy: bool) -> Option<Time> {
        let due_us = if self.may_send_new() {
            0
        } else {
            self.last_sent.as_micros() - self.oldest_age_us()? + self.patience_us(lossy).0
        };
        Some(Time::from_micros(due_us).max(self.pacer.ready_at()))
    }

    /// How long before the latest packet the segment that has waited longest was last sent.
    #[inline]
    fn oldest_age_us(&self) -> Option<u64> {
        if self.sent_all {
            return (self.sent_count > 0).then_some(0);
        }
        let flying = self.entries[..self.sent_count].iter().filter(|entry| !entry.acknowledged);
        flying.map(|entry| micros_since(entry.last_sent_us, self.last_sent)).max()
    }

    /// How long a segment waits to be sent again, and whether that is before it can be known lost.
    fn patience_us(&self, lossy: bool) -> (u64, bool) {
        if lossy && self.sent_bytes <= self.max_run_bytes {
            return (QUICK_REPEAT.as_micros() as u64, true);
        }
        let laziness_us = if self.flying_bytes < PROMPT_BYTES { self.laziness_us } else { 0 };
        (self.pacer.loss_timeout_us() + u64::from(laziness_us), false)
    }

    fn may_send_new(&self) -> bool {
        self.entries.get(self.sent_count).is_some_and(|next| {
            (self.sent_count as u64) < WINDOW_SEGMENTS
                && self.sent_bytes + usize::from(next.bytes) <= WINDOW_BYTES
                && self.flying_bytes < self.pacer.window_bytes()
        })
    }

    fn launch(&mut self, packet: u32, now_us: u32) {
        let entry = &mut self.entries[self.sent_count];
        (entry.first_packet, entry.first_sent_us) = (packet, now_us);
        self.sent_bytes += usize::from(entry.bytes);
        self.flying_bytes += usize::from(entry.bytes);
        self.sent_count += 1;
        self.draw_on_backlog();
    }
}

#[cfg(test)]
mod tests {
    use tickwire_sim::Rng;

    use super::*;

    #[test]
    fn the_short_way_sends_what_choosing_would() {
        let shown = |run: Departure| (run.first, run.is_brief, run.payload.to_vec());
        for seed in 0..200 {
            let [mut short, mut long] =
                [(); 2].map(|()| Sender::new(Lane::Live, Delays::CLIENT, MAX_PACKET_BYTES));
            let (mut rng, mut now, mut packet) = (Rng::new(seed), Time::ZERO, 0);
            let lossy = seed % 2 == 0;
            for step in 0..300 {
                now += Duration::from_millis(*rng.pick(&[0, 1, 33, 33, 33, 700]).unwrap());
                for _ in 0..rng.below(3) {
                    let most = *rng.pick(&[1, 8, 8, 8, 8, 8, 200, 1500]).unwrap();
                    let message = Bytes::from(vec![step as u8; rng.below(most) as usize]);
                    [&mut short, &mut long].into_iter().for_each(|it| it.push(&message));
                }
                if rng.below(3) == 0 {
                    let end = short.first as u16 + short.sent_count as u16;
                    let next = end.saturating_sub(rng.below(3) as u16);
                    let held = &[(1, 1)][..rng.below(2) as usize];
                    [&mut short, &mut long]
                        .into_iter()
                        .for_each(|it| it.handle_ack(next, held, now));
                }
                loop {
                    let is_ready = now >= long.pacer.ready_at();
                    let chosen = is_ready.then(|| long.poll_chosen_run(packet, lossy, now));
                    let chosen = chosen.flatten().map(shown);
                    assert_eq!(short.poll_run(packet, lossy, now).map(shown), chosen, "{seed}");
                    assert_eq!(short.next_due(lossy), long.next_due(lossy), "{seed}");
                    let Some(_) = chosen else { break };
                    packet += 1;
                }
            }
            assert!(packet > 100);
        }
    }
}
