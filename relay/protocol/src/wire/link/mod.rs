//! Two reliable, ordered lanes of messages over datagrams.
//!
//! A message is one segment, or several of equal size if it does not fit a packet. Each segment is
//! kept until it is acknowledged. A packet on the live lane repeats the segments before it, as far
//! as they fit, so a loss costs no round trip.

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
use numbers::SeenPackets;
use packet::{Packet, Selective};
use receiver::Receiver;
use sender::Sender;

/// The largest packet. With UDP's proof and cookie it is within the 1,211 bytes that a browser sends.
pub const MAX_PACKET_BYTES: usize = 1179;
/// The most of a message that goes in one packet.
const MAX_SEGMENT_BYTES: usize = 1160;
/// How far a lane runs ahead of its oldest unacknowledged segment: a minute of ticks.
const WINDOW_SEGMENTS: u64 = 2048;
/// The same in bytes, which bounds what a receiver holds out of order.
const WINDOW_BYTES: usize = 320 << 10;
/// A relay's acknowledgement waits this long for a tick to ride on.
const RELAY_ACK_DELAY: Duration = Duration::from_millis(120);
/// A client's waits less, since until it arrives every packet repeats the same ticks.
const CLIENT_ACK_DELAY: Duration = Duration::from_millis(40);

/// Which end of a link this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The end that dialled.
    Client,
    /// The end that runs the room.
    Relay,
}

/// One end of a link, as a state machine. Its carrier must drop packets that are not whole.
pub struct Link {
    ack_delay: Duration,
    next_number: u64,
    seen: SeenPackets,
    live_out: Sender,
    bulk_out: Sender,
    live_in: Receiver,
    bulk_in: Receiver,
    /// When the other end must hear what has arrived, if it has not.
    ack_due: Option<Time>,
    /// Whether that takes more than the live lane's count, which every packet carries.
    owes_selective: bool,
    peer_sees_loss: bool,
    deflate_rest: u8,
    messages: VecDeque<Bytes>,
}

impl Link {
    /// A link on which nothing has been sent.
    pub fn new(side: Side) -> Self {
        let (ack_delay, peer_ack_delay, max_message_bytes) = match side {
            Side::Client => (CLIENT_ACK_DELAY, RELAY_ACK_DELAY, MAX_MESSAGE_TO_CLIENT_BYTES),
            Side::Relay => (RELAY_ACK_DELAY, CLIENT_ACK_DELAY, MAX_MESSAGE_TO_RELAY_BYTES),
        };
        Self {
            ack_delay,
            next_number: 0,
            seen: SeenPackets::default(),
            live_out: Sender::new(Lane::Live, peer_ack_delay),
            bulk_out: Sender::new(Lane::Bulk, Duration::ZERO),
            live_in: Receiver::new(max_message_bytes),
            bulk_in: Receiver::new(max_message_bytes),
            ack_due: None,
            owes_selective: false,
            peer_sees_loss: false,
            deflate_rest: 0,
            messages: VecDeque::new(),
        }
    }

    /// Queues a message.
    pub fn send(&mut self, lane: Lane, message: Bytes) {
        match lane {
            Lane::Live => self.live_out.push(message),
            Lane::Bulk => self.bulk_out.push(message),
        }
    }

    /// The full number of a packet, unless it has been seen or is too late to tell.
    pub fn fresh_number(&self, packet: &[u8]) -> Option<u64> {
        self.seen.fresh(Packet::short_number(packet)?)
    }

    /// Takes a packet. One that is repeated or too late changes nothing. An error means that the
    /// other end has broken the protocol.
    pub fn handle_packet(&mut self, bytes: &[u8], now: Time) -> Result<(), Invalid> {
        let Some(number) = self.fresh_number(bytes) else { return Ok(()) };
        let packet = Packet::decode(bytes)?;
        if self.seen.insert(number) {
            self.peer_sees_loss = packet.sees_loss;
        }
        let selective = packet.selective.as_ref();
        self.live_out.handle_ack(packet.live_next, selective.map_or(&[], |acks| &acks.live), now);
        if let Some(acks) = selective {
            self.bulk_out.handle_ack(acks.bulk_next, &acks.bulk, now);
        }

        let Some(run) = packet.run else { return Ok(()) };
        let lane = run.lane;
        let receiver = if lane == Lane::Live { &mut self.live_in } else { &mut self.bulk_in };
        let is_large = run.bytes() > MAX_SEGMENT_BYTES / 2;
        receiver.handle_run(run, &mut self.messages)?;
        self.owes_selective |= lane == Lane::Bulk || receiver.has_gaps();
        let due = if self.owes_selective || is_large { now } else { now + self.ack_delay };
        self.ack_due = Some(self.ack_due.map_or(due, |earlier| earlier.min(due)));
        Ok(())
    }

    /// The next message that has arrived whole.
    pub fn poll_message(&mut self) -> Option<Bytes> {
        self.messages.pop_front()
    }

    /// The next packet to send, with its full number.
    pub fn poll_packet(&mut self, now: Time) -> Option<(u64, Vec<u8>)> {
        let selective = std::mem::take(&mut self.owes_selective).then(|| Selective {
            live: self.live_in.held_ranges(),
            bulk_next: self.bulk_in.next() as u16,
            bulk: self.bulk_in.held_ranges(),
        });
        // Selective acknowledgements vary in size, so they get a packet of their own.
        let run = match selective {
            Some(_) => None,
            None => (self.live_out.poll_run(self.peer_sees_loss, now))
                .or_else(|| self.bulk_out.poll_run(false, now)),
        };
        if run.is_none() && selective.is_none() && self.ack_due.is_none_or(|due| now < due) {
            return None;
        }
        self.ack_due = None;
        let number = self.next_number;
        self.next_number += 1;
        let (live_next, sees_loss) = (self.live_in.next() as u16, self.seen.loss_percent() > 0);
        Some((
            number,
            Packet { number: number as u16, live_next, sees_loss, selective, run }
                .encode(&mut self.deflate_rest),
        ))
    }

    /// When [`poll_packet`](Self::poll_packet) will next have something, if nothing else happens.
    pub fn poll_timeout(&self) -> Option<Time> {
        let due = [
            self.ack_due,
            self.live_out.next_due(self.peer_sees_loss),
            self.bulk_out.next_due(false),
        ];
        due.into_iter().flatten().min()
    }

    /// The memory held by what is not yet acknowledged.
    pub fn unacknowledged_bytes(&self) -> usize {
        self.live_out.held_bytes() + self.bulk_out.held_bytes()
    }

    /// Forgets the bulk lane, ahead of closing.
    pub fn abandon_bulk(&mut self) {
        self.bulk_out = Sender::new(Lane::Bulk, Duration::ZERO);
    }

    /// The share of the other end's latest packets that never arrived.
    pub fn loss_percent(&self) -> u8 {
        self.seen.loss_percent()
    }
}
