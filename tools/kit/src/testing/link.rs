//! One client's way to the relay: the real datagram link, over a network that is only queues.

use std::io;

use tickwire_client::{Bytes, Carrier, Channel, Impairment, Lane, Time, Traffic};
use tickwire_protocol::DelayLine;
use tickwire_protocol::wire::{Entropy, udp::Dialler};
use tickwire_sim::Rng;

/// Each datagram travels with the client's port, which is new for each link.
pub struct Link {
    pub impairment: Impairment,
    pub up: DelayLine<(u16, Vec<u8>)>,
    pub down: DelayLine<(u16, Vec<u8>)>,
    port: u16,
    dialler: Option<Dialler>,
    entropy: Entropy,
    traffic: Traffic,
}

impl Link {
    pub fn new(impairment: Impairment, rng: &mut Rng) -> Self {
        let (up, down) = (DelayLine::new(rng.next_u64()), DelayLine::new(rng.next_u64()));
        let (entropy, mut traffic) =
            (Entropy::new(&rng.next_u64().to_le_bytes()), Traffic::default());
        traffic.carrier = "simulated UDP";
        Self { impairment, up, down, port: 0, dialler: None, entropy, traffic }
    }
}

impl Carrier for Link {
    fn dial(&mut self, _: Option<&str>, now: Time) -> io::Result<()> {
        self.port = self.port.checked_add(1).unwrap_or(1);
        self.dialler = Some(Dialler::new(&mut self.entropy, None, now));
        Ok(())
    }

    fn send(&mut self, lane: Lane, message: Bytes, _: Time) {
        self.dialler.iter_mut().for_each(|dialler| dialler.send(lane, &message));
    }

    fn flush(&mut self, now: Time) -> io::Result<Traffic> {
        if let Some(dialler) = &mut self.dialler {
            while let Some(datagram) = dialler.poll_datagram(now) {
                self.traffic.bytes_out += datagram.len() as u64;
                self.up.push_datagram((self.port, datagram), &self.impairment, now);
            }
            self.traffic.loss_percent = dialler.link().map(|link| link.loss_percent());
        }
        Ok(self.traffic.take())
    }

    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>> {
        let Some(dialler) = &mut self.dialler else { return Ok(None) };
        while let Some((port, datagram)) = self.down.pop(now) {
            self.traffic.bytes_in += datagram.len() as u64;
            if port == self.port {
                dialler.handle_datagram(&datagram, now).map_err(io::Error::other)?;
            }
        }
        Ok(dialler.poll_message())
    }

    fn hang_up(&mut self, _: Time) {
        self.dialler = None;
    }

    fn channel(&self) -> Channel {
        self.dialler
            .as_ref()
            .and_then(Dialler::binding)
            .map_or(Channel::Opening, Channel::Encrypted)
    }
}
