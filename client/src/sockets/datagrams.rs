//! A link over datagrams, which it encrypts and makes reliable.

use std::io;

use bytes::Bytes;
use tickwire_protocol::wire::udp::Dialler;
use tickwire_protocol::wire::{Entropy, Lane};
use tickwire_protocol::{DelayLine, Impairment, Time};

use super::link::{Link, Socket, check_unsent, delay_line};
use crate::{Channel, Traffic, random};

/// The most datagrams read at once, so that a flood cannot hold the frame.
const DATAGRAMS_AT_ONCE: usize = 1024;

pub struct Datagrams<S> {
    socket: S,
    dialler: Dialler,
    impairment: Impairment,
    outgoing: DelayLine<Bytes>,
    incoming: DelayLine<Bytes>,
    /// Why the socket has failed. It is told after the messages that came before.
    failed: Option<io::Error>,
    traffic: Traffic,
}

impl<S: Socket + 'static> Datagrams<S> {
    pub fn over(socket: S, impairment: Impairment, now: Time) -> io::Result<Box<dyn Link>> {
        Ok(Box::new(Self {
            traffic: Traffic { carrier: socket.name(), ..Traffic::default() },
            socket,
            dialler: Dialler::new(&mut Entropy::new(&random::<32>()?), None, now),
            impairment,
            outgoing: delay_line()?,
            incoming: delay_line()?,
            failed: None,
        }))
    }

    fn read(&mut self, now: Time) -> io::Result<()> {
        for _ in 0..DATAGRAMS_AT_ONCE {
            match self.socket.receive() {
                Ok(Some(datagram)) => self.incoming.push_datagram(datagram, &self.impairment, now),
                Ok(None) => break,
                Err(error) => {
                    self.failed = Some(error);
                    break;
                }
            }
        }
        while let Some(datagram) = self.incoming.pop(now) {
            self.traffic.bytes_in += datagram.len() as u64;
            self.dialler.handle_datagram(&datagram, now).map_err(io::Error::other)?;
        }
        Ok(())
    }
}

impl<S: Socket + 'static> Link for Datagrams<S> {
    fn send(&mut self, lane: Lane, message: Bytes, _: Time) {
        self.dialler.send(lane, &message);
    }

    fn flush(&mut self, now: Time) -> io::Result<()> {
        let is_ready = self.socket.is_ready()?;
        if is_ready && self.dialler.link().is_none() {
            self.dialler.limit_datagrams(self.socket.max_datagram_bytes());
        }
        while is_ready && let Some(datagram) = self.dialler.poll_datagram(now) {
            self.traffic.bytes_out += datagram.len() as u64;
            self.outgoing.push_datagram(datagram.into(), &self.impairment, now);
        }
        while let Some(datagram) = self.outgoing.pop(now) {
            self.failed = self.socket.send(datagram).err().or(self.failed.take());
        }
        self.dialler.check_path().map_err(io::Error::other)?;
        check_unsent(self.dialler.link().map_or(0, |link| link.unacknowledged_bytes()))
    }

    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>> {
        if let Some(message) = self.dialler.poll_message() {
            return Ok(Some(message));
        }
        self.read(now)?;
        match self.dialler.poll_message() {
            None => self.failed.take_if(|_| self.incoming.is_empty()).map_or(Ok(None), Err),
            message => Ok(message),
        }
    }

    fn channel(&self) -> Channel {
        self.dialler.binding().map_or(Channel::Opening, Channel::Encrypted)
    }

    fn take_traffic(&mut self) -> Traffic {
        self.traffic.loss_percent = self.dialler.link().map(|link| link.loss_percent());
        self.traffic.take()
    }
}
