//! A link over a WebSocket, which is reliable already and only needs its two lanes.

use std::collections::VecDeque;
use std::io;

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::{DelayLine, Impairment, Time};

use super::link::{Link, Socket, check_unsent, delay_line};
use crate::{Channel, Traffic};

/// Beyond this many, messages wait in the socket instead.
const MAX_DELAYED_MESSAGES: usize = 256;

pub struct Messages<S> {
    socket: S,
    is_open: bool,
    impairment: Impairment,
    outgoing: DelayLine<(Lane, Bytes)>,
    incoming: DelayLine<Bytes>,
    live: VecDeque<Bytes>,
    bulk: VecDeque<Bytes>,
    unsent_bytes: usize,
    /// Why the socket has ended. It is told after the messages that came before.
    ended: Option<io::Error>,
    traffic: Traffic,
}

impl<S: Socket + 'static> Messages<S> {
    pub fn over(socket: S, impairment: Impairment) -> io::Result<Box<dyn Link>> {
        Ok(Box::new(Self {
            traffic: Traffic { carrier: socket.name(), ..Traffic::default() },
            socket,
            is_open: false,
            impairment,
            outgoing: delay_line()?,
            incoming: delay_line()?,
            live: VecDeque::new(),
            bulk: VecDeque::new(),
            unsent_bytes: 0,
            ended: None,
        }))
    }

    fn read(&mut self, now: Time) -> io::Result<()> {
        while self.incoming.len() < MAX_DELAYED_MESSAGES
            && let Some(message) = self.socket.receive()?
        {
            self.traffic.bytes_in += message.len() as u64;
            self.incoming.push_in_order(message, &self.impairment, now);
        }
        Ok(())
    }

    fn write(&mut self) -> io::Result<()> {
        // A snapshot's part is handed over only when all before it has gone, so commands can overtake.
        while self.is_open
            && self.socket.is_drained()
            && !(self.live.is_empty() && self.bulk.is_empty())
        {
            for message in self.live.drain(..).chain(self.bulk.pop_front()) {
                self.unsent_bytes -= message.len();
                self.traffic.bytes_out += message.len() as u64;
                self.socket.send(message)?;
            }
        }
        Ok(())
    }
}

impl<S: Socket + 'static> Link for Messages<S> {
    fn send(&mut self, lane: Lane, message: Bytes, now: Time) {
        self.unsent_bytes += message.len();
        self.outgoing.push_in_order((lane, message), &self.impairment, now);
    }

    fn flush(&mut self, now: Time) -> io::Result<()> {
        self.is_open = self.socket.is_ready()?;
        while let Some((lane, message)) = self.outgoing.pop(now) {
            if lane == Lane::Live { &mut self.live } else { &mut self.bulk }.push_back(message);
        }
        // If the socket has ended, reading finds that out after the relay's last words.
        let _ = self.write();
        check_unsent(self.unsent_bytes)
    }

    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>> {
        if let Some(message) = self.incoming.pop(now) {
            return Ok(Some(message));
        }
        if self.ended.is_none() {
            self.ended = self.read(now).err();
        }
        match self.ended.take_if(|_| self.incoming.is_empty()) {
            Some(error) => Err(error),
            None => Ok(self.incoming.pop(now)),
        }
    }

    fn channel(&self) -> Channel {
        if self.is_open { Channel::Plain } else { Channel::Opening }
    }

    fn take_traffic(&mut self) -> Traffic {
        self.traffic.take()
    }
}
