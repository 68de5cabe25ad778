//! Choosing a link: datagrams to each of the relay's addresses, with WebSocket a little behind.

use std::io;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::{Impairment, Time};

use super::link::Link;
use super::{Address, system};
use crate::{Channel, Traffic};

/// WebTransport's lead. It takes four round trips more than WebSocket, so it wins wherever it
/// works and a round trip is under 250 ms.
#[cfg(any(feature = "webtransport", target_family = "wasm"))]
pub const WEBTRANSPORT_LEAD: Duration = Duration::from_secs(1);

/// Gives the links of datagrams, once their addresses are known.
type Starter =
    Box<dyn FnMut(Time) -> io::Result<Option<Vec<io::Result<Box<dyn Link>>>>> + Send + Sync>;

/// It counts as opening until there is a winner, so that the relay only ever gets one hello.
pub struct Race {
    address: Address,
    impairment: Impairment,
    starter: Option<Starter>,
    websocket_at: Option<Time>,
    runners: Vec<Box<dyn Link>>,
    winner: Option<Box<dyn Link>>,
    last_error: Option<io::Error>,
}

impl Race {
    /// With no `lead`, WebSocket is not tried.
    pub fn start(
        address: Address,
        impairment: Impairment,
        lead: Option<Duration>,
        starter: Starter,
        now: Time,
    ) -> Box<dyn Link> {
        // An impairment slows only the datagrams' handshake, and must not hand the race to WebSocket.
        let handicap = impairment.lag
            + impairment.jitter * 2
            + Duration::from_millis(impairment.loss_percent as u64 * 30);
        let websocket_at = lead.map(|lead| now + lead + handicap * 2);
        let (starter, (runners, winner, last_error)) = (Some(starter), Default::default());
        Box::new(Self { address, impairment, starter, websocket_at, runners, winner, last_error })
    }

    fn run(&mut self, now: Time) -> io::Result<()> {
        if let Some(starter) = &mut self.starter {
            let Some(links) = starter(now)? else { return Ok(()) };
            self.starter = None;
            for link in links {
                self.runners.extend(link.map_err(|error| self.last_error = Some(error)));
            }
        }
        self.runners.retain_mut(|runner| {
            let ran = runner.flush(now).and_then(|()| runner.receive(now));
            ran.map_err(|error| self.last_error = Some(error)).is_ok()
        });
        if let Some(index) =
            self.runners.iter().position(|runner| runner.channel() != Channel::Opening)
        {
            self.winner = Some(self.runners.swap_remove(index));
            self.runners.clear();
        } else if self.websocket_at.take_if(|at| now >= *at || self.runners.is_empty()).is_some() {
            self.runners.push(system::websocket(&self.address, self.impairment)?);
        } else if self.runners.is_empty() {
            let no_address = || io::Error::other("the host has no address");
            return Err(self.last_error.take().unwrap_or_else(no_address));
        }
        Ok(())
    }
}

impl Link for Race {
    fn send(&mut self, lane: Lane, message: Bytes, now: Time) {
        if let Some(winner) = &mut self.winner {
            winner.send(lane, message, now);
        }
    }

    fn flush(&mut self, now: Time) -> io::Result<()> {
        if self.winner.is_none() {
            self.run(now)?;
        }
        self.winner.as_mut().map_or(Ok(()), |winner| winner.flush(now))
    }

    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>> {
        self.winner.as_mut().map_or(Ok(None), |winner| winner.receive(now))
    }

    fn channel(&self) -> Channel {
        self.winner.as_ref().map_or(Channel::Opening, |winner| winner.channel())
    }

    fn take_traffic(&mut self) -> Traffic {
        self.winner.as_mut().map(|winner| winner.take_traffic()).unwrap_or_default()
    }
}
