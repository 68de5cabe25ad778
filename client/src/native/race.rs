//! Choosing a carrier: UDP to each of the host's addresses, with WebSocket a little behind.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::{Impairment, Time};

use super::address::{Address, Scheme};
use super::carrier::{Background, Carrier};
use super::udp::Udp;
use super::websocket::WebSocket;
use crate::Traffic;

/// UDP's lead. It also opens in one round trip to WebSocket's two, so it wins wherever it works.
const HEAD_START: Duration = Duration::from_millis(400);
const MAX_ADDRESSES: usize = 4;

type AnyCarrier = Box<dyn Carrier>;

pub fn dial(address: &Address, impairment: Impairment, now: Time) -> io::Result<AnyCarrier> {
    if address.scheme == Some(Scheme::WebSocket) {
        return Ok(Box::new(WebSocket::dial(address, impairment)?));
    }
    // An impairment slows only UDP's handshake, and must not hand the race to WebSocket.
    let handicap = impairment.lag
        + impairment.jitter * 2
        + Duration::from_millis(impairment.loss_percent as u64 * 30);
    let host = address.clone();
    Ok(Box::new(Race {
        address: address.clone(),
        impairment,
        lookup: Some(Background::start(move || host.resolve())?),
        websocket_at: address.scheme.is_none().then_some(now + HEAD_START + handicap),
        runners: Vec::new(),
        won: false,
        waiting: Vec::new(),
        last_error: None,
    }))
}

/// Messages wait until there is a winner, so that the relay only ever gets one hello.
struct Race {
    address: Address,
    impairment: Impairment,
    lookup: Option<Background<Vec<SocketAddr>>>,
    websocket_at: Option<Time>,
    runners: Vec<AnyCarrier>,
    won: bool,
    waiting: Vec<(Lane, Bytes)>,
    last_error: Option<io::Error>,
}

impl Race {
    fn winner(&mut self) -> Option<&mut AnyCarrier> {
        self.runners.first_mut().filter(|_| self.won)
    }

    fn run(&mut self, now: Time) -> io::Result<()> {
        if let Some(lookup) = &mut self.lookup {
            let Some(addresses) = lookup.poll()? else { return Ok(()) };
            self.lookup = None;
            for address in addresses.into_iter().take(MAX_ADDRESSES) {
                match Udp::dial(address, self.impairment, now) {
                    Ok(udp) => self.runners.push(Box::new(udp)),
                    Err(error) => self.last_error = Some(error),
                }
            }
        }
        self.runners.retain_mut(|runner| {
            let ran = runner.flush(now).and_then(|()| runner.receive(now));
            ran.map_err(|error| self.last_error = Some(error)).is_ok()
        });
        if let Some(index) = self.runners.iter().position(|runner| runner.is_open()) {
            let mut winner = self.runners.swap_remove(index);
            self.waiting.drain(..).for_each(|(lane, message)| winner.send(lane, message, now));
            (self.runners, self.won) = (vec![winner], true);
        } else if self.websocket_at.take_if(|at| now >= *at || self.runners.is_empty()).is_some() {
            self.runners.push(Box::new(WebSocket::dial(&self.address, self.impairment)?));
        } else if self.runners.is_empty() {
            return Err(self
                .last_error
                .take()
                .unwrap_or_else(|| io::Error::other("the host has no address")));
        }
        Ok(())
    }
}

impl Carrier for Race {
    fn send(&mut self, lane: Lane, message: Bytes, now: Time) {
        match self.winner() {
            Some(winner) => winner.send(lane, message, now),
            None => self.waiting.push((lane, message)),
        }
    }

    fn flush(&mut self, now: Time) -> io::Result<()> {
        if !self.won {
            self.run(now)?;
        }
        self.winner().map_or(Ok(()), |winner| winner.flush(now))
    }

    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>> {
        self.winner().map_or(Ok(None), |winner| winner.receive(now))
    }

    fn is_open(&self) -> bool {
        self.won
    }

    fn take_traffic(&mut self) -> Traffic {
        self.winner().map(|winner| winner.take_traffic()).unwrap_or_default()
    }
}
