//! What waits to be written to one WebSocket.

use std::collections::VecDeque;
use std::io::{self, Write};

use bytes::Bytes;
use smallvec::SmallVec;
use tickwire_protocol::wire::{Lane, Records};

use super::frames::{self, BINARY, CLOSE, PONG};
use crate::server::limits::MAX_WEBSOCKET_BUFFER_BYTES;

/// Messages are framed this far ahead. A tick cannot overtake those.
const FRAMED_BYTES: usize = 4096;

#[derive(Default)]
pub struct Queue {
    /// A tick fits in place.
    framed: SmallVec<[u8; 64]>,
    backlog: Option<Box<Backlog>>,
    ending: Ending,
    /// Once the handshake is over, each message is encrypted as it is framed.
    pub records: Option<Box<Records>>,
}

/// Its messages share their bytes with other connections.
#[derive(Default)]
struct Backlog {
    live: VecDeque<Bytes>,
    bulk: VecDeque<Bytes>,
    bytes: usize,
}

#[derive(Default, PartialEq, Eq)]
enum Ending {
    #[default]
    NotYet,
    Wanted,
    Framed,
}

fn weight(message: &Bytes) -> usize {
    message.len() + size_of::<Bytes>()
}

impl Queue {
    pub fn push(&mut self, lane: Lane, message: Bytes) {
        if self.backlog.is_none() && self.framed.len() < FRAMED_BYTES && lane == Lane::Live {
            return self.frame_message(lane, &message);
        }
        let backlog = self.backlog.get_or_insert_default();
        backlog.bytes += weight(&message);
        match lane {
            Lane::Live => backlog.live.push_back(message),
            Lane::Bulk => backlog.bulk.push_back(message),
        }
    }

    /// A client that pings and never reads gets only so many answers.
    pub fn answer_ping(&mut self, payload: &[u8]) {
        if self.ending == Ending::NotYet && self.framed.len() < MAX_WEBSOCKET_BUFFER_BYTES {
            frames::write(PONG, payload, &mut self.framed);
        }
    }

    /// Forgets the bulk lane, and follows the live one with the frame that closes.
    pub fn close(&mut self) {
        self.backlog.iter_mut().for_each(|backlog| backlog.bulk.clear());
        self.ending = Ending::Wanted;
    }

    pub fn held_bytes(&self) -> usize {
        self.framed.len() + self.backlog.as_ref().map_or(0, |backlog| backlog.bytes)
    }

    /// Stops after the write that reaches `enough_bytes`. Returns whether it has written everything.
    pub fn write_to(&mut self, out: &mut impl Write, enough_bytes: usize) -> io::Result<bool> {
        let mut written_bytes = 0;
        loop {
            self.frame();
            if self.framed.is_empty() {
                self.framed.shrink_to_fit();
                return out.flush().map(|()| true);
            }
            if written_bytes >= enough_bytes {
                return Ok(false);
            }
            let count = out.write(&self.framed)?;
            self.framed.drain(..count);
            written_bytes += count.max(1);
        }
    }

    fn frame_message(&mut self, lane: Lane, message: &[u8]) {
        let sealed = self.records.as_mut().map(|records| records.seal(lane, message));
        frames::write(BINARY, sealed.as_deref().unwrap_or(message), &mut self.framed);
    }

    fn frame(&mut self) {
        while let Some(backlog) = self.backlog.as_mut().filter(|_| self.framed.len() < FRAMED_BYTES)
        {
            let live = backlog.live.pop_front().map(|message| (Lane::Live, message));
            match live.or_else(|| Some((Lane::Bulk, backlog.bulk.pop_front()?))) {
                Some((lane, message)) => {
                    backlog.bytes -= weight(&message);
                    self.frame_message(lane, &message);
                }
                None => self.backlog = None,
            }
        }
        if self.backlog.is_none() && self.ending == Ending::Wanted {
            self.ending = Ending::Framed;
            frames::write(CLOSE, &[], &mut self.framed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_overtake_a_snapshot_and_last_words_come_before_the_close() {
        let (mut queue, mut out) = (Queue::default(), Vec::new());
        queue.push(Lane::Bulk, "part".into());
        queue.push(Lane::Live, "tick".into());
        assert!(queue.write_to(&mut out, 1).unwrap() && queue.held_bytes() == 0);
        queue.push(Lane::Bulk, "lost".into());
        queue.push(Lane::Live, "bye".into());
        queue.close();
        queue.answer_ping(b"late");
        assert!(queue.write_to(&mut out, 1).unwrap() && queue.write_to(&mut out, 1).unwrap());
        assert_eq!(out, b"\x82\x04tick\x82\x04part\x82\x03bye\x88\x00");
    }
}
