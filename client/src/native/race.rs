//! Choosing a carrier: WebTransport, or UDP to each of the host's addresses, with WebSocket a little behind.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::{Impairment, Time};

use super::address::{Address, Scheme};
use super::carrier::{Background, Carrier};
use super::udp::{self, Datagrams};
use super::websocket::WebSocket;
use crate::Traffic;

/// UDP's lead. It also opens in one round trip to WebSocket's two, so it wins wherever it works.
const HEAD_START: Duration = Duration::from_millis(400);
/// WebTransport's lead. It takes about three round trips more than WebSocket.
#[cfg(feature = "webtransport")]
const WEBTRANSPORT_HEAD_START: Duration = Duration::from_millis(1000);
const MAX_ADDRESSES: usize = 4;

type AnyCarrier = Box<dyn Carrier>;

pub fn dial(address: &Address, impairment: Impairment, now: Time) -> io::Result<AnyCarrier> {
    // An impairment slows only the datagrams' handshake, and must not hand the race to WebSocket.
    let handicap = impairment.lag
        + impairment.jitter * 2
        + Duration::from_millis(impairment.loss_percent as u64 * 30);
    let (lookup, runners, lead): (_, Vec<AnyCarrier>, _) = match address.scheme {
        Scheme::Ws => return Ok(Box::new(WebSocket::dial(address, impairment)?)),
        #[cfg(feature = "webtransport")]
        Scheme::Wss => return Ok(Box::new(WebSocket::dial(address, impairment)?)),
        #[cfg(feature = "webtransport")]
        Scheme::Https => {
            let session = super::secure::webtransport::WebTransport::dial(address)?;
            let carrier = Box::new(Datagrams::over(session, impairment, now)?);
            (None, vec![carrier], address.room().map(|_| WEBTRANSPORT_HEAD_START))
        }
        Scheme::Any | Scheme::Http | Scheme::Udp => {
            let host = address.clone();
            let lead = (address.scheme != Scheme::Udp).then_some(HEAD_START);
            (Some(Background::start(move || host.resolve())?), Vec::new(), lead)
        }
    };
    Ok(Box::new(Race {
        address: address.clone(),
        impairment,
        lookup,
        websocket_at: lead.map(|lead| now + lead + handicap),
        runners,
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
                match udp::connect(address)
                    .and_then(|udp| Datagrams::over(udp, self.impairment, now))
                {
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
