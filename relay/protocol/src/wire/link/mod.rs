//! Two reliable, ordered lanes of messages over datagrams.
//!
//! A message is one segment, or several of equal size if it does not fit a packet. Each segment is
//! kept until it is acknowledged. A packet on the live lane repeats the segments before it, as far
//! as they fit, so a loss costs no round trip.

mod acks;
mod numbers;
mod pacer;
mod packet;
mod receiver;
mod sender;

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;
use tickwire_sim::Invalid;

use super::Lane;
use super::limits::{MAX_MESSAGE_TO_CLIENT_BYTES, MAX_MESSAGE_TO_RELAY_BYTES};
use crate::Time;
use acks::{Acks, Delays};
use numbers::{Low, SeenPackets};
pub use packet::clear_bytes;
use packet::{Head, Selective};
use receiver::Receiver;
use sender::Sender;

/// The largest packet. With its tag and id it is within the 1,211 bytes that a browser sends.
pub const MAX_PACKET_BYTES: usize = 1179;
/// The most of a message that goes in a packet of that size.
const MAX_SEGMENT_BYTES: usize = 1160;
/// Silence for this long is an outage in both directions, which says nothing against the path.
const OUTAGE: Duration = Duration::from_millis(1250);
/// How far a lane runs ahead of its oldest unacknowledged segment: a minute of ticks.
const WINDOW_SEGMENTS: u64 = 2048;
/// The same in bytes, which bounds what a receiver holds out of order.
const WINDOW_BYTES: usize = 320 << 10;

/// Which end of a link this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The end that dialled.
    Client,
    /// The end that runs the room.
    Relay,
}

/// One end of a link, as a state machine. Its carrier must drop packets that are not whole, or whose
/// [`fresh_number`](Self::fresh_number) is not the one that they were sent with.
pub struct Link {
    next_number: u64,
    seen: SeenPackets,
    live_out: Sender,
    live_in: Receiver,
    /// It is seldom used, so it is kept out of the way.
    bulk: Box<Bulk>,
    /// Whether that may have anything to send.
    has_bulk: bool,
    /// The highest number of a packet that has moved the live lane on.
    latest_live: u64,
    acks: Acks,
    /// Whether the next acknowledgement takes more than the live lane's count.
    owes_selective: bool,
    peer_sees_loss: bool,
    heard_at: Time,
    packet_bytes: usize,
    deflate_rest: u8,
    messages: VecDeque<Bytes>,
}

struct Bulk {
    out: Sender,
    inward: Receiver,
}

impl Link {
    /// A link on which nothing has been sent, and whose own packets have at most this size.
    pub fn new(side: Side, packet_bytes: usize) -> Self {
        let (peer_delays, max_message_bytes) = match side {
            Side::Client => (Delays::RELAY, MAX_MESSAGE_TO_CLIENT_BYTES),
            Side::Relay => (Delays::CLIENT, MAX_MESSAGE_TO_RELAY_BYTES),
        };
        Self {
            next_number: 0,
            seen: SeenPackets::default(),
            live_out: Sender::new(Lane::Live, peer_delays, packet_bytes),
            live_in: Receiver::new(max_message_bytes),
            bulk: Box::new(Bulk {
                out: Sender::new(Lane::Bulk, Delays::NONE, packet_bytes),
                inward: Receiver::new(max_message_bytes),
            }),
            has_bulk: false,
            latest_live: 0,
            acks: Acks::new(side),
            owes_selective: false,
            peer_sees_loss: false,
            heard_at: Time::ZERO,
            packet_bytes,
            deflate_rest: 0,
            messages: VecDeque::new(),
        }
    }

    /// Queues a message.
    #[inline]
    pub fn send(&mut self, lane: Lane, message: &Bytes) {
        match lane {
            Lane::Live => self.live_out.push(message),
            Lane::Bulk => {
                self.has_bulk = true;
                self.bulk.out.push(message);
            }
        }
    }

    /// The full number of a packet, unless it has been seen or is too late to tell.
    pub fn fresh_number(&self, packet: &[u8]) -> Option<u64> {
        self.seen.fresh(packet::number(packet)?)
    }

    /// Takes a packet. One that is repeated or too late changes nothing. An error means that the
    /// other end has broken the protocol.
    pub fn handle_packet(&mut self, bytes: &[u8], now: Time) -> Result<(), Invalid> {
        let mut messages = std::mem::take(&mut self.messages);
        let read =
            self.read_packet(bytes, now, |it| messages.push_back(Bytes::copy_from_slice(it)));
        self.messages = messages;
        read
    }

    /// The same, but it hands the messages to `take` instead of keeping them.
    pub fn read_packet(
        &mut self,
        bytes: &[u8],
        now: Time,
        mut take: impl FnMut(&[u8]),
    ) -> Result<(), Invalid> {
        let Some(number) = self.fresh_number(bytes) else { return Ok(()) };
        let (head, run) = packet::read(bytes)?;
        if self.seen.insert(number) {
            self.peer_sees_loss = head.sees_loss;
        }
        if now - std::mem::replace(&mut self.heard_at, now) >= OUTAGE {
            self.live_out.forget_stall();
            self.bulk.out.forget_stall();
        }
        let selective = head.selective.as_ref();
        if let Some(next) = head.live_next {
            self.live_out.handle_ack(next, selective.map_or(&[], |acks| &acks.live), now);
        }
        if let Some(acks) = selective {
            self.bulk.out.handle_ack(acks.bulk_next, &acks.bulk, now);
            self.has_bulk = self.bulk.out.held_bytes() > 0;
        }

        let Some(run) = run else { return Ok(()) };
        // Once a later packet has moved the lane on, one byte may no longer say which segments these are.
        if matches!(run.first, Low::Byte(_)) && number < self.latest_live {
            return Ok(());
        }
        let is_live = run.lane == Lane::Live;
        let receiver = if is_live { &mut self.live_in } else { &mut self.bulk.inward };
        let next = receiver.next();
        let new_bytes = receiver.handle_run(&run, &mut take)?;
        if is_live && receiver.next() > next {
            self.latest_live = self.latest_live.max(number);
        }
        self.owes_selective |= run.lane == Lane::Bulk || receiver.has_gaps();
        if self.owes_selective || run.payload.len() > MAX_SEGMENT_BYTES / 2 {
            self.acks.owe_by(now);
        } else {
            self.acks.owe(new_bytes, self.peer_sees_loss || self.loss_percent() > 0, now);
        }
        Ok(())
    }

    /// The next message that has arrived whole.
    pub fn poll_message(&mut self) -> Option<Bytes> {
        self.messages.pop_front()
    }

    /// The next packet to send, with its full number.
    pub fn poll_packet(&mut self, now: Time) -> Option<(u64, Vec<u8>)> {
        let mut packet = Vec::new();
        self.write_packet(now, &mut packet).map(|number| (number, packet))
    }

    /// Appends the next packet to `out`, if one is due, and returns its full number.
    pub fn write_packet(&mut self, now: Time, out: &mut Vec<u8>) -> Option<u64> {
        let selective = std::mem::take(&mut self.owes_selective).then(|| Selective {
            live: self.live_in.held_ranges(self.packet_bytes),
            bulk_next: self.bulk.inward.next() as u16,
            bulk: self.bulk.inward.held_ranges(self.packet_bytes),
        });
        let (number, sees_loss) = (self.next_number, self.seen.loss_percent() > 0);
        // Selective acknowledgements vary in size, so they get a packet of their own.
        let run = match selective {
            Some(_) => None,
            None => (self.live_out.poll_run(number, self.peer_sees_loss, now))
                .or_else(|| self.has_bulk.then(|| self.bulk.out.poll_run(number, false, now))?),
        };
        if run.is_none() && selective.is_none() && self.acks.due().is_none_or(|due| now < due) {
            return None;
        }
        self.next_number += 1;
        let acknowledges = self.acks.settle(now) || sees_loss || self.peer_sees_loss;
        let live_next = acknowledges.then(|| self.live_in.next() as u16);
        let head = Head { live_next, sees_loss, selective };
        packet::write(number, &head, run, &mut self.deflate_rest, out);
        Some(number)
    }

    /// When [`poll_packet`](Self::poll_packet) will next have something, if nothing else happens.
    #[inline]
    pub fn poll_timeout(&self) -> Option<Time> {
        let live = Time::sooner(self.acks.due(), self.live_out.next_due(self.peer_sees_loss));
        if self.has_bulk { Time::sooner(live, self.bulk.out.next_due(false)) } else { live }
    }

    /// The memory held by what is not yet acknowledged.
    #[inline]
    pub fn unacknowledged_bytes(&self) -> usize {
        self.live_out.held_bytes() + if self.has_bulk { self.bulk.out.held_bytes() } else { 0 }
    }

    /// The same with what has arrived out of order, or of a message that is not whole yet.
    pub fn held_bytes(&self) -> usize {
        let bulk_bytes = if self.has_bulk { self.bulk.inward.held_bytes() } else { 0 };
        self.unacknowledged_bytes() + self.live_in.held_bytes() + bulk_bytes
    }

    /// Whether it has neither sent a packet nor taken one.
    pub fn is_unused(&self) -> bool {
        self.next_number == 0 && self.seen.is_empty()
    }

    /// Whether a lane has been sending for some time, and none of it has been acknowledged.
    pub fn is_stalled(&self) -> bool {
        self.live_out.is_stalled() || self.is_bulk_stalled()
    }

    /// The same for the bulk lane alone, whose packets are the largest.
    #[inline]
    pub fn is_bulk_stalled(&self) -> bool {
        self.has_bulk && self.bulk.out.is_stalled()
    }

    /// Forgets the bulk lane, ahead of closing.
    pub fn abandon_bulk(&mut self) {
        self.bulk.out = Sender::new(Lane::Bulk, Delays::NONE, self.packet_bytes);
    }

    /// The share of the other end's latest packets that never arrived.
    pub fn loss_percent(&self) -> u8 {
        self.seen.loss_percent()
    }
}
